"""Text on screen. All of it passes through here, so that users' text is never markup or codes."""

from textual.content import Content
from textual.widgets import Static

from reuters_tui.study.wording import printable

MUTED = "$foreground 62%"
ACCENT = "bold $text-accent"
BAD = "$text-error"


def plain(text: str, style: str = "") -> Content:
    return Content.assemble((printable(text, keep_lines=True), style))


def paragraphs(*parts: Content | str) -> Content:
    shown = (plain(part) if isinstance(part, str) else part for part in parts if part)
    return Content("\n\n").join(shown)


class Line(Static):
    """Text that is drawn again only when it changes. With `fixed`, its size never does."""

    def __init__(self, *, id: str | None = None, classes: str = "", fixed: bool = False) -> None:
        super().__init__(id=id, classes=classes, markup=False)
        self.fixed, self.said = fixed, Content()

    def say(self, text: Content | str) -> None:
        content = plain(text) if isinstance(text, str) else text
        if not content.is_same(self.said):
            self.said = content
            self.update(content, layout=not self.fixed)
