"""Races FLOP on numbers and bnlearn's tabu search on categories: python3 dev.py peers

Race: both sides maximise the same BIC on one thread, and whole calls are timed. The peer's final score is the
goal. Each side is then given more and more work until it reaches the goal, and is charged for that last call:
FLOP more restarts, up to the 20 that set the goal, and dagstorm a longer time limit. Scores are recomputed
here with numpy.

Accuracy: the structural Hamming distance (SHD) between equivalence classes, for dagstorm's default call, for
the peer with its usual penalty, and for the peer with the penalty of the race.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import argparse
import math
import time
from pathlib import Path
from statistics import geometric_mean, mean
from typing import NamedTuple

import flopsearch
import matplotlib.pyplot as plt
import numpy as np
import pybnlearn

import dagstorm

CHART = Path(__file__).resolve().parents[1] / "docs" / "images" / "speed.svg"
TOLERANCE = 0.01
SHORTEST_LIMIT = 1e-4
LIMIT_GROWTH = 1.3


class Flop:
    name = "FLOP"
    usual_penalty = 2.0
    efforts = (0, 2, 6, 20)

    @staticmethod
    def race_penalty(table):
        """dagstorm's default penalties, on parameters and on edges, as one multiplier."""
        rows, columns = table.shape
        return 1 + 2 * math.log(columns) / math.log(rows)

    @staticmethod
    def learn(table, penalty, effort):
        matrix, seconds = timed(lambda: flopsearch.flop(table.to_numpy(), penalty, restarts=effort))
        return dagstorm.Graph.from_numpy(matrix, table.columns), seconds

    @staticmethod
    def family(table, child, parents):
        """The log-likelihood and the parameters, each without what is the same for every graph."""
        design = np.column_stack([np.ones(len(table)), table[parents]])
        values = table[child].to_numpy()
        residuals = values - design @ np.linalg.lstsq(design, values, rcond=None)[0]
        return -len(table) / 2 * math.log(residuals.var()), len(parents)


class Bnlearn:
    name = "bnlearn"
    usual_penalty = 1.0
    efforts = (10,)  # the length of its tabu list, by default

    @staticmethod
    def race_penalty(table):
        return 1.0

    @staticmethod
    def learn(table, penalty, effort):
        charge = penalty * math.log(len(table)) / 2
        network, seconds = timed(lambda: pybnlearn.tabu(table, score="bic", k=charge, tabu=effort))
        return dagstorm.Graph(table.columns, [tuple(arc) for arc in network.arcs]), seconds

    @staticmethod
    def family(table, child, parents):
        def log_counts(columns):
            counts = table.groupby(columns, observed=True).size().to_numpy() if columns else len(table)
            return np.sum(counts * np.log(counts))

        parameters = (table[child].nunique() - 1) * math.prod(table[parent].nunique() for parent in parents)
        return log_counts([child, *parents]) - log_counts(parents), parameters


# The options of dagstorm.simulate.
WORKLOADS = {
    "alarm": (Flop, {"graph": "alarm", "model": "sem1"}),
    "dense": (Flop, {"graph": "random", "nodes": 50, "degree": 8}),
    "hepar2": (Flop, {"graph": "hepar2", "model": "sem1"}),
    "scale-free": (Flop, {"graph": "scale-free", "nodes": 100, "degree": 4}),
    "andes": (Flop, {"graph": "andes", "model": "sem1"}),
    "sparse": (Flop, {"graph": "random", "nodes": 300, "degree": 4}),
    "insurance-discrete": (Bnlearn, {"graph": "insurance", "rows": 20_000}),
    "alarm-discrete": (Bnlearn, {"graph": "alarm", "rows": 2000}),
    "hepar2-discrete": (Bnlearn, {"graph": "hepar2", "rows": 2000}),
    "win95pts-discrete": (Bnlearn, {"graph": "win95pts", "rows": 2000}),
}


class Outcome(NamedTuple):
    columns: float
    theirs: float
    ours: float
    """Infinite if dagstorm missed the goal in ten times the peer's time."""
    default_seconds: float
    our_shd: float
    usual_shd: float
    race_shd: float

    @property
    def sooner(self):
        return self.theirs / self.ours


def timed(work):
    start = time.perf_counter()
    answer = work()
    return answer, time.perf_counter() - start


def discover(table, **options):
    def call():
        graph = dagstorm.discover(table, threads=1, progress=False, **options).graph
        graph.to_numpy()  # as FLOP also pays for a matrix
        return graph

    return timed(call)


def draw_table(options, seed):
    """Shuffled, as a network's own order gives the answer away. bnlearn refuses what never varies."""
    table, truth = dagstorm.simulate(**options, seed=seed)
    table = table.loc[:, table.nunique() > 1].sample(frac=1, axis="columns", random_state=seed).copy()
    for name in table.select_dtypes("category"):
        table[name] = table[name].cat.remove_unused_categories()
    return table, truth


