"""Which of a table's columns go into a width, and how wide each one is."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from reuters_tui.study.table import Column, Table

WIDEST_TEXT = 240
SQUEEZED_TEXT = 14  # a longer text gives way before a column is left out
SHORT_NAMES = {"accuracy": "acc.", "balanced": "bal.", "precision": "prec."}

# Columns in their order of importance. Those in one tuple come or go together.
Ranking = Sequence[tuple[str, ...]]


class Slot(NamedTuple):
    position: int
    heading: str
    width: int


class Layout(NamedTuple):
    slots: Sequence[Slot] = ()
    gap: int = 2

    @property
    def width(self) -> int:
        return sum(slot.width for slot in self.slots) + self.gap * (len(self.slots) - 1)


def cell_text(column: Column, value: object) -> str:
    return column.text(value[:WIDEST_TEXT] if isinstance(value, str) else value)


def clipped(text: str, width: int, *, keep_end: bool = False) -> str:
    """Exactly `width` cells. Names often differ only at their end, which can be kept."""
    if cell_len(text) <= width:
        return set_cell_size(text, width)
    end = text[-(width // 2) :] if keep_end and text[-width:].isascii() and width > 3 else ""
    return f"{set_cell_size(text, width - len(end) - 1)}…{end}"


def _content_width(table: Table, position: int) -> int:
    column = table.columns[position]
    values = {row[position] for row in table.rows} - {None}
    if column.is_number and values:
        values = {min(values), max(values)}
    return max((cell_len(cell_text(column, value)) for value in values), default=0)


def lay_out(table: Table, width: int, ranking: Ranking | None) -> Layout:
    """With no ranking every column is kept, and the layout may be wider than `width`."""
    contents = [_content_width(table, position) for position in range(len(table.columns))]
    positions = {column.name: position for position, column in enumerate(table.columns)}
    groups = [
        [positions[name] for name in group if name in positions and contents[positions[name]]]
        for group in ranking or [tuple(positions)]
    ]

    def layout(kept: list[int], gap: int, longest: int) -> Layout:
        slots = []
        for position in sorted(kept):
            name = table.columns[position].name
            heading = SHORT_NAMES.get(name, name) if gap == 1 and ranking else name
            size = max(cell_len(heading), min(contents[position], longest))
            slots.append(Slot(position, heading, size))
        return Layout(slots, gap)

    kept = groups[0]
    for group in ([p for p in group if p not in kept] for group in groups[1:]):
        if layout(kept + group, 1, max(SQUEEZED_TEXT, width // 4)).width <= width:
            kept = kept + group
    gap = 2 if layout(kept, 2, 2 * SQUEEZED_TEXT).width <= width else 1
    least = SQUEEZED_TEXT // 2 if ranking else 2 * SQUEEZED_TEXT
    longest = max(min(max(contents, default=0), width), least)
    while longest > least and layout(kept, gap, longest).width > width:
        longest -= 1
    return layout(kept, gap, longest)
