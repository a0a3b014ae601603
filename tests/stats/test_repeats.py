import numpy as np
import pytest
from scipy import stats

from reuters_tui.errors import InputError
from reuters_tui.stats.repeats import Spread, seed_difference, split_difference, spread

FIRST = [0.61, 0.58, 0.64, 0.60, 0.63]
SECOND = [0.57, 0.57, 0.59, 0.58, 0.60]


def test_spread_has_the_sample_deviation_and_the_range():
    found = spread(FIRST)
    assert (found.mean, found.deviation) == pytest.approx((0.612, np.std(FIRST, ddof=1)))
    assert (found.low, found.high, found.count) == (0.58, 0.64, 5)
    assert spread([0.5]) == Spread(0.5, 0, 0.5, 0.5, 1)


def test_seed_difference_is_scipys_paired_t():
    found = seed_difference(FIRST, SECOND)
    expected = stats.ttest_rel(FIRST, SECOND).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected)
    assert found.real


@pytest.mark.parametrize("pairs", [1, 3])
def test_split_difference_widens_the_paired_t_by_the_overlap(pairs):
    # With five 80:20 splits the variance grows from 1/5 to 1/5 + 1/4: by 1.5 squared.
    low, high = stats.ttest_rel(FIRST, SECOND).confidence_interval(1 - 0.05 / pairs)
    found = split_difference(FIRST, SECOND, 200, 800, pairs=pairs)
    assert found.difference == pytest.approx(0.03)
    assert found.high - found.low == pytest.approx(1.5 * (high - low))


def test_two_splits_that_each_differ_by_one_row_are_within_noise():
    assert not split_difference([0.81, 0.71], [0.80, 0.70], 100, 400).real


def test_one_repeat_gives_no_verdict():
    assert seed_difference([0.5], [0.4]) is None
    assert split_difference([], [], 200, 800) is None


def test_unpaired_or_missing_repeats_are_refused():
    with pytest.raises(InputError, match="5 repeats cannot be paired with 4"):
        seed_difference(FIRST, SECOND[:4])
    with pytest.raises(InputError, match="no scores"):
        spread([])