def measure(peer, table, truth):
    penalty, most = peer.race_penalty(table), peer.efforts[-1]

    def bic(graph):
        dag = graph.to_dag()
        likelihood, parameters = np.sum([peer.family(table, n, list(dag.parents(n))) for n in table], axis=0)
        return likelihood - penalty * parameters * math.log(len(table)) / 2

    def shd(graph):
        return dagstorm.compare(graph.over(truth.nodes), truth).class_shd

    def first_to_goal(attempts, otherwise):
        return next((seconds for graph, seconds in attempts if bic(graph) >= goal), otherwise)

    raced, full_time = peer.learn(table, penalty, most)
    goal = bic(raced) - TOLERANCE
    theirs = first_to_goal((peer.learn(table, penalty, effort) for effort in peer.efforts[:-1]), full_time)

    objective = {"score": "bic", "penalty": penalty, "sparsity": 0, "orient": False, "effort": math.inf}
    limits = np.exp(np.arange(*np.log([SHORTEST_LIMIT, 10 * theirs, LIMIT_GROWTH])))
    ours = first_to_goal((discover(table, **objective, time_limit=limit) for limit in limits), math.inf)

    default, default_seconds = discover(table)
    usual = raced if penalty == peer.usual_penalty else peer.learn(table, peer.usual_penalty, most)[0]
    return Outcome(table.shape[1], theirs, ours, default_seconds, shd(default), shd(usual), shd(raced))


def over_seeds(name, seeds):
    """Geometric means of the times, and plain means of the rest."""
    peer, options = WORKLOADS[name]
    small = draw_table(options, 0)[0].iloc[:, :8]
    peer.learn(small, 1.0, peer.efforts[0])  # neither side is charged for its imports
    discover(small)
    columns, *figures = zip(*(measure(peer, *draw_table(options, seed)) for seed in seeds), strict=True)
    return Outcome(max(columns), *map(geometric_mean, figures[:3]), *map(mean, figures[3:]))


def duration(seconds):
    if seconds == math.inf:
        return "missed"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def factor(sooner):
    return f"{sooner:.{0 if sooner >= 10 else 1}f}x" if sooner else "missed"


def draw_chart(outcomes, path):
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "dagstorm", "font.family": "sans-serif"})
    figure, axes = plt.subplots(figsize=(8, 1.3 + 0.32 * len(outcomes)), layout="constrained")
    looks = {"dagstorm": ("#0072B2", "o"), "FLOP": ("#D55E00", "s"), "bnlearn": ("#009E73", "D")}
    marks = {}
    for row, (name, outcome) in enumerate(outcomes.items()):
        axes.plot([outcome.ours, outcome.theirs], [row, row], color="0.8", zorder=1)
        for side, seconds in (("dagstorm", outcome.ours), (WORKLOADS[name][0].name, outcome.theirs)):
            marks[side] = axes.scatter(seconds, row, color=looks[side][0], marker=looks[side][1], s=45)
        axes.text(1.02, row, factor(outcome.sooner), transform=axes.get_yaxis_transform(), va="center")
    axes.set_yticks(range(len(outcomes)), [f"{name}, {o.columns} columns" for name, o in outcomes.items()])
    axes.set(xscale="log", ylim=(len(outcomes) - 0.5, -0.5), xlabel="Time to the peer's score, on one thread")
    axes.xaxis.set_major_formatter(lambda seconds, _: duration(seconds))
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.grid(axis="x", color="0.92")
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    figure.legend(marks.values(), marks, loc="outside upper center", ncols=len(marks), frameon=False)
    figure.savefig(path, metadata={"Date": None})


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", nargs="+", choices=WORKLOADS, default=list(WORKLOADS), metavar="NAME")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--chart", type=Path, default=CHART)
    arguments = parser.parse_args()

    race = ["Table", "Columns", "Peer", "Peer's time", "dagstorm's time", "Sooner"]
    accuracy = ["Default call", "Its SHD", "Peer's SHD", "Peer's SHD in the race"]
    print_row(*race, *accuracy)
    print_row(*["---"] * len(race + accuracy))
    outcomes, by_peer = {}, {}
    for name in arguments.tables:
        peer = WORKLOADS[name][0].name
        outcome = outcomes[name] = over_seeds(name, arguments.seeds)
        by_peer.setdefault(peer, []).append(outcome.sooner)
        times = duration(outcome.theirs), duration(outcome.ours), factor(outcome.sooner)
        errors = (f"{shd:.1f}" for shd in (outcome.our_shd, outcome.usual_shd, outcome.race_shd))
        print_row(name, outcome.columns, peer, *times, duration(outcome.default_seconds), *errors)
    print()
    for peer, factors in by_peer.items():
        middle = geometric_mean(factors) if all(factors) else 0
        print(
            f"{peer}: geometric mean {factor(middle)}, from {factor(min(factors))} to {factor(max(factors))}"
        )
    draw_chart(outcomes, arguments.chart)


if __name__ == "__main__":
    main()
