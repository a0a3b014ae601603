"""The lock that makes a worker the only one of its results file, and the log beside it."""

from pathlib import Path

from filelock import FileLock, Timeout

from reuters_tui.version import TRAINING_VERSION, VERSION

RELEASE = f"{VERSION}+{TRAINING_VERSION}"
STOPPED = "Stopped: "  # begins the log's last line when the worker could not carry on


def log_path(results_path: Path) -> Path:
    return Path(f"{results_path}.log")


def worker_lock(results_path: Path) -> FileLock:
    """The operating system releases it however its holder ends."""
    return FileLock(f"{results_path}.lock")


def is_locked(results_path: Path) -> bool:
    lock = worker_lock(results_path)
    if not Path(lock.lock_file).exists():
        return False
    try:
        with lock.acquire(timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # a read-only folder, where no worker can be
        return False
