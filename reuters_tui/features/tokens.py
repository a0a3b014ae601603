"""A part's texts cut at white space, so that slower work is done once for each distinct token."""

from dataclasses import dataclass

from reuters_tui.corpus.corpus import Part
from reuters_tui.features.memo import remember
from reuters_tui.features.ragged import Ragged, number
from reuters_tui.features.words import fold

STRING_BYTES = 70  # about what Python needs for a short string in a list


@dataclass(frozen=True)
class Tokens:
    texts: Ragged
    names: list[str]

    @property
    def nbytes(self) -> int:
        return self.texts.nbytes + STRING_BYTES * len(self.names)


def tokens_of(part: Part) -> Tokens:
    return remember(
        part, "tokens", lambda: Tokens(*number(fold(text).split() for text in part.texts))
    )
