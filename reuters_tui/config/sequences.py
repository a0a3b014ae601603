"""The fields of the models that read a text's words in order."""

from typing import Literal

from reuters_tui.config.fields import Fields, field


class SequenceFields(Fields):
    vectors: str = field(
        "glove", 'the word vectors: "glove", "random" or a file', names_file=True, min_length=1
    )
    width: int = field(100, "the width of a word's representation", ge=1, le=4096)
    max_words: int = field(200, "how many words of a text are read", ge=1, le=10_000)
    shuffle_words: bool = field(False, "shuffle each text's words, as a control for word order")


class ViewFields(Fields):
    views: int = field(8, "the number of views", ge=1, le=64)
    links: Literal["all", "previous", "none"] = field("all", "the earlier views that a view sees")
    convolutions: bool = field(True, "add max-pooled convolutions of widths 2 to 5")
