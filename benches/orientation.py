"""How often orientation is right, wrong or silent on simulated data, and what it costs.

python benches/orientation.py pairs --rows 200 1000 5000 --repeats 100
python benches/orientation.py graphs --rows 1000 --repeats 10
python benches/orientation.py gaussian --rows 200 1000 10000 --repeats 20
"""

import argparse
import time

import numpy as np
from cause_effect import KINDS, pair

import dagstorm

CLEAR = 4

GRAPHS = [
    ("sem3", "alarm", {}),
    ("uniform", "hepar2", {}),
    ("uniform", "random", {"nodes": 100, "degree": 4}),
    ("nonlinear", "alarm", {}),
    ("nonlinear", "random", {"nodes": 100, "degree": 2}),
    ("mixed", "random", {"nodes": 30, "degree": 2}),
]


def pairs(sizes, repeats):
    """Each cell: right when forced to choose / clearly right / clearly wrong, in percent."""
    print("| Kind |", *(f"{rows:,} rows |" for rows in sizes))
    for number, kind in enumerate(KINDS):
        cells = []
        for rows in sizes:
            rng = np.random.default_rng([number, rows])
            evidence = np.array([dagstorm.direction(*pair(kind, rows, rng)) for _ in range(repeats)])
            shares = (evidence > 0, evidence > CLEAR, evidence < -CLEAR)
            cells.append(" / ".join(f"{100 * share.mean():.0f}" for share in shares))
        print(f"| {kind} |", *(f"{cell} |" for cell in cells), flush=True)


def graphs(sizes, repeats):
    print("| Model | Graph | Rows | Edges | SHD, orient=False | SHD | F1 | Seconds | SHD, skeleton given |")
    for model, name, shape in GRAPHS:
        for rows in sizes:
            figures = []
            for seed in range(repeats):
                data, truth = dagstorm.simulate(name, rows, model=model, seed=seed, **shape)
                plain = dagstorm.compare(dagstorm.discover(data, orient=False).graph, truth)
                began = time.process_time()
                found = dagstorm.compare(dagstorm.discover(data, threads=1).graph, truth)
                seconds = time.process_time() - began
                skeleton = dagstorm.Graph(truth.nodes, undirected=truth.directed)
                given = dagstorm.compare(dagstorm.orient(data, skeleton), truth)
                figures.append([len(truth.directed), plain.shd, found.shd, found.f1, seconds, given.shd])
            means = "{:.0f} | {:.1f} | {:.1f} | {:.3f} | {:.2f} | {:.1f}".format(*np.mean(figures, axis=0))
            print(f"| {model} | {name}, {len(truth.nodes)} nodes | {rows:,} | {means} |", flush=True)


def gaussian(sizes, repeats):
    print("| Rows | Open edges | Given an arrow | Milliseconds |")
    for rows in sizes:
        were_open, drawn, seconds = 0, 0, []
        for seed in range(repeats):
            data, _ = dagstorm.simulate(nodes=100, rows=rows, seed=seed)
            result = dagstorm.discover(data)
            lines = set(map(frozenset, dagstorm.discover(data, orient=False).graph.undirected))
            were_open += len(lines)
            drawn += len(lines.intersection(map(frozenset, result.graph.directed)))
            seconds.append(result.phases["orientation"])
        print(f"| {rows:,} | {were_open} | {drawn} | {1000 * np.median(seconds):.1f} |")


if __name__ == "__main__":
    suites = {suite.__name__: suite for suite in (pairs, graphs, gaussian)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000])
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()
    suites[arguments.suite](arguments.rows, arguments.repeats)
