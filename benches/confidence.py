"""How well the bootstrap's confidence and the fit check are calibrated, on simulated tables.

Half of the tables are short, so that many edges are in doubt.

    python benches/confidence.py [--tables 10] [--resamples 100]
"""

import argparse
import time

import numpy as np
import pandas as pd

import dagstorm

COLUMNS = 20
ROWS = (60, 1000)
KINDS = ("gaussian", "uniform", "nonlinear", "categorical", "mixed")


def draw(kind, rows, seed):
    table, truth = dagstorm.simulate("random", rows, model=kind, nodes=COLUMNS, degree=3, seed=seed)
    return table, truth.directed


def rated_edges(kind, rows, seed, resamples):
    table, arrows = draw(kind, rows, seed)
    edges = dagstorm.bootstrap(table, resamples).candidates
    pairs = list(zip(edges["source"], edges["target"], strict=True))
    return edges.assign(
        kind=kind,
        is_true=[pair in arrows or pair[::-1] in arrows for pair in pairs],
        is_true_arrow=[pair in arrows for pair in pairs],
    )


def false_alarm(kind, rows, seed):
    """Whether the check objects to the true graph."""
    table, arrows = draw(kind, rows, seed)
    return not dagstorm.discover(table, knowledge=dagstorm.Knowledge(required=arrows), sparsity=1e9).fit().ok


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=10, help="of each kind and size")
    parser.add_argument("--resamples", type=int, default=100)
    options = parser.parse_args()
    cases = [(kind, rows, seed) for kind in KINDS for rows in ROWS for seed in range(options.tables)]

    edges = pd.concat([rated_edges(*case, options.resamples) for case in cases], ignore_index=True)
    bands = pd.cut(edges["confidence"], [0, 0.1, 0.5, 0.9, 1.001], right=False)
    print("Share of true edges by confidence")
    print(edges.groupby(bands, observed=True)["is_true"].agg(["size", "mean"]).round(3))
    print("\nThe same at 0.9 or more, by kind of table")
    print(edges.query("confidence >= 0.9").groupby("kind")["is_true"].agg(["size", "mean"]).round(3))
    sure = edges.query("direction_confidence >= 0.9")["is_true_arrow"]
    print(f"\nDirections rated 0.9 or more: {sure.mean():.3f} of {len(sure)} are true")

    noise = [np.random.default_rng(seed).normal(size=(1000, 50)) for seed in range(options.tables)]
    highest = pd.concat([dagstorm.bootstrap(table, options.resamples).candidates for table in noise])
    print(f"Highest confidence in noise of 50 columns by 1,000 rows: {highest['confidence'].max():.2f}")
    print(
        f"False alarms of the fit check: {sum(false_alarm(*case) for case in cases)} in {len(cases)} tables"
    )

    table = dagstorm.simulate("random", 1000, nodes=50, degree=4).table
    wall, processor = time.perf_counter(), time.process_time()
    dagstorm.bootstrap(table, 100, threads=2)
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(f"100 resamples of 50 columns by 1,000 rows, two threads: {wall:.2f} s ({processor:.2f} s of CPU)")


if __name__ == "__main__":
    main()
