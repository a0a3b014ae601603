"""Seeded resamples of the scored rows, as counts for each class."""

from functools import lru_cache

import numpy as np

from reuters_tui.stats.confusion import Confusion
from reuters_tui.stats.metrics import Numbers, Tally

RESAMPLES = 2000
SEED = 0
# Up to this many rows the draws are kept for the next fit, at 4 KB a row for each bootstrap.
KEPT_ROWS = 4096
# One binomial draw for a cell costs about as much as drawing this many rows one by one.
ROWS_PER_BINOMIAL = 6
# Drawing every row pays only when later fits reuse it and the cells hold fewer rows than this.
ROWS_PER_CELL = 40
BLOCK_DRAWS = 250_000


def resample(table: Confusion, *, stratified: bool) -> Tally:
    """Counts with a column for each resample. A stratified one keeps the size of every class."""
    counts = Tally(*np.zeros((3, len(table.counts.hits), RESAMPLES), np.int32))
    few = table.cells.rows.sum() <= min(KEPT_ROWS, ROWS_PER_CELL * len(table.cells.rows))
    (_draw_by_row if few else _draw_by_class)(table, stratified, counts)
    return counts


def _draw_by_row(table: Confusion, stratified: bool, counts: Tally) -> None:
    support = table.counts.support
    drawn = _draws_before(tuple(support[support > 0]) if stratified else (support.sum(),))
    cell_rows = np.diff(drawn[np.append(0, table.cells.rows.cumsum())], axis=0).astype(np.int32)
    for true, predicted, rows in zip(*table.cells[:2], cell_rows, strict=True):
        counts.support[true] += rows
        counts.predicted[predicted] += rows
        if true == predicted:
            counts.hits[true] = rows


@lru_cache(maxsize=2)
def _draws_before(strata: tuple[int, ...]) -> Numbers:
    """For each row and resample, how many draws fell on earlier rows.

    It depends on the sizes of the strata alone, so the fits of a study share it.
    """
    random = np.random.default_rng(SEED)
    size = np.repeat(strata, strata)
    start = np.repeat(np.cumsum(strata) - strata, strata)
    drawn = np.zeros((RESAMPLES, len(size) + 1), np.int16)
    for before in drawn:
        rows = start + (random.random(len(size)) * size).astype(np.intp)
        before[1:] = np.bincount(rows, minlength=len(size)).cumsum()
    return np.ascontiguousarray(drawn.T)


def _draw_by_class(table: Confusion, stratified: bool, counts: Tally) -> None:
    random = np.random.default_rng(SEED)
    cells, (hits, support, _) = table
    sizes = support[support > 0]
    counts.support[: len(sizes)] = (
        sizes[:, None]
        if stratified
        else random.multinomial(sizes.sum(), sizes / sizes.sum(), RESAMPLES).T
    )
    wrong = np.flatnonzero(cells.true != cells.predicted)
    errors = np.split(wrong, np.searchsorted(cells.true[wrong], np.arange(1, len(sizes))))
    for label, own in enumerate(errors):
        counts.hits[label] = random.binomial(counts.support[label], hits[label] / sizes[label])
        if len(own):
            misses = counts.support[label] - counts.hits[label]
            counts.predicted[cells.predicted[own]] += _scatter(misses, cells.rows[own], random)
    counts.predicted[:] += counts.hits


def _scatter(draws: Numbers, rows: Numbers, random: np.random.Generator) -> Numbers:
    """Share each resample's draws among cells, in proportion to their rows."""
    if rows.sum() > ROWS_PER_BINOMIAL * (len(rows) - 1):
        return random.multinomial(draws, rows / rows.sum()).T
    cell_of_row = np.repeat(np.arange(len(rows)), rows)
    blocks = []
    for block in np.array_split(draws, 1 + draws.sum() // BLOCK_DRAWS):
        drawn = cell_of_row[random.integers(len(cell_of_row), size=block.sum())]
        drawn += np.repeat(np.arange(len(block)) * len(rows), block)
        blocks.append(np.bincount(drawn, minlength=len(block) * len(rows)).reshape(-1, len(rows)))
    return np.concatenate(blocks).T
