"""How often the interval of an effect covers the truth, and how wide it is beside that of the true model."""

import argparse
import itertools
import time

import numpy as np
import pandas as pd

import dagstorm

CURVES = np.square, np.abs, lambda z: np.sin(2 * z), lambda z: np.tanh(2 * z), lambda z: np.exp(z / 2)
CONFOUNDERS = 10


def draw(kind, is_curved, rows, seed):
    """A table, its tiers, the true effect, and the true model's terms besides the source.

    Three confounders are strong and five too weak for a search to keep. One more causes only the target, and
    one nothing. Half of the effect passes through a mediator, and a last column follows the target.
    """
    rng = np.random.default_rng(seed)
    causes = rng.normal(size=(rows, CONFOUNDERS)) + 0.4 * rng.normal(size=(rows, 1))
    terms = causes.copy()
    if is_curved:
        for column, curve in enumerate(rng.permutation(len(CURVES))[:3]):
            terms[:, column] = CURVES[curve](causes[:, column])
        terms[:, 3] = causes[:, 3] * causes[:, 4]
        terms[:, 5] = np.abs(causes[:, 5])
    terms = (terms - terms.mean(axis=0)) / terms.std(axis=0)
    weak = [2.5 / np.sqrt(rows)] * 5
    push = terms @ [0.4, 0.4, 0.4, *weak, 0, 0]
    if kind == "number":
        source = push + rng.normal(size=rows)
    else:
        source = (push + rng.logistic(size=rows) > 0.5).astype(float)
    mediator = source + rng.normal(size=rows)
    rest = terms @ [0.6, 0.6, 0.6, *weak, 0.6, 0] + 0.25 * (mediator - source) + rng.normal(size=rows)
    target, truth = 0.5 * source + rest, 0.5
    if kind == "flag on flag":
        target, truth = (target > 0.5).astype(float), np.mean(rest > 0) - np.mean(rest > 0.5)
    names = [f"c{column}" for column in range(CONFOUNDERS)]
    table = pd.DataFrame(causes, columns=names).assign(
        source=source, mediator=mediator, target=target, after=target + source + rng.normal(size=rows)
    )
    return table, [names, ["source"], ["mediator"], ["target"], ["after"]], truth, terms[:, :-1]


def true_width(table, terms):
    design = np.column_stack([table["source"], np.ones(len(table)), terms])
    squares = np.linalg.lstsq(design, table["target"], rcond=None)[1][0]
    return 2 * 1.96 * np.sqrt(np.linalg.inv(design.T @ design)[0, 0] * squares / np.subtract(*design.shape))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=400)
    parser.add_argument("--seed", type=int, default=20_000)
    parser.add_argument("--rows", type=int, nargs="+", default=[300, 2000])
    asked = parser.parse_args()
    print("| Source | Confounders | Rows | Covered | Width | Bias, in standard errors |\n" + "|---" * 6 + "|")
    kinds = "number", "flag", "flag on flag"
    for case, (kind, is_curved, rows) in enumerate(itertools.product(kinds, (False, True), asked.rows)):
        figures = []
        for seed in range(asked.seed, asked.seed + asked.tables):
            table, tiers, truth, terms = draw(kind, is_curved, rows, [case, seed])
            knowledge = dagstorm.Knowledge(tiers=tiers)
            # The tiers settle every role, so weighing directions would only take time.
            effect = dagstorm.effect(
                table, "source", "target", knowledge=knowledge, orient=False, threads=1, progress=False
            )
            (low, high), bias = effect.interval, (effect.estimate - truth) / effect.standard_error
            figures.append([low <= truth <= high, (high - low) / true_width(table, terms), bias])
        covered, width, bias = np.mean(figures, axis=0)
        shape = "curved" if is_curved else "straight"
        print(f"| {kind} | {shape} | {rows:,} | {covered:.1%} | {width:.2f} | {bias:+.2f} |", flush=True)

    for kind, is_curved in itertools.product(kinds[:2], (False, True)):
        table, tiers, *_ = draw(kind, is_curved, 10_000, asked.seed)
        others = np.random.default_rng(0).normal(size=(len(table), 30 - table.shape[1]))
        table = table.join(pd.DataFrame(others).add_prefix("other"))
        result = dagstorm.discover(table, knowledge=dagstorm.Knowledge(tiers=tiers), progress=False)
        began = time.perf_counter()
        result.effect("source", "target")
        seconds = time.perf_counter() - began
        print(f"10,000 by 30, {kind}, curved {is_curved}: {seconds:.3f} s, search {result.seconds:.3f} s")


if __name__ == "__main__":
    main()
