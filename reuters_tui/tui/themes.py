"""The app's dark and light themes, and the memory of which one was chosen."""

from contextlib import suppress

from textual.theme import Theme

from reuters_tui.corpus.folders import cache_folder

DARK = Theme(
    name="newswire-dark",
    primary="#7aa2f7",
    secondary="#73daca",
    accent="#e0af68",
    success="#9ece6a",
    warning="#e0af68",
    error="#f7768e",
    foreground="#d5daea",
    background="#161821",
    surface="#1d202c",
    panel="#292e3f",
)
LIGHT = Theme(
    name="newswire-light",
    primary="#2e5cb8",
    secondary="#107a68",
    accent="#b8690a",
    success="#3b7d23",
    warning="#b8690a",
    error="#be2c48",
    foreground="#22262f",
    background="#fbfaf7",
    surface="#f0eee8",
    panel="#e1ded5",
    dark=False,
)


def remembered_theme() -> str:
    with suppress(OSError, ValueError):
        return (cache_folder() / "theme").read_text()
    return DARK.name


def remember_theme(theme: Theme) -> None:
    with suppress(OSError):
        if theme.name != remembered_theme():
            cache_folder().mkdir(parents=True, exist_ok=True)
            (cache_folder() / "theme").write_text(theme.name)
