"""A view's attention, on the words."""

from reuters_tui.tui.widgets.attention import attention_text


def test_each_view_underlines_its_own_strongest_words():
    text = attention_text(["[b]", "dull", "film"], [[0.1, 0.8, 0.1], [0.5, 0.1, 0.4]])
    assert text.plain == "view 1  [b] dull film\nview 2  [b] dull film"
    strong = [text.plain[s.start : s.end] for s in text.spans if "underline" in str(s.style)]
    assert strong == ["dull", "[b]", "film"]
