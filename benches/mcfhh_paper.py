"""The experiments of Dang et al. (2024): Tables 3 to 7 and Figure 2, as published and in our default form.

Prints each table, and writes it as CSV beside runs.csv and figure2.png. Figure 2 needs matplotlib, and
Table 7's PC-stable and LiNGAM need andrey-core. Its PCS and NOTEARS are left out.
"""

import argparse
import functools
import itertools
import math
import multiprocessing
import time
from pathlib import Path

import pandas as pd

import dagstorm

NETWORKS = ("alarm", "hepar2", "win95pts", "munin1", "andes", "pigs")
PAPER_SECONDS = {
    "sem1": (2.76, 29.15, 20.98, 162.08, 665.63, 2857.40),
    "sem2": (3.14, 21.80, 15.74, 181.53, 565.78, 3191.61),
    "sem3": (2.25, 24.26, 20.29, 179.51, 682.86, 2991.88),
}
"""RET + SET at 1,000 rows, from the paper's Tables 3 to 5."""
METHODS = {
    "BNC-PSO": dagstorm.MCFHH.bnc_pso(),
    "MCFHH1 published": dagstorm.MCFHH.as_published(switching=False),
    "MCFHH1 default": dagstorm.MCFHH(switching=False),
    "MCFHH published": dagstorm.MCFHH.as_published(),
    "MCFHH default": dagstorm.MCFHH(),
}
FORMS = ("published", "default")
PEERS = ("PC-stable", "LiNGAM")
TABLE_OF = {"sem1": "3", "sem2": "4", "sem3": "5"}

simulate = functools.lru_cache(1)(dagstorm.simulate)


def run_ours(method: str, model: str, network: str, rows: int, seed: int, threads: int) -> dict[str, object]:
    table, truth = simulate(network, rows, model=model, seed=seed)
    began, used = time.perf_counter(), time.process_time()
    result = dagstorm.discover(
        table,
        method=METHODS[method],
        score="least-squares",
        orient=False,
        seed=seed,
        threads=threads,
        progress=False,
    )
    seconds, used = time.perf_counter() - began, time.process_time() - used
    found = dagstorm.compare(result.dag, truth)
    true_score = dagstorm.score(table, truth, score="least-squares")
    before = result.phases["preparation"] + result.phases["screening"]
    return {
        "BIC": result.score,
        "SBS": true_score,
        "below": result.score < true_score - 1e-3,
        "AD": found.added,
        "DD": found.missing,
        "RD": found.reversed,
        "F1": found.f1,
        "RET": before,
        "SET": sum(result.phases.values()) - before,
        "seconds": seconds,
        "CPU": used,
        "trace": result.trace.assign(seconds=result.trace["seconds"] - before),
    }


def peer_graph(peer: str, table: pd.DataFrame, seed: int) -> dict[str, list[tuple[str, str]]]:
    import andrey

    found = andrey.pc(table) if peer == "PC-stable" else andrey.ica_lingam(table, random_state=seed)
    edges: dict[str, list[tuple[str, str]]] = {"directed": [], "undirected": []}
    for a, b, kind in found.structure.oriented_edges():
        ends = tuple(end if isinstance(end, str) else table.columns[end] for end in (a, b))
        edges["directed" if kind == "directed" else "undirected"].append(ends)
    return edges


def run_peer(peer: str, model: str, network: str, rows: int, seed: int, limit: float) -> dict[str, object]:
    """An undirected edge counts as wrong, since the truth is a DAG. A run over the limit has no F1."""
    table, truth = simulate(network, rows, model=model, seed=seed)
    with multiprocessing.Pool(1) as pool:
        try:
            edges = pool.apply_async(peer_graph, (peer, table, seed)).get(limit)
        except multiprocessing.TimeoutError:
            return {"F1": math.nan}
    right = set(edges["directed"]) & set(truth.directed)
    return {"F1": 2 * len(right) / (sum(map(len, edges.values())) + len(truth.directed))}


def forms(name: str, args: argparse.Namespace) -> list[str]:
    return [f"{name} {form}" for form in args.forms]


def compared(args: argparse.Namespace) -> list[str]:
    return ["BNC-PSO", *forms("MCFHH1", args), *forms("MCFHH", args)]


def plan(args: argparse.Namespace, model: str, rows: int) -> list[str]:
    """The methods that the chosen tables need at this model and sample size."""
    needs = {
        TABLE_OF[model]: forms("MCFHH", args),
        "6": forms("MCFHH1", args) if rows == max(args.rows) else [],
        "7": [*args.peers, *compared(args)] if rows == min(args.rows) else [],
        "figure": compared(args) if rows == min(args.rows) and model == args.models[0] else [],
    }
    return list(dict.fromkeys(method for part in args.parts for method in needs.get(part, [])))


