"""A text once for each view of a multi-view network, shaded by the view's attention."""

from collections.abc import Sequence

from textual.content import Content

from reuters_tui.tui.widgets.lines import MUTED, paragraphs, plain

MOST_WORDS = 200
STRONG = 0.5  # of the view's largest weight; such words are underlined as well as shaded


def attention_text(words: Sequence[str], attention: Sequence[Sequence[float]]) -> Content:
    views = []
    for number, weights in enumerate(attention, 1):
        shares = [weight / (max(weights) or 1) for weight in weights[:MOST_WORDS]]
        shaded = (
            plain(word, f"{'bold underline ' * (share >= STRONG)}on $accent {round(share * 45)}%")
            for word, share in zip(words, shares, strict=False)
        )
        views.append(plain(f"view {number}  ", MUTED) + Content(" ").join(shaded))
    return paragraphs(*views) if len(words) > 12 else Content("\n").join(views)
