"""One line of a form: a name, and a box to type in or a list to pick from."""

from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.message import Message
from textual.widgets import Input, Label, Select

from reuters_tui.study.drafting import Field
from reuters_tui.study.wording import printable


class Picker(Select[str], inherit_bindings=False):
    """The arrows are left to the form, to move between its fields."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,space", "show_overlay", "choose")]


class FieldRow(HorizontalGroup):
    @dataclass
    class Edited(Message):
        row: "FieldRow"

    def __init__(self, field: Field, text: str) -> None:
        super().__init__()
        self.field, self.text, self._first_text = field, text, text
        self.display = field.is_used

    def compose(self) -> ComposeResult:
        yield Label(self.field.name)
        if self.field.choices:
            # Text, because Select cannot search in Content.
            options = [(Text(printable(label)), text) for text, label in self.field.choices.items()]
            yield Picker(options, value=self.text, allow_blank=False, compact=True)
        else:
            yield Input(printable(self.text), compact=True)

    def _edit(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.set_class(text != self._first_text, "-changed")
            self.query_one(Label).update(self.field.name + " *" * (text != self._first_text))
            self.post_message(self.Edited(self))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._edit(event.value.strip())

    def on_select_changed(self, event: Select.Changed) -> None:
        self._edit(str(event.value))
