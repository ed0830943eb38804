from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from tenants.problems import Problem
from tutor.evaluation import metrics
from tutor.evaluation.comparisons import compare
from tutor.evaluation.matching import holds
from tutor.evaluation.runs import Result, Run


def run_with(ranks, first=0):
    results = [
        Result(
            key=str(number),
            question=f"Question {number}",
            kind="answerable",
            language="en",
            verdict="found" if rank else "missed",
            refused=False,
            ranks={"full": [rank]},
        )
        for number, rank in enumerate(ranks, first)
    ]
    return Run(course="Pottery", setup={}, results=results)


def test_metrics_on_a_worked_example():
    assert metrics.recall([2, 12, None], 8) == 1 / 3
    assert metrics.reciprocal_rank([12, 2, None]) == 0.5
    assert metrics.reciprocal_rank([None]) == 0
    assert metrics.ndcg([2, 12, None], 8) == pytest.approx((1 / log2(3)) / (1 + 1 / log2(3) + 0.5))
    assert metrics.ndcg([1, 1], 8) == 1


@given(st.sets(st.integers(1, 20), min_size=1), st.integers(1, 20))
def test_ndcg_agrees_with_scikit_learn(ranks, k):
    expected = ndcg_score([[place in ranks for place in range(1, 21)]], [range(20, 0, -1)], k=k)
    assert metrics.ndcg(list(ranks), k) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("passage", "expected"),
    [
        ("| Set 1 | FRIDAY of week 3 |", True),
        ("Labs are optional. Set 1: Friday of", True),
        ("Friday of week 3. Labs are optional.", True),
        ("Labs are optional. Set 1:", False),
        ("Set 2: Friday of week 5. Labs are optional.", False),
        ("---", False),
    ],
)
def test_a_passage_holds_a_quote_or_the_larger_part_of_it(passage, expected):
    assert holds(passage, "Set 1: Friday of week 3") is expected


def test_nine_losses_against_one_gain_are_beyond_chance():
    comparison = compare(run_with([1] * 29 + [None]), run_with([None] * 9 + [1] * 21), k=8)
    [flips] = comparison.flips
    assert (len(flips.worse), flips.better) == (9, ["Question 29"])
    assert flips.p_value == pytest.approx(2 * (1 + 10) / 2**10)
    assert comparison.is_worse
    recall = comparison.shifts[0]
    assert (recall.before, recall.after) == pytest.approx((29 / 30, 21 / 30))
    assert (recall.low, recall.high) == pytest.approx((-14 / 30, -3 / 30), abs=0.04)


def test_questions_are_paired_by_what_they_ask_and_not_by_place():
    comparison = compare(run_with([None, 1, None, 3]), run_with([1, None, 3, 1, 1], first=1), k=8)
    assert (comparison.flips[0].count, comparison.flips[0].p_value, comparison.unpaired) == (3, 1, 3)
    assert {(shift.low, shift.high) for shift in comparison.shifts} == {(0, 0)}
    with pytest.raises(Problem, match="no question in common"):
        compare(run_with([1]), run_with([1], first=1), k=8)
