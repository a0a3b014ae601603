import pytest

from reuters_tui.features.words import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A U.S. firm's 5% rise_fall?",
            ["a", "u", "s", "firm", "s", "5", "%", "rise", "fall", "?"],
        ),
        ("Été, ça’va 5€!", ["été", "ça", "va", "5", "€", "!"]),
        ("e\u0301te\u0301 \uff21\uff22", ["été", "ab"]),
        ("नमस्ते दुनिया।", ["नमस्ते", "दुनिया"]),
        ("我爱iPhone手机。", ["我", "爱", "iphone", "手", "机"]),
        ("ラーメン", ["ラ", "ー", "メ", "ン"]),
        ("น้ำดี", ["น้ํ", "า", "ดี"]),
        ("Привет, 안녕 مَرْحَبًا", ["привет", "안녕", "مَرْحَبًا"]),
        ("ok👍🏽❤️🫨", ["ok", "👍", "❤", "🫨"]),
        (" ... ", []),
    ],
)
def test_words_are_found_in_any_script(text, expected):
    assert words(text) == expected


def test_ascii_is_split_alike_beside_other_characters():
    text = "".join(f"x{chr(code)}y " for code in range(128))
    assert words(f"{text} é") == [*words(text), "é"]
