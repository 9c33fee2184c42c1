"""What each part of MCFHH earns: the search with one part left out or added, on easy and hard problems.

Every variant meets the same tables with the same seeds. A run's gap is how far its score is below the best
that any variant found on that table. A turn is one heuristic's call on one individual, and `scouts`
is the scout bee's share of all heuristics' gain.
"""

import argparse
import itertools
import math
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import dagstorm
from dagstorm import MCFHH


class Problem(NamedTuple):
    score: str
    simulation: dict[str, Any]


PROBLEMS = {
    "hepar2": Problem("least-squares", {"graph": "hepar2", "rows": 1000, "model": "sem1"}),
    "deep": Problem("least-squares", {"nodes": 40, "degree": 6, "rows": 1000, "model": "sem1"}),
    "dense": Problem("bic", {"nodes": 25, "degree": 8, "rows": 1000}),
    "few rows": Problem("bic", {"nodes": 40, "degree": 4, "rows": 100}),
    "andes": Problem("least-squares", {"graph": "andes", "rows": 1000, "model": "sem1"}),
}
FORMS = {"published": MCFHH.as_published(), "default": MCFHH()}
TIE = 1e-3


def variants(form: MCFHH, truth: dagstorm.Graph) -> dict[str, MCFHH]:
    """The form itself, without each of the paper's parts, with each enhancement toggled, and with advice."""
    alone = replace(form, population=1, subgroups=1)
    wait, most = 2 * len(truth.nodes) * form.population, form.max_iterations * form.population
    found = {
        "whole": form,
        "one individual": alone,
        "one individual, as many turns": replace(alone, max_stall=wait, max_iterations=most),
        "one scout": replace(alone, heuristics=["scout-bee"]),
        "uniform choice": replace(form, choice_function=False),
        "no migration": replace(form, migration=False),
        "no switch": replace(form, switching=False),
    }
    for name in MCFHH.ENHANCEMENTS:
        sign = "without" if name in form.enhancements else "with"
        found[f"{sign} {name}"] = replace(form, enhancements=set(form.enhancements) ^ {name})
    half = truth.directed[::2]
    found["told half of the arrows"] = replace(form, expert_arrows=half)
    found["told them backwards"] = replace(form, expert_arrows=[(b, a) for a, b in half])
    return found


def measure(method: MCFHH, sample: Any, score: str, seed: int) -> dict[str, float]:
    table, truth = sample
    began = time.process_time()
    result = dagstorm.discover(
        table, method=method, score=score, orient=False, seed=seed, threads=1, progress=False
    )
    used, found = time.process_time() - began, dagstorm.compare(result.dag, truth)
    gains = result.heuristics.set_index("heuristic")["gain"]
    return {
        "CPU": used,
        "score": result.score,
        # Only least squares can tell the graphs of one equivalence class apart.
        "errors": found.shd if score == "least-squares" else found.class_shd,
        "scouts": gains["scout-bee"] / gains.sum() if gains.any() else math.nan,
        "turns": result.heuristics["calls"].sum() * method.population / method.subgroups,
    }


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """`better` and `worse` count the tables on which a variant scored above and below its whole form."""
    table = ["problem", "seed"]
    whole = runs["score"].where(runs["variant"] == "whole").groupby([runs[key] for key in [*table, "form"]])
    change = runs["score"] - whole.transform("max")
    gap = runs.groupby(table)["score"].transform("max") - runs["score"]
    runs = runs.assign(gap=gap, better=change > TIE, worse=change < -TIE)
    return runs.groupby(["form", "variant", "problem"], sort=False).agg(
        gap=("gap", "mean"),
        median=("gap", "median"),
        better=("better", "sum"),
        worse=("worse", "sum"),
        errors=("errors", "mean"),
        scouts=("scouts", "mean"),
        turns=("turns", "mean"),
        CPU=("CPU", "mean"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--problems",
        nargs="+",
        choices=PROBLEMS,
        default=list(PROBLEMS)[:-1],
        help="andes is slow, and runs only if named",
    )
    parser.add_argument(
        "--only", nargs="+", metavar="WORD", help="the variants whose names hold one of these"
    )
    parser.add_argument("--runs", type=int, default=30, help="each has a table and a seed of its own")
    parser.add_argument("--seed", type=int, default=100, help="of the first run")
    parser.add_argument("--out", type=Path, default=Path("target/mcfhh-ablation"))
    args = parser.parse_args()

    # The first call pays for the imports.
    measure(MCFHH(), dagstorm.simulate(), "bic", 0)
    records = []
    for problem, seed in itertools.product(args.problems, range(args.seed, args.seed + args.runs)):
        score, simulation = PROBLEMS[problem]
        sample = dagstorm.simulate(**simulation, seed=seed)
        for name, form in FORMS.items():
            case = {"problem": problem, "seed": seed, "form": name}
            for variant, method in variants(form, sample.graph).items():
                if not args.only or variant == "whole" or any(word in variant for word in args.only):
                    records.append({**case, "variant": variant, **measure(method, sample, score, seed)})
    runs = pd.DataFrame(records)
    args.out.mkdir(parents=True, exist_ok=True)
    runs.to_csv(args.out / "runs.csv", index=False)
    summary = summarise(runs)
    for problem in args.problems:
        shown = summary.xs(problem, level="problem").round(3).round({"gap": 1, "median": 1, "turns": 0})
        print(f"\n{problem}\n{shown.to_string()}")


if __name__ == "__main__":
    main()
