"""A grid of cells as a table: finds its header, if it has one, and what stands above it."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from reuters_tui.corpus.cleaning import clean_label
from reuters_tui.corpus.limits import MAX_COLUMNS
from reuters_tui.corpus.readers.names import LABELS, TEXTS, name_key
from reuters_tui.corpus.readers.table import LeftOut, Origin, Row, Table, peek
from reuters_tui.corpus.readers.values import Values, is_number

MAX_TITLE_ROWS = 20
NAME_WORDS = 4  # a cell with more words or characters is no column name, unless it was asked for
NAME_CHARACTERS = 40


def table_of_grid(
    grid: Iterator[Row], origin: Origin, details: dict[str, Any], expected: Collection[str]
) -> Table:
    """`expected` are names that the user gave for columns: a row that has them is the header."""
    left_out = LeftOut()
    first, rows = peek(_with_content(grid, origin, left_out))
    if not first:
        raise origin.error("the file is empty. Give one with a row for each text.")
    top = _Top(first, {name_key(name) for name in expected if not name.isdecimal()})
    header = top.header()
    above = top.title_rows() if header is None else header
    for place, _ in islice(rows, above):
        left_out.add("above the table", place)
    names = [] if header is None else next(rows)[1]
    sample = [cells for _, cells in first[above + (header is not None) :]]
    # Empty trailing columns are no columns, and one stray cell must not add one.
    reaches = Counter(map(_reach, sample))
    common = (reach for reach, count in reaches.items() if count * 2 >= max(reaches.values()))
    width = _reach(names) or max(common)
    if len(names) > width:
        width = max(width, min(len(names), max(reaches, default=0)))
    return Table(
        origin,
        _column_names(names, width),
        _within(rows, names, width, origin, left_out),
        [cells[:width] + [""] * (width - len(cells)) for cells in sample],
        details,
        has_header=header is not None,
        left_out=left_out,
    )


class _Top:
    """The first rows of a grid, of which one may be the header."""

    def __init__(self, first: list[Row], expected: set[str]) -> None:
        self.places = [place for place, _ in first]
        self.rows = [cells for _, cells in first]
        self.expected = expected
        self.filled = [sum(1 for cell in cells if cell.strip()) for cells in self.rows]
        # A header fills about as many cells as a row does; a title fills one or two.
        usual = sorted(self.filled)[len(self.filled) // 2]
        self.least = max(min(usual, 2), usual - 1)
        self.candidates = [
            row
            for row, count in enumerate(self.filled[: MAX_TITLE_ROWS + 1])
            if count >= self.least
        ]

    def header(self) -> int | None:
        if not self.candidates:
            return 0 if self._known_names(0) else None
        top = self.candidates[0]
        known = {row: self._known_names(row) for row in [0, *self.candidates]}
        best = max(known, key=lambda row: (known[row], row in self.candidates, -row))
        # Below full rows, one familiar word is weak evidence: it may be a label, like "question".
        if known[best] >= (1 if best <= top or self._after_gap(best) else 2):
            return best
        if not self._unlike_its_columns(top):
            return None
        # Lines such as "Exported,Monday" are as full as the header of two columns below them.
        below_gap = next((row for row in self.candidates[1:] if self._after_gap(row)), top)
        return below_gap if all(map(self._unlike_its_columns, range(top, below_gap + 1))) else top

    def title_rows(self) -> int:
        """Without a header, only a gap or a lack of separators tells a title from a sparse row."""
        top = self.candidates[0] if self.candidates else 0
        bare = all(len(cells) == 1 for cells in self.rows[:top])
        return top if bare or self._after_gap(top) else 0

    def _after_gap(self, row: int) -> bool:
        return row > 0 and int(self.places[row]) > int(self.places[row - 1]) + 1

    def _below(self, row: int, column: int) -> Values:
        return Values.of(
            [cells for cells in self.rows[row + 1 :] if cells != self.rows[row]], column
        )

    def _known_names(self, row: int) -> int:
        known = 0
        for column, cell in enumerate(self.rows[row]):
            key = name_key(cell)
            if key in self.expected or key in LABELS or key in TEXTS:
                below = self._below(row, column)
                recurs = Values.key(cell) in below.counts
                if key in self.expected:
                    known += 2
                elif key in LABELS or below.prose or not below.categorical:
                    known += 1 if not recurs or key in ("text", "label") else 0
        return known

    def _unlike_its_columns(self, row: int) -> bool:
        cells = [cell.strip() for cell in self.rows[row]]
        if len(cells) > 1 and cells == [str(number) for number in range(len(cells))]:
            return True  # as pandas names columns that have no name
        evidence = False
        short = all(len(c) <= NAME_CHARACTERS and len(c.split()) <= NAME_WORDS for c in cells)
        for column, cell in enumerate(cells):
            below = self._below(row, column) if cell else None
            if below is None:
                continue
            if Values.key(cell) in below.counts or (below.numeric and is_number(cell)):
                return False
            evidence |= below.numeric or (short and below.categorical)
        return evidence


def _with_content(grid: Iterator[Row], origin: Origin, left_out: LeftOut) -> Iterator[Row]:
    for place, cells in grid:
        if len(cells) > MAX_COLUMNS:
            raise origin.error(f"there are more than {MAX_COLUMNS:,} columns. Remove some.", place)
        if any(map(str.strip, cells)):
            yield place, cells
        else:
            left_out.add("empty", place)


def _reach(cells: list[str]) -> int:
    """How many cells there are up to the last filled one."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)


def _column_names(header: list[str], width: int) -> list[str]:
    """A distinct name for every column."""
    names = [clean_label(name) for name in header[:width]] + [""] * (width - len(header))
    uses = Counter(name.casefold() for name in names)
    return [
        name if name and uses[name.casefold()] == 1 else f"{name or 'column'}_{number}"
        for number, name in enumerate(names, 1)
    ]


def _within(
    rows: Iterator[Row], header: list[str], width: int, origin: Origin, left_out: LeftOut
) -> Iterator[Row]:
    for place, cells in rows:
        if len(cells) > max(width, len(header)) and _reach(cells) > width:
            raise origin.error(
                f"this row has {_reach(cells)} cells, but the table has {width} columns. Put "
                "double quotes around a text that holds the separator, or name every column.",
                place,
            )
        if cells == header and width > 1:
            left_out.add("the header again", place)
        else:
            yield place, cells[:width]
