"""Numbered tabs on one line, drawn as text so that they can change at any moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from textual import events
from textual.content import Content
from textual.message import Message

from reuters_tui.tui.widgets.lines import ACCENT, MUTED, Line, plain


class TabLine(Line):
    @dataclass
    class Clicked(Message):
        position: int

    _ends: Sequence[int] = ()

    def show(self, names: Sequence[str], active: int) -> None:
        tabs = [
            plain(f" {position + 1} {name} ", f"reverse {ACCENT}" if position == active else MUTED)
            for position, name in enumerate(names)
        ]
        self._ends = list(accumulate(tab.cell_length for tab in tabs))
        self.display = len(tabs) > 1
        self.say(Content().join(tabs))

    def on_click(self, event: events.Click) -> None:
        self.post_message(self.Clicked(sum(end <= event.x for end in self._ends)))
