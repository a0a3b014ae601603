import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

from reuters_tui.stats.metrics import metric_values
from reuters_tui.stats.scoring import class_scores, floors, score

label_pairs = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 8)), min_size=1, max_size=40)


def sklearn_metrics(y_true, y_pred):
    over_true = {"labels": np.unique(y_true), "average": "macro", "zero_division": 0}
    return {
        "macro_f1": sk.f1_score(y_true, y_pred, **over_true),
        "accuracy": sk.accuracy_score(y_true, y_pred),
        "balanced_accuracy": sk.recall_score(y_true, y_pred, **over_true),
    }


@given(label_pairs)
def test_metrics_equal_scikit_learns(pairs):
    y_true, y_pred = np.array(pairs).T
    assert metric_values(y_true, y_pred) == pytest.approx(sklearn_metrics(y_true, y_pred))


@given(label_pairs)
def test_class_scores_equal_scikit_learns(pairs):
    y_true, y_pred = np.array(pairs).T
    classes = class_scores(y_true, y_pred)
    expected = sk.precision_recall_fscore_support(y_true, y_pred, zero_division=0)
    assert [one.label for one in classes] == sorted({*y_true, *y_pred})
    assert [one.predicted for one in classes] == [sum(y_pred == one.label) for one in classes]
    found = [(one.precision, one.recall, one.f1, one.support) for one in classes]
    np.testing.assert_allclose(found, np.transpose(expected))


@given(label_pairs)
@example([(0, 0)])
@example([(0, 1)])
@example([(3, 3)] * 20)
def test_every_figure_is_a_proportion_and_every_headline_holds_its_score(pairs):
    y_true, y_pred = np.array(pairs).T
    with np.errstate(all="raise"):
        scores = score(y_true, y_pred, y_true, 9)
    for metric, (headline, *bootstraps) in scores.intervals.items():
        assert 0 <= headline.low <= scores.metrics[metric] + 1e-12
        assert scores.metrics[metric] - 1e-12 <= headline.high <= 1
        assert headline.high - headline.low > 0.05
        assert all(0 <= one.low <= one.high <= 1 for one in bootstraps)
    assert all(0 <= one.low <= one.f1 <= one.high <= 1 for one in scores.classes)
    assert all(math.isfinite(sum(floor[1:])) for floor in scores.floors)


def test_narrow_integer_labels_score_like_wide_ones(generated):
    y_true, y_pred = generated(500, 200)
    narrow = score(y_true.astype(np.uint8), y_pred.astype(np.uint8), y_true, 200)
    assert narrow == score(y_true, y_pred, y_true, 200)


def test_class_interval_is_clopper_pearson_on_the_rows_that_involve_the_class(generated):
    y_true, y_pred = generated(300, 12)
    for one in class_scores(y_true, y_pred):
        true, predicted = y_true == one.label, y_pred == one.label
        bounds = proportion_confint(sum(true & predicted), sum(true | predicted), method="beta")
        assert [one.low, one.high] == pytest.approx([2 * j / (1 + j) for j in bounds])


def test_a_class_with_one_example_is_almost_unknown():
    found, missed, _ = class_scores(np.array([0, 1, 2, 2]), np.array([0, 2, 2, 2]))
    assert found.high - found.low > 0.9
    assert missed.high - missed.low > 0.9


def test_largest_class_floor_takes_its_class_from_the_training_labels():
    y_true = np.array([0, 0, 0, 1, 2])
    floor = floors(y_true, np.array([1, 1, 0]), 4)[1]
    assert floor.name == "largest_class"
    for metric, expected in sklearn_metrics(y_true, np.ones(5, int)).items():
        assert getattr(floor, metric) == pytest.approx(expected)


def test_random_floors_match_real_guessing(generated):
    y_true, _ = generated(50_000, 6)
    random = np.random.default_rng(1)
    guesses = {
        "chance": random.integers(8, size=50_000),
        "shuffled_labels": random.permutation(y_true),
    }
    found = {floor.name: floor for floor in floors(y_true, y_true, 8)}
    for name, guess in guesses.items():
        for metric, expected in sklearn_metrics(y_true, guess).items():
            assert getattr(found[name], metric) == pytest.approx(expected, abs=0.006)
