import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.datasets import load_digits
from sklearn.svm import SVC

import mlstrat
from mlstrat.analysis.spill.ratios import heuristic, random_ratios, to_ratios, to_spills
from mlstrat.analysis.spill.trace import replay, thresholds_for
from mlstrat.analysis.spill.tree import least_confused
from mlstrat.api.pipelines.spills import trace_tree
from mlstrat.inputs.analyses.cascades import read_cascade

HEURISTIC = """
-6 .9831 .0154 .0013 .0002 .0169 .0937 .1511
-4 .9270 .0579 .0114 .0036 .0730 .2064 .2404
-2 .7024 .1756 .0780 .0439 .2976 .4098 .3600
0 .2500 .2500 .2500 .2500 .7500 .6667 .5000
2 .0333 .1333 .3000 .5333 .9667 .8621 .6400
4 .0028 .0452 .2288 .7232 .9972 .9547 .7596
6 .0002 .0131 .1491 .8376 .9998 .9869 .8489
"""


def test_the_heuristics_table():
    table = np.array(HEURISTIC.split(), float).reshape(7, 8)
    ratios = heuristic(table[:, 0], 3)
    assert (np.hstack([ratios, to_spills(ratios)]).round(4) == table[:, 1:]).all()
    assert to_ratios(to_spills(ratios)) == pytest.approx(ratios)


@given(st.integers(0, 10**6), st.floats(0, 1))
def test_the_optimum_by_level_agrees_with_a_linear_programme(seed, position):
    rng = np.random.default_rng(seed)
    p, big_p, t, big_t = (
        rng.uniform(0.7, 1, 5),
        rng.uniform(0.6, 1, 5),
        rng.uniform(0, 3, 5),
        rng.uniform(1, 50, 5),
    )
    accuracy, cost = big_p * np.r_[1, p.cumprod()[:-1]], big_t + np.r_[0, t.cumsum()[:-1]]
    result = mlstrat.spill({"level": range(5), "p": p, "P": big_p, "t": t, "T": big_t})
    budget = cost.min() + position * np.ptp(cost)
    best = -linprog(-accuracy, [cost], [budget], [np.ones(5)], [1]).fun
    point = result.pick(budget=budget)
    assert point.accuracy == pytest.approx(best) and np.count_nonzero(point.stops) <= 2
    assert (accuracy @ point.stops, cost @ point.stops) == pytest.approx((point.accuracy, point.cost))
    assert result.pick(floor=point.accuracy).cost == pytest.approx(point.cost)


def test_figures_by_node():
    nodes = {
        "node": [1, 2, 3, 4, 5],
        "p": [0.9, 0.5, None, None, None],
        "P": [0.9, 0.9, 0.8, 1, 1],
        "t": [1, 1, None, None, None],
        "T": [100, 20, 10, 0, 0],
    }
    frontier = mlstrat.spill(nodes).frontier
    assert np.array([(point.cost, point.accuracy) for point in frontier]) == pytest.approx(
        np.array([(6.5, 0.585), (16, 0.765), (100, 0.9)])
    )


def random_trace(seed, examples=7, depth=2):
    """Unbalanced, with tied scores, and the same rows in dev and test."""
    rng, rows = np.random.default_rng(seed), []
    for example in range(examples):
        node = 1
        for level in range(depth + 1):
            leaf = level == depth or (node == 3 and seed % 2)
            rows.append(
                (
                    example,
                    level,
                    node,
                    None if leaf else rng.integers(6) / 5,
                    int(rng.random() < 0.7),
                    rng.integers(3),
                    rng.integers(40) // (level + 1),
                )
            )
            if leaf:
                break
            node = 2 * node + rng.integers(2)
    frame = pd.DataFrame(
        rows, columns=["id", "level", "node", "score", "correct", "branch_cost", "stop_cost"]
    )
    return pd.concat(
        [frame.assign(split="dev"), frame.assign(split="test", id=frame.id + examples)], ignore_index=True
    )


def by_hand(routes, thresholds):
    cost = right = 0
    for route in routes:
        for step in route:
            limit = thresholds.get(str(step.node))
            cost += 0 if limit is None else step.branch_cost
            if limit is None or not step.score >= limit:
                cost, right = cost + step.stop_cost, right + step.correct
                break
    return cost / len(routes), right / len(routes)


def routes_of(trace, split):
    return [
        list(route)
        for _, route in itertools.groupby(trace[trace.split == split].itertuples(), lambda step: step.id)
    ]


