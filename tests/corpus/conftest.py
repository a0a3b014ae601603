"""A small generated set of tickets, and a way to save it."""

import csv
import io

import pytest

PHRASES = {
    "Billing": "the café’s invoice shows €12, not “ten”",
    "NA": 'hello; just saying "hi" to you',
    "None": "nothing is wrong here | all is well",
    "007": "the agent's größe setting is broken",
}


@pytest.fixture(scope="session")
def tickets():
    """Forty pairs of a text and a label."""
    return [(f"{text} no {n}", label) for n in range(10) for label, text in PHRASES.items()]


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Writes rows, text or bytes to a file, and gives its path."""
    folder = tmp_path_factory.mktemp("saved")

    def save(content, name="tickets.csv", encoding="utf-8", **dialect):
        if isinstance(content, list):
            text = io.StringIO()
            csv.writer(text, **dialect).writerows(content)
            content = text.getvalue()
        (folder / name).write_bytes(
            content if isinstance(content, bytes) else content.encode(encoding)
        )
        return folder / name

    return save
