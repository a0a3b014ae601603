"""Says why each weak class is weak, from out-of-fold predictions at full and half training size."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Verdict = Literal[
    "too few examples", "overlaps another class", "both", "too little evidence to say"
]
Mask = NDArray[np.bool_]

WEAK_F1 = 0.8
FEWEST_ROWS = 5  # below this a class is missing from some folds
RARE_ROWS = 50  # below this a real gain in F1 seldom passes a significance test
MUCH_LARGER = 3  # times as many rows
SMALL_GAIN, LARGE_GAIN = 0.03, 0.1  # in F1, from half of the rows to all of them
PARTNER_SHARE = 0.25  # of a class's errors
MANY_ROWS = 20  # mistaken one way: an overlap, however large their class
CHANCE = 0.01  # strict, as the partner is the most confused of many classes


class Diagnosis(NamedTuple):
    label: int
    support: int
    f1: float
    half_f1: float  # when trained on half of the rows
    verdict: Verdict
    overlaps: int | None  # the other class's label


def diagnose(
    y_true: NDArray[Any], full: NDArray[Any], half: NDArray[Any], label_count: int
) -> list[Diagnosis]:
    """A diagnosis for each class with an F1 below WEAK_F1, the weakest first.

    `full` and `half` are each row's label from models that were trained on all and on half of the
    other folds.
    """
    supports = np.bincount(y_true, minlength=label_count)
    errors = _Errors(y_true[y_true != full], full[y_true != full], supports)
    found = []
    for label in np.flatnonzero(supports).tolist():
        truth, support = y_true == label, int(supports[label])
        f1, influence = _f1(truth, full == label)
        if f1 >= WEAK_F1:
            continue
        half_f1, half_influence = _f1(truth, half == label)
        gain = f1 - half_f1
        error = np.linalg.norm(influence - half_influence)
        partner = errors.partner(label)
        # Too small a class to measure: it counts if it seems to gain, or is mostly never found.
        starved = FEWEST_ROWS <= support < RARE_ROWS and (
            gain >= SMALL_GAIN or np.mean(full[truth] == label) <= 0.5
        )
        verdict: Verdict
        if partner is None:
            too_few = starved or gain > max(2 * error, SMALL_GAIN)
            verdict = "too few examples" if too_few else "too little evidence to say"
        else:
            outnumbered = supports[partner] >= MUCH_LARGER * support
            # Stricter: chance in training shifts F1 between the two, and `error` omits that.
            too_few = (starved and outnumbered) or gain > max(3 * error, LARGE_GAIN)
            verdict = "both" if too_few else "overlaps another class"
        found.append(Diagnosis(label, support, f1, half_f1, verdict, partner))
    return sorted(found, key=lambda diagnosis: diagnosis.f1)


def remedy(diagnosis: Diagnosis, label_names: Sequence[str]) -> str:
    """The evidence for a verdict, and what to do about it."""
    rows = f"{diagnosis.support:,} example{'' if diagnosis.support == 1 else 's'}"
    evidence = f"F1 is {diagnosis.f1:.2f} with {rows} and {diagnosis.half_f1:.2f} with half"
    if diagnosis.overlaps is not None:
        evidence += f', and it is often mixed up with "{label_names[diagnosis.overlaps]}"'
    separate = "read the mixed-up texts, then merge the two or sharpen the rule that parts them"
    if diagnosis.verdict == "too few examples":
        advice = "label more examples of it; until then, try class_weights or logit_adjustment"
    elif diagnosis.verdict == "overlaps another class":
        advice = f"more examples have not clearly helped, so {separate}"
    elif diagnosis.verdict == "both":
        advice = f"{separate}, and label more examples of it"
    elif diagnosis.support < RARE_ROWS:
        advice = "so few rows cannot show a cause, so label more and diagnose again"
    else:
        advice = (
            "neither its size nor one other class explains that, so read its misread texts "
            "for wrong labels or mixed subjects"
        )
    return f"{evidence}: {advice}."


def _f1(truth: Mask, predicted: Mask) -> tuple[float, NDArray[np.float64]]:
    """One class's F1, and each row's influence on it, whose norm is its standard error."""
    hits, mentions = 2.0 * (truth & predicted), truth.astype(np.float64) + predicted
    f1 = float(hits.sum() / mentions.sum())
    return f1, (hits - f1 * mentions) / mentions.sum()


class _Errors(NamedTuple):
    true: NDArray[Any]
    predicted: NDArray[Any]
    supports: NDArray[Any]

    def partner(self, label: int) -> int | None:
        """The class that this one is mixed up with far more than its size would explain."""
        mixed = self._taken_for(label) + np.bincount(
            self.predicted[self.true == label], minlength=len(self.supports)
        )
        for other in np.argsort(-mixed, kind="stable").tolist():
            if mixed[other] < PARTNER_SHARE * mixed.sum():
                break
            # Capped, or in a corpus of two classes no overlap could ever be shown.
            share = min(self._share(other, label), 0.5)
            if _beyond_chance(mixed[other], mixed.sum(), share) and not self._swallows(
                label, other
            ):
                return int(other)
        return None

    def _swallows(self, first: int, second: int) -> bool:
        """The largest classes take the rows of any unlearned class; an overlap also runs back."""
        small, large = sorted((first, second), key=lambda label: self.supports[label])
        size = self.supports[large]
        if size < MUCH_LARGER * self.supports[small] or MUCH_LARGER * size < self.supports.max():
            return False
        back = self._taken_for(small)
        return bool(back[large] < MANY_ROWS) and not _beyond_chance(
            back[large], back.sum(), self._share(large, small)
        )

    def _taken_for(self, label: int) -> NDArray[Any]:
        """How many rows of each class were wrongly given this label."""
        return np.bincount(self.true[self.predicted == label], minlength=len(self.supports))

    def _share(self, label: int, without: int) -> float:
        return float(self.supports[label] / max(self.supports.sum() - self.supports[without], 1))


def _beyond_chance(count: int, total: int, share: float) -> bool:
    from scipy.special import bdtrc  # the binomial tail, without the slow import of scipy.stats

    return bool(count > 2 and bdtrc(count - 1, total, share) < CHANCE)
