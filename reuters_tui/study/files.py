"""Study files: the built-in ones and the user's, read and written."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from reuters_tui.config.values import map_file_fields, unknown
from reuters_tui.corpus.builtin import CORPORA
from reuters_tui.errors import InputError
from reuters_tui.study.definition import Study, parse_study
from reuters_tui.study.expansion import sample_configs

BUILTIN_FOLDER = Path(__file__).with_name("builtin")
DEFAULT_STUDY = "reuters"
MAX_STUDY_BYTES = 2**20
NAMED_VECTORS = ("glove", "random")

PathLike = str | os.PathLike[str]


def builtin_studies() -> list[str]:
    """Their names, the default first."""
    names = (path.stem for path in BUILTIN_FOLDER.glob("*.toml"))
    return sorted(names, key=lambda name: (name != DEFAULT_STUDY, name))


def load_study(name_or_file: PathLike) -> Study:
    """A built-in study or a study file, checked as far as it can be without its corpus."""
    source = os.fspath(name_or_file)
    is_builtin = source in builtin_studies()
    path = BUILTIN_FOLDER / f"{source}.toml" if is_builtin else Path(source).expanduser()
    table = {"name": path.stem} | _read_toml(path, source)
    study = parse_study(table, source)
    study = _resolved(study, path.resolve().parent)
    sample_configs(study, source)
    return study


def _read_toml(path: Path, source: str) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_STUDY_BYTES + 1)
        if len(content) <= MAX_STUDY_BYTES:
            return tomllib.loads(content.decode("utf-8-sig"))
        fault = "it is over 1 MB. A study file names its corpus and does not hold it"
    except FileNotFoundError:
        if path.suffix:
            fault = "there is no such file. Check the path"
        else:
            raise InputError(unknown(source, "a study or a file", builtin_studies())) from None
    except OSError as error:
        fault = f"it cannot be read ({error.strerror}). Name a built-in study or a TOML file"
    except UnicodeDecodeError:
        fault = "it is not UTF-8 text, as TOML must be. Save it as UTF-8"
    except (ValueError, RecursionError) as error:
        fault = f"it is not valid TOML: {error}. Correct it there"
    raise InputError(f"{source}: {fault}.")


def adapt(
    study: Study,
    *,
    corpus: PathLike | None = None,
    test: PathLike | None = None,
    text: Sequence[str] = (),
    label: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Study:
    """The study on another corpus, or with other values in its [base]."""
    table = study.table()
    if corpus is not None and os.fspath(corpus) != study.corpus:
        table = for_any_corpus(study).table() | {"corpus": os.fspath(corpus)}
    given = {"test": os.fspath(test or ""), "text": list(text), "label": label}
    table |= {key: value for key, value in given.items() if value}
    if settings:
        table["base"] = table.get("base", {}) | dict(settings)
    adapted = _resolved(parse_study(table, study.name), Path.cwd())
    sample_configs(adapted, study.name)
    return adapted


def for_any_corpus(study: Study) -> Study:
    """The study's protocol, without what holds only for its own corpus."""
    # Users' files are often sorted by class, so that their first rows would validate nothing.
    base = {name: value for name, value in study.base.items() if name != "validation_first"}
    phases = [phase.table() | {"published": dict[str, Any]()} for phase in study.phases]
    return study.changed(corpus="", test="", text=[], label="", base=base, phase=phases)


def _resolved(study: Study, folder: Path) -> Study:
    """With every path absolute, since the worker may run from another folder."""

    def located(name: str, *, may_be_a_name: bool) -> str:
        # os.path, because pathlib raises for an unknown "~user" and for an overlong name.
        path = os.path.normpath(folder / os.path.expanduser(name))  # noqa: PTH111
        return name if not name or (may_be_a_name and not os.path.exists(path)) else path  # noqa: PTH110

    def located_value(field: str, value: str) -> str:
        return value if value in NAMED_VECTORS else located(value, may_be_a_name=field == "encoder")

    table = map_file_fields(study.table(), located_value)
    table["test"] = located(study.test, may_be_a_name=False)
    if study.corpus not in CORPORA:
        table["corpus"] = located(study.corpus, may_be_a_name=False)
    return parse_study(table, study.name)


def study_toml(study: Study) -> str:
    table = study.table()
    phases = table.pop("phase")
    blocks = [tomli_w.dumps(table)]
    # One phase at a time, since tomli-w would write short phases as one unreadable inline list.
    for phase in phases:
        text = tomli_w.dumps({"phase": phase})
        blocks.append(text.replace("[phase]", "[[phase]]", 1))
    return "\n".join(blocks)


def save_study(study: Study, path: PathLike) -> Path:
    target = Path(path).expanduser()
    write_text(target, study_toml(study))
    return target


def write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Name another file."
        ) from None
