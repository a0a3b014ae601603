"""The one spelling of a text or a label, however its file was saved."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

# Colour codes, control characters other than white space, lone surrogates, byte-order marks.
_UNSEEN = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff]")
_ZERO_WIDTH = re.compile("[\u200b\u200e\u200f\u2060\xad]")


def clean_text(text: str) -> str:
    """Composed Unicode without control characters, and one space for any run of white space."""
    if text.isprintable():
        # The only printable white space is the space, so most texts need no splitting.
        text = " ".join(text.split()) if "  " in text else text.strip()
    else:
        text = " ".join(_UNSEEN.sub("", text).split())
    return unicodedata.normalize("NFC", text)


def clean_label(label: str) -> str:
    """As a text, and without the invisible marks that would make two classes look like one."""
    return clean_text(_ZERO_WIDTH.sub("", label))


def folded(name: str) -> str:
    """Equal for labels, or column names, that differ only in case and spacing."""
    return clean_label(name).casefold()


def quoted(value: str, longest: int = 40) -> str:
    """A user's value, fit to stand in a message."""
    shown = clean_text(value[: longest + 1])
    return f'"{shown[:longest]}…"' if len(value) > longest else f'"{shown}"'


def listed(items: Iterable[str], most: int = 8) -> str:
    """The first few items, and how many more there are."""
    remaining = iter(items)
    shown = ", ".join(islice(remaining, most))
    more = sum(1 for _ in remaining)
    return f"{shown} and {more:,} more" if more else shown
