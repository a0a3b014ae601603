"""Lays sparse rows out in pieces of fixed size, the only kind that compiled kernels can take.

A row is cut into *chunks* of CHUNK entries. A batch's chunks fill *blocks* of BLOCK chunks. A
*stretch* is as many batches as fit in one buffer of blocks, and costs one call into TensorFlow.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reuters_tui.models.interface import Floats

Indices = NDArray[np.int32]

CHUNK = 16
BLOCK = 64
BUFFER_BLOCKS = 1024  # a million entries: an epoch of Reuters
# The column of an entry that only fills a chunk up. It is past the end of any kernel.
FILLER = np.iinfo(np.int32).max


class Stretch(NamedTuple):
    """Consecutive batches. Blocks past the last bound are never read."""

    columns: Indices  # blocks × BLOCK × CHUNK
    values: Floats | None  # the same; None when every value is 1
    owners: Indices  # blocks × BLOCK: the place in its batch of each chunk's row
    bounds: Indices  # batch i has the blocks from bounds[i] up to bounds[i + 1]
    rows: Indices  # batches × batch size: row numbers, and -1 to fill a short batch up


@dataclass(frozen=True)
class ChunkedRows:
    """A sparse matrix in chunks. A block of filler follows the last row."""

    columns: Indices  # chunks × CHUNK
    values: Floats | None  # None when every value is 1
    starts: NDArray[np.int64]  # row i has the chunks from starts[i] up to starts[i + 1]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def stretches(self, order: NDArray[Any], batch_size: int) -> Iterator[Stretch]:
        """The rows of `order`, in batches of `batch_size` and a short last one."""
        rows = np.pad(order, (0, -len(order) % batch_size), constant_values=-1)
        rows = rows.astype(np.int32).reshape(-1, batch_size)
        counts = np.where(rows < 0, 0, self.starts[rows + 1] - self.starts[rows])
        # One more run of chunks, taken from the filler, ends each batch at the end of a block.
        counts = np.column_stack([counts, -counts.sum(axis=1) % BLOCK])
        firsts = np.column_stack([self.starts[rows], np.full(len(rows), self.starts[-1])])
        blocks = counts.sum(axis=1) // BLOCK
        bounds = np.concatenate([[0], np.cumsum(blocks)])
        capacity = max(BUFFER_BLOCKS, 1 << int(blocks.max()).bit_length())
        start = 0
        while start < len(rows):
            end = int(np.searchsorted(bounds, bounds[start] + capacity, side="right")) - 1
            yield Stretch(
                *self._buffers(firsts[start:end], counts[start:end], capacity),
                bounds=(bounds[start : end + 1] - bounds[start]).astype(np.int32),
                rows=rows[start:end],
            )
            start = end

    def _buffers(
        self, firsts: NDArray[Any], counts: NDArray[Any], capacity: int
    ) -> tuple[Indices, Floats | None, Indices]:
        """The columns, values and owners of runs of chunks, with a line of runs for each batch."""
        batches, batch_size = len(counts), counts.shape[1] - 1
        counts = counts.ravel()
        chunks = np.repeat(firsts.ravel() - np.cumsum(counts) + counts, counts)
        chunks += np.arange(len(chunks))

        def buffer(source: NDArray[Any]) -> NDArray[Any]:
            taken = _aligned(capacity * BLOCK * CHUNK, source.dtype).reshape(-1, CHUNK)
            source.take(chunks, axis=0, out=taken[: len(chunks)], mode="clip")  # "raise" copies
            return taken.reshape(capacity, BLOCK, CHUNK)

        places = np.arange(batch_size + 1, dtype=np.int32) % batch_size
        owners = _aligned(capacity * BLOCK, places.dtype)
        owners[: len(chunks)] = np.repeat(np.tile(places, batches), counts)
        return (
            buffer(self.columns),
            None if self.values is None else buffer(self.values),
            owners.reshape(capacity, BLOCK),
        )


def _aligned(size: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """An empty vector that starts on a 64-byte boundary, which TensorFlow takes without a copy."""
    room = np.empty(size + 64, dtype)
    return room[-room.ctypes.data % 64 // dtype.itemsize :][:size]


def chunked(matrices: Sequence[Any]) -> list[ChunkedRows]:
    """SciPy CSR matrices in chunks. Either all keep their values, or none has any but 1."""
    weighted = any((matrix.data != 1).any() for matrix in matrices)
    return [_chunked(matrix, weighted) for matrix in matrices]


def _chunked(matrix: Any, weighted: bool) -> ChunkedRows:
    lengths = np.diff(matrix.indptr)
    counts = -(-lengths // CHUNK)
    # Runs of real entries and of filler take turns.
    runs = np.append(np.column_stack([lengths, counts * CHUNK - lengths]), [0, BLOCK * CHUNK])
    real = np.repeat(np.arange(len(runs)) % 2 == 0, runs).reshape(-1, CHUNK)

    def filled(entries: NDArray[Any], filler: np.generic) -> NDArray[Any]:
        chunks = np.full(real.shape, filler)
        chunks[real] = entries
        return chunks

    return ChunkedRows(
        filled(matrix.indices, np.int32(FILLER)),
        filled(matrix.data, np.float32(0)) if weighted else None,
        np.concatenate([[0], np.cumsum(counts, dtype=np.int64)]),
    )
