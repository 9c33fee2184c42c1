"""The comparison in Hong et al. (2018): K2-Random, K2-BSO and K2-GA on eight networks at four sample sizes.

Prints a line for each run, then the means, and writes runs.csv and figure2.png. Needs matplotlib.
"""

import argparse
import itertools
import time
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import dagstorm

PAPER_SECONDS = {
    "asia": 3.9774,
    "sachs": 10.7807,
    "child": 58.6901,
    "alarm": 394.6686,
    "barley": 525.7576,
    "win95pts": 7.04e3,
    "pigs": 5.26e5,
    "munin": 3.67e6,
}
"""K2-BSO's mean time at 2,000 rows, from the paper's Table 3."""
COLOURS = {"k2-random": "tab:blue", "k2-bso": "tab:red", "k2-ga": "tab:green"}
STROKES = {"recall": "o:", "precision": "o--", "f1": "*-"}


def measure(network: str, rows: int, seed: int, method: str, args: argparse.Namespace) -> dict[str, object]:
    table, truth = dagstorm.simulate(network, rows, seed=seed)
    began = time.perf_counter()
    result = dagstorm.discover(
        table,
        method=method,
        score=args.score,
        sparsity=args.sparsity,
        seed=seed,
        threads=args.threads,
        progress=False,
    )
    seconds = time.perf_counter() - began
    # The paper judges a DAG: an arrow counts only if it points the right way.
    found = dagstorm.compare(result.dag, truth)
    print(
        f"{network:9} {rows:5} rows, seed {seed}, {method:9} F1 {found.f1:.3f} in {seconds:.3f} s", flush=True
    )
    run = {"network": network, "rows": rows, "seed": seed, "method": method}
    return (
        run | {rate: getattr(found, rate) for rate in STROKES} | {"score": result.score, "seconds": seconds}
    )


def draw(means: pd.DataFrame) -> Figure:
    networks = means.index.unique("network")
    across = min(len(networks), 4)
    down = -(-len(networks) // across)
    figure = Figure(figsize=(4 * across + 2, 3.2 * down), layout="constrained")
    for number, network in enumerate(networks):
        axes = figure.add_subplot(down, across, number + 1, xscale="log", xlabel="rows")
        for method, curves in means.loc[network].groupby("method", sort=False):
            rows = curves.index.get_level_values("rows")
            for rate, stroke in STROKES.items():
                axes.plot(rows, curves[rate], stroke, color=COLOURS[method], label=f"{method} {rate}")
        axes.set_title(f"({chr(ord('a') + number)}) {network}")
        axes.set_xticks(rows, map(str, rows))
        axes.minorticks_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    return figure


def summarise(means: pd.DataFrame) -> None:
    print("", means.round(3).to_string(), "", sep="\n")
    if "k2-bso" not in means.index.unique("method"):
        return
    ours = means.xs("k2-bso", level="method")
    for rival in means.index.unique("method").drop("k2-bso"):
        lead = (ours - means.xs(rival, level="method")).round(3)
        for figure in ("score", "f1"):
            ahead, level, behind = (
                (lead[figure] > 0).sum(),
                (lead[figure] == 0).sum(),
                (lead[figure] < 0).sum(),
            )
            print(f"k2-bso against {rival}, by {figure}: ahead {ahead}, level {level}, behind {behind}")
    for (network, rows), seconds in ours["seconds"].items():
        if rows == 2000:
            print(f"k2-bso on {network}: {PAPER_SECONDS[network] / seconds:,.0f} times the paper's speed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", nargs="+", choices=PAPER_SECONDS, default=list(PAPER_SECONDS))
    parser.add_argument("--rows", nargs="+", type=int, default=[250, 500, 1000, 2000])
    parser.add_argument("--methods", nargs="+", choices=COLOURS, default=list(COLOURS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--score", default="k2")
    parser.add_argument("--sparsity", type=float, default=0.0, help="the paper penalties nothing for an edge")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--output", type=Path, default=Path("target/k2-paper"), help="a folder")
    args = parser.parse_args()

    args.output.mkdir(parents=True, exist_ok=True)
    # The first call imports the library, which is no part of a search.
    dagstorm.discover(dagstorm.simulate("asia", 250)[0], score=args.score)
    cases = itertools.product(args.networks, sorted(args.rows), args.seeds, args.methods)
    runs = pd.DataFrame([measure(*case, args) for case in cases])
    runs.to_csv(args.output / "runs.csv", index=False)
    means = runs.drop(columns="seed").groupby(["network", "rows", "method"], sort=False).mean()
    summarise(means)
    draw(means).savefig(args.output / "figure2.png", dpi=120)


if __name__ == "__main__":
    main()
