"""What the worker is doing, and what a dead one left behind."""

from contextlib import suppress
from typing import NamedTuple

from filelock import Timeout

from reuters_tui.study.wording import counted
from reuters_tui.worker.lock import is_locked, worker_lock
from storage import control, fits, queue
from storage.errors import StorageError
from storage.results import Results
from storage.states import Status


class WorkerStatus(NamedTuple):
    pid: int | None  # None when there is no worker
    summary: str
    running: list[fits.Fit]
    control: control.Control


def worker_pid(results: Results) -> int | None:
    return control.read(results).pid if is_locked(results.path) else None


def worker_status(results: Results) -> WorkerStatus:
    state = control.read(results)
    pid = worker_pid(results)
    running = fits.running(results) if pid else []
    where = f" on {state.scheduler}" if state.scheduler else ""
    if running:
        doing = ", ".join(f"fit {fit.id} {fit.activity or 'starting'}" for fit in running[:4])
        summary = f"{'pausing after' if state.paused else 'training'}{where}: {doing}"
        summary += f", and {len(running) - 4} more" if len(running) > 4 else ""
    elif state.paused:
        summary = "paused"
    elif pid and state.processes == 0:
        summary = f"waiting for a Dask worker{where}"
    elif pid:
        summary = f"ready, with {counted(state.processes or 1, 'process', 'processes')}{where}"
    else:
        summary = "stopped" if state.stopped else "not running; it starts when there is work"
    return WorkerStatus(pid, summary, running, state)


def recover(results: Results) -> None:
    """Queue again what a dead worker left running. The caller holds the worker's lock."""
    if queue.ids_with(results, Status.RUNNING):
        with results.transaction():
            count = counted(len(queue.put_back(results)), "fit")
            control.record(results, f"The worker had died, so {count} went back in the queue.")


def recover_if_abandoned(results: Results) -> None:
    if queue.ids_with(results, Status.RUNNING):
        with suppress(Timeout, OSError, StorageError), worker_lock(results.path).acquire(timeout=0):
            recover(results)
