"""The `reuters-tui` command. Each subcommand imports what it needs, so that --help is quick."""

import io
import os
import sys
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

from reuters_tui.cli import queue, results, run, tagging
from reuters_tui.cli.options import DEFAULT_DB, Db, Scheduler
from reuters_tui.cli.printing import tell
from reuters_tui.errors import InputError, WorkFailed
from reuters_tui.version import VERSION
from storage.errors import StorageError, WriteFailed

PANELS: dict[str, list[Callable[..., None]]] = {
    "Studies": [run.run, results.studies, results.inspect],
    "Results": [results.findings, results.compare, results.report, results.override],
    "Tagging": [tagging.predict, tagging.export],
    "The queue": [
        *(queue.status, queue.pause, queue.resume, queue.stop, queue.cancel, queue.retry),
        *(queue.skip, queue.front, queue.workers, queue.log),
    ],
}

app = typer.Typer(
    pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
for panel, commands in PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"reuters-tui {VERSION}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def workbench(
    context: typer.Context,
    study: Annotated[
        str | None,
        typer.Option("--study", metavar="STUDY", help="A study to open: a name or a TOML file."),
    ] = None,
    db: Db = DEFAULT_DB,
    scheduler: Scheduler = None,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """A workbench for text-classification studies. With no command, it opens the app."""
    if context.invoked_subcommand:
        # So that --db means the same before the command as after it.
        context.default_map = {context.invoked_subcommand: {"db": db, "scheduler": scheduler}}
        return
    from reuters_tui.tui.app import open_app

    open_app(db, study, scheduler)


def _leave(error: Exception, status: int) -> NoReturn:
    tell(str(error))
    sys.exit(status)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label that the locale cannot spell
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="reuters-tui")
    except (WorkFailed, WriteFailed) as error:
        _leave(error, 1)
    except (InputError, StorageError) as error:
        _leave(error, 2)
    except OSError as error:
        # Such as a full disk under standard output, which Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        _leave(WorkFailed(f"{error.filename or 'The output'}: {error.strerror or error}."), 1)
