"""Matches a config's taxonomy to a corpus's labels."""

from collections.abc import Sequence
from difflib import get_close_matches

from reuters_tui.config import Config
from reuters_tui.errors import InputError


def check_taxonomy(config: Config, label_names: Sequence[str]) -> None:
    """Refuse a taxonomy, in the config or in one of its members, that does not fit the labels."""
    for leaf in config.leaves():
        if leaf.hierarchy == "taxonomy":
            taxonomy_groups(leaf, label_names)


def taxonomy_groups(config: Config, label_names: Sequence[str]) -> list[list[int]]:
    """The label numbers in each group. A label that is not listed is a group of its own."""
    homes: dict[str, str] = {}
    for group, labels in config.taxonomy.items():
        for label in labels:
            if label not in label_names:
                nearest = get_close_matches(label, label_names, n=1, cutoff=0)[0]
                raise InputError(
                    f'taxonomy, group "{group}": the corpus has no label "{label}". '
                    f'Remove it or correct it; the nearest label is "{nearest}".'
                )
            if homes.setdefault(label, group) != group:
                raise InputError(
                    f'taxonomy: "{label}" is in both "{homes[label]}" and "{group}". '
                    "Keep it in one group."
                )
    listed = [
        [number for number, label in enumerate(label_names) if homes.get(label) == group]
        for group in dict.fromkeys(homes.values())
    ]
    return listed + [[number] for number, label in enumerate(label_names) if label not in homes]
