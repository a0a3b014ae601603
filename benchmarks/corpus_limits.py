"""Reads generated files at and past each limit on a corpus, under a cap on memory and CPU time.

Each file is read by a process of its own. It needs Linux, and 500 MB of scratch space.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from benchmarks.ratios import print_machine
from reuters_tui.corpus import limits

MEMORY_CAP = 4 * 2**30
SECONDS_CAP = 120
REFUSED = 2
READ = f"""
import sys
from reuters_tui.corpus.own import read_corpus
from reuters_tui.errors import InputError
try:
    read_corpus(sys.argv[1])
except InputError:
    sys.exit({REFUSED})
"""


def pairs(rows: int, characters: int, classes: int) -> Iterator[tuple[str, str]]:
    filler = ("wheat exports rose " * (characters // 19 + 1))[: characters - 8]
    return ((f"{filler}{row:08}", f"c{row % classes}") for row in range(rows))


def as_csv(rows: int, characters: int = 40, classes: int = 10) -> Iterator[str]:
    yield "text,label\n"
    yield from (f"{text},{label}\n" for text, label in pairs(rows, characters, classes))


def as_json(rows: int, characters: int) -> Iterator[str]:
    records = (json.dumps({"text": t, "label": c}) for t, c in pairs(rows, characters, 10))
    return chain(["[", next(records)], (f",\n{record}" for record in records), ["]"])


def cases() -> Iterator[tuple[str, str, Iterator[str], bool]]:
    """What is tried, the file's name, its content, and whether it must be read."""
    yield "200,000 rows of 200 characters", "a.csv", as_csv(200_000, 200), True
    for past, where in enumerate(["at", "past"]):
        rows = (limits.MAX_BYTES - 11) // 1_000 + past
        yield f"rows, {where} the limit", "a.csv", as_csv(limits.MAX_ROWS + past), not past
        yield f"bytes, {where} the limit", "a.csv", as_csv(rows, 996), not past
        text = as_csv(50, limits.MAX_FIELD_CHARACTERS + past)
        yield f"text length, {where} the limit", "a.csv", text, not past
        classes = as_csv(200_000, classes=limits.MAX_CLASSES + past)
        yield f"classes, {where} the limit", "a.csv", classes, not past
    yield "bytes of JSON, at the limit", "a.json", as_json(limits.MAX_BYTES // 1_000, 970), True


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))


def main() -> int:
    print_machine()
    wrong = 0
    for title, name, content, is_read in cases():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            with path.open("w") as file:
                file.writelines(content)
            process = subprocess.Popen([sys.executable, "-c", READ, path], preexec_fn=cap)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        outcome = {0: "read", REFUSED: "refused"}.get(process.returncode, "FAILED")
        wrong += outcome != ("read" if is_read else "refused")
        seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1_000
        print(f"{title:32} {outcome:8} {seconds:5.1f} CPU s {megabytes:6,.0f} MB", flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
