"""Keeps work on a part for the next fit, within a limit and no longer than the part lives."""

from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar, cast
from weakref import WeakKeyDictionary

from reuters_tui.corpus.corpus import Part

MAX_BYTES = 300 * 2**20  # for each part
MAX_ENTRIES = 512


class Measured(Protocol):
    @property
    def nbytes(self) -> int: ...


Work = TypeVar("Work", bound=Measured)

_kept: WeakKeyDictionary[Part, dict[Hashable, tuple[Any, int]]] = WeakKeyDictionary()


def remember(part: Part, key: Hashable, build: Callable[[], Work]) -> Work:
    """What `build` gives, which must not refer to the part. The least recently used goes first."""
    kept = _kept.setdefault(part, {})
    if entry := kept.pop(key, None):
        kept[key] = entry
        return cast(Work, entry[0])
    work = build()
    excess = work.nbytes + sum(size for _, size in kept.values()) - MAX_BYTES
    while kept and (excess > 0 or len(kept) >= MAX_ENTRIES):
        excess -= kept.pop(next(iter(kept)))[1]
    kept[key] = (work, work.nbytes)
    return work