def summarise(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Means over the runs. `below` counts those that scored under the true graph."""
    groups = runs.groupby(keys, sort=False)
    summary = groups[["BIC", "SBS", "AD", "DD", "RD", "F1", "RET", "SET", "CPU", "seconds"]].mean()
    summary.insert(2, "below", groups["below"].sum())
    summary.insert(7, "F1 sd", groups["F1"].std())
    return summary.assign(slowest=groups["seconds"].max())


def tabulate(runs: pd.DataFrame, args: argparse.Namespace) -> dict[str, pd.DataFrame]:
    tables = {}
    for model in (model for model in args.models if TABLE_OF[model] in args.parts):
        whole = runs[runs["method"].isin(forms("MCFHH", args)) & (runs["model"] == model)]
        table = summarise(whole, ["network", "rows", "method"])
        paper = dict(zip(((network, 1000) for network in NETWORKS), PAPER_SECONDS[model], strict=True))
        table["paper"] = [paper.get(key[:2], math.nan) for key in table.index]
        tables[TABLE_OF[model]] = table.assign(times=table["paper"] / table["seconds"])
    if "6" in args.parts:
        largest = runs[runs["method"].isin(forms("MCFHH1", args)) & (runs["rows"] == max(args.rows))]
        tables["6"] = summarise(largest, ["network", "model", "method"])
    if "7" in args.parts:
        smallest = runs[runs["rows"] == min(args.rows)]
        means = smallest.groupby(["model", "network", "method"], sort=False)["F1"].mean()
        tables["7"] = means.unstack(sort=False)[[*args.peers, *compared(args)]]
    return tables


def draw(runs: pd.DataFrame, args: argparse.Namespace, path: Path) -> None:
    """The first run of each method, dotted once it has stopped."""
    from matplotlib.figure import Figure

    first = runs[
        (runs["model"] == args.models[0]) & (runs["rows"] == min(args.rows)) & (runs["seed"] == args.seed)
    ]
    across = min(3, len(args.networks))
    down = math.ceil(len(args.networks) / across)
    figure = Figure(figsize=(4.5 * across, 3.4 * down), layout="constrained")
    for number, network in enumerate(args.networks, 1):
        axes = figure.add_subplot(down, across, number, title=network, xlabel="seconds of search")
        ours = first[(first["network"] == network) & first["method"].isin(METHODS)]
        for run in ours.itertuples():
            shortfall = [*(run.SBS - run.trace["score"]), run.SBS - run.BIC]
            (line,) = axes.step([*run.trace["seconds"], run.SET], shortfall, where="post", label=run.method)
            axes.plot([run.SET, ours["SET"].max()], [shortfall[-1]] * 2, ":", color=line.get_color())
        axes.set(yscale="symlog", ylabel="score below the true graph's")
        lowest, highest = axes.get_ylim()
        axes.set_ylim(max(highest, 10), min(lowest, -1))
    figure.axes[0].legend()
    figure.savefig(path, dpi=120)


def main() -> None:
    parts = ["3", "4", "5", "6", "7", "figure"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--parts", nargs="+", choices=parts, default=parts, help="tables by number, or figure"
    )
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=FORMS)
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=NETWORKS)
    parser.add_argument("--models", nargs="+", choices=TABLE_OF, default=list(TABLE_OF))
    parser.add_argument(
        "--rows",
        nargs="+",
        type=int,
        default=[1000, 3000, 5000, 10000],
        help="Table 6 takes the most, 7 the fewest",
    )
    parser.add_argument("--runs", type=int, default=10, help="each has a table and a seed of its own")
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--peer-runs", type=int, default=1, help="the peers are slow")
    parser.add_argument("--peer-limit", type=float, default=60, help="seconds")
    parser.add_argument("--out", type=Path, default=Path("target/mcfhh-paper"))
    args = parser.parse_args()

    # The first call pays for the imports.
    run_ours("MCFHH default", "sem1", "asia", 100, 0, args.threads)
    records = []
    for model, network, rows, run in itertools.product(
        args.models, args.networks, args.rows, range(args.runs)
    ):
        case = {"model": model, "network": network, "rows": rows, "seed": args.seed + run}
        for method in plan(args, model, rows):
            if method in METHODS:
                records.append({"method": method, **case, **run_ours(method, **case, threads=args.threads)})
            elif run < args.peer_runs:
                records.append({"method": method, **case, **run_peer(method, **case, limit=args.peer_limit)})
    if not records:
        parser.error("none of these parts uses these models")
    runs = pd.DataFrame(records)
    args.out.mkdir(parents=True, exist_ok=True)
    runs.drop(columns="trace").to_csv(args.out / "runs.csv", index=False)
    for number, table in tabulate(runs, args).items():
        print(f"\nTable {number}\n{table.round(4).to_string(na_rep='-')}")
        table.to_csv(args.out / f"table{number}.csv")
    if "figure" in args.parts:
        draw(runs, args, args.out / "figure2.png")


if __name__ == "__main__":
    main()