@pytest.mark.parametrize(
    "seed, examples, depth", [*((seed, 9, 2) for seed in range(20)), *((seed, 6, 3) for seed in range(8))]
)
def test_the_frontier_matches_brute_force(seed, examples, depth):
    trace = random_trace(seed, examples, depth)
    routes, choices = routes_of(trace, "dev"), trace.dropna().groupby("node").score.unique()
    settings = itertools.product(*([None, *scores] for scores in choices))
    everything = {
        by_hand(routes, dict(zip(map(str, choices.index), limits, strict=True))) for limits in settings
    }
    best = sorted(
        p for p in everything if not any(q != p and q[0] <= p[0] and q[1] >= p[1] for q in everything)
    )
    result = mlstrat.spill(trace)
    assert result.exact and [(point.cost, point.accuracy) for point in result.frontier] == best
    assert [by_hand(routes, point.thresholds) for point in result.frontier] == best


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda t: t.drop(index=7), "has no row for level 1"),
        (lambda t: t.drop(index=8), "has a broken route: it ends"),
        (lambda t: t.assign(stop_cost=t.stop_cost.mask(t.index == 7, -1)), "has a negative"),
        (lambda t: t.assign(node=t.node.mask(t.index == 7, 5 - t.node)), "has a broken route"),
        (lambda t: t.assign(node=t.node.mask(t.index == 6, 9)), "has a broken route: it starts"),
        (
            lambda t: t.assign(node=t.node.astype(str).mask(t.level == 0, "{all}").mask(t.index == 6, "9")),
            'has a broken route: it starts at node "9", and others at "{all}"',
        ),
        (lambda t: t.assign(score=t.score.mask(t.index == 7)), "has no score"),
    ],
)
def test_a_bad_trace_names_the_example(cli, spoil, message):
    spoil(random_trace(0, 20)).to_csv("trace.csv", index=False)
    assert f'example "2" {message}' in cli("spill", "trace.csv", code=2)


def test_without_a_test_split_part_of_dev_is_held_out():
    assert (
        "20 dev examples that were held out"
        in mlstrat.spill(random_trace(0, 30).drop(columns="split")).notes[0]
    )


def test_a_cascade_of_runs(demo, cli):
    from mlstrat.examples.drawings.demo_project import FILES

    result = cli(
        "spill", "--runs", "large,small", "--costs", "30,2", "--budget", 15, "--json", "--project", demo.path
    )
    small, large = (pd.read_csv(FILES / f"{run}.csv") for run in ("small", "large"))
    doubt = 1 - small[["p_cat", "p_non-cat"]].max(axis=1).astype("float32").astype(float)
    for point in result["frontier"]:
        limit = point["thresholds"]["small"]
        spills = doubt >= (np.inf if limit is None else limit)
        right, cost = (
            large.prediction.where(spills, small.prediction) == small.label,
            2 * (limit != 0) + 30 * spills,
        )
        for split, prefix in (("dev", ""), ("test", "test_")):
            assert (cost[small.split == split].mean(), right[small.split == split].mean()) == pytest.approx(
                (point[f"{prefix}cost"], point[f"{prefix}accuracy"])
            )
    assert (
        result["reference"]["cost"] == 30
        and result["chosen"]["cost"] <= 15
        and "on test" in result["headline"]
        and result["exact"]
    )
    assert len(demo.spills.get("small, then large").frontier) == len(result["frontier"])


def test_least_confused_halves():
    confusion = np.eye(6) * 50
    for a, b in [(0, 3), (3, 4), (1, 2), (2, 5)]:
        confusion[a, b] = 9
    assert set(np.flatnonzero(least_confused(confusion))) in ({0, 3, 4}, {1, 2, 5})


def test_a_built_tree_gives_a_usable_trace():
    features, labels = load_digits(return_X_y=True)
    splits = np.resize(["train", "dev", "test"], len(labels))
    trace = mlstrat.build_trace(features, labels, splits, SVC(), depth=4)
    result = mlstrat.spill(trace)
    alone = SVC().fit(features[::3], labels[::3]).score(features[1::3], labels[1::3])
    assert (result.reference.cost, result.reference.accuracy) == (45, pytest.approx(alone))
    assert result.pick(floor=alone - 0.02).cost < 15 and trace.groupby("id").size().nunique() > 1


def test_the_real_cascade(shared):
    file = shared / "data/cascade/trace.csv"
    result, trace = mlstrat.spill(file), pd.read_csv(file)
    assert 2016 / result.pick(floor=0.9 * result.reference.accuracy).cost >= 7
    root, dev, _ = trace_tree(read_cascade(file).rows)
    ratios = np.vstack([random_ratios(10_000, 3, seed=7), heuristic(np.linspace(-12, 12, 241), 3)])
    others = replay(root.only(dev), thresholds_for(root.only(dev), to_spills(ratios)))
    costs, accuracies = np.array([(point.cost, point.accuracy) for point in result.frontier]).T
    assert (accuracies[np.searchsorted(costs, others.cost, "right") - 1] >= others.accuracy).all()
    routes = {split: routes_of(trace, split) for split in ("dev", "test")}
    for point in result.frontier[::12]:
        assert by_hand(routes["dev"], point.thresholds) == (point.cost, point.accuracy)
        assert by_hand(routes["test"], point.thresholds) == point.quoted()
    assert result.lead["dev"] > result.lead["test"]


def test_a_saved_analysis_keeps_its_point_and_says_when_it_is_out_of_date(demo):
    demo.spills.save("mine", demo.spills.of_runs(["small", "large"], [1, 10]), budget=4)
    assert (
        demo.spills.get("mine").chosen.cost <= 4
        and "Against the given labels." in demo.spills.get("mine").notes
    )
    demo.labels.propose({"d0001": None})
    demo.labels.accept(["d0001"])
    demo.runs.rename("large", "big")
    said = " ".join(demo.spills.get("mine").notes)
    assert (
        "labels have been corrected" in said and '"large" has been renamed' in said and "Against" not in said
    )
