"""What users ask of the worker, what the worker says of itself, and the record of events."""

import time
from typing import Any, NamedTuple

from storage.results import Results


class Control(NamedTuple):
    paused: bool
    stopped: bool
    workers: int | None
    pid: int | None
    release: str | None
    processes: int | None
    scheduler: str | None  # only ever shown: a results file must not make us connect anywhere


class Event(NamedTuple):
    id: int
    at: float
    message: str


def read(results: Results) -> Control:
    return Control(*results.execute(f"SELECT {', '.join(Control._fields)} FROM control")[0])


def change(results: Results, **values: Any) -> None:
    current = read(results)
    if current._replace(**values) != current:
        with results.transaction(durable=False):
            results.update("control", 1, **values)


def record(results: Results, message: str) -> None:
    with results.transaction():
        results.insert_many("events", ("at", "message"), [(time.time(), message)])


def last_event_id(results: Results) -> int:
    return int(results.value("SELECT max(id) FROM events") or 0)


def events(results: Results, after: int = 0) -> list[Event]:
    rows = results.execute("SELECT id, at, message FROM events WHERE id > ? ORDER BY id", [after])
    return [Event(*row) for row in rows]
