"""Refits the weights of orientation, and prints their figures on tables that were left out.

    python benches/real/fit.py [--seed 0] [--write]

Tables are split into folds by name. Each simulator is also left out whole, in turn.
"""

import argparse
import json
from dataclasses import asdict
from typing import NamedTuple

import labelled
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.optimize import minimize
from scipy.special import expit, softmax
from worlds import SIMULATORS

from dagstorm import pipeline
from dagstorm.graph.pattern import Reason
from dagstorm.knowledge import resolve_knowledge
from dagstorm.native import core
from dagstorm.options import Options
from dagstorm.orientation import Evidence, cues, decide, gather, model, step
from dagstorm.progress import Progress

FOLDS = 5
REAL_WEIGHT = 4.0
"""Of an edge of a real table, against a simulated one."""
REGIME_WEIGHT = 0.15
"""Of the loss for mistaking a table's regime. It only keeps each regime to its meaning."""
RIDGE = 2.0


class Case(NamedTuple):
    source: str
    regime: str
    evidence: Evidence
    causes: np.ndarray
    """Whether one variable causes another, directly or not. Of a real table, whether it comes before."""
    direct: np.ndarray | None
    true_edges: int


def examine(source, regime, frame, causes, direct):
    options = Options(orient=False, threads=1)
    budget = options.budget()
    table = pipeline.load(frame, options, budget)
    if table.variables < 2:
        return None
    scoring, constraints = pipeline.prepare_score(table, options, budget), resolve_knowledge(None, table)
    found = pipeline.learn(table, scoring, constraints, options, budget, Progress(False, None))
    arrows = table.schema.to_variables(found.pattern.arrows)[0]
    if not len(arrows):
        return None
    among = np.ix_(table.schema.columns, table.schema.columns)
    evidence = gather(arrows, table, scoring, constraints.native, budget)
    if direct is None:
        return Case(source, regime, evidence, causes[among], None, 0)
    return Case(source, regime, evidence, causes[among], direct[among], (direct | direct.T).sum() // 2)


def real_case(entry):
    return examine("real", "study", *labelled.load(entry), None)


def simulated_case(simulator, seed):
    table, arrows = simulator(np.random.default_rng(seed))
    causes = arrows.copy()
    for node in range(len(causes)):
        causes |= np.outer(causes[:, node], causes[node])
    return examine(simulator.__name__, SIMULATORS[simulator][0], table, causes, arrows)


def collect(seed):
    jobs = [delayed(real_case)(entry) for entry in labelled.entries()]
    for number, (simulator, (_, count)) in enumerate(SIMULATORS.items()):
        jobs += [delayed(simulated_case)(simulator, [seed, number, table]) for table in range(count)]
    return [case for case in Parallel(n_jobs=-1)(jobs) if case]


def no_knowledge(case):
    return core.Knowledge(len(case.causes))


def edge_table(case, number):
    """A row for each edge, with its terms and the truth."""
    evidence, (parents, children) = case.evidence, case.evidence.arrows.T
    proofs = cues.proofs(evidence, no_knowledge(case)).terms
    truth = {
        "forward": case.causes[parents, children],
        "backward": case.causes[children, parents],
        "direct": np.nan if case.direct is None else (case.direct | case.direct.T)[parents, children] * 1.0,
        "case": number,
        "regime": model.REGIMES.index(case.regime),
        # A large table counts for more than a small one, but not in proportion.
        "weight": (REAL_WEIGHT if case.direct is None else 1) / np.sqrt(max(len(parents), 10) / 10),
    }
    groups = {
        "truth": truth,
        "context": cues.context(evidence),
        "proofs": proofs,
        "patterns": cues.patterns(evidence, np.arange(len(parents))),
        "existence": step.relation_terms(evidence, np.zeros(len(parents))),
    }
    return pd.DataFrame(
        {(group, name): values for group, terms in groups.items() for name, values in terms.items()}
    )


def optimise(loss, shapes, bounds=None):
    """`loss` takes arrays of these shapes, and gives its value and their gradients."""
    cuts = np.cumsum([np.prod(shape) for shape in shapes])

    def unpack(flat):
        return [part.reshape(shape) for part, shape in zip(np.split(flat, cuts[:-1]), shapes, strict=True)]

    def penalised(flat):
        value, *gradients = loss(*unpack(flat))
        return value + RIDGE / 2 * flat @ flat, np.concatenate(
            [part.ravel() for part in gradients]
        ) + RIDGE * flat

    return unpack(
        minimize(
            penalised,
            np.zeros(cuts[-1]),
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"maxiter": 400},
        ).x
    )


def mixture_loss(regimes, terms, weights, truth, weight):
    """The log loss of a mixture of logistic models, and its gradients by the gate and by `weights`."""
    sign = 2.0 * truth[:, None] - 1
    chances = expit(sign * (terms @ weights))
    total = (regimes * chances).sum(axis=1, keepdims=True) + 1e-12
    posterior = regimes * chances / total
    by_weights = -terms.T @ (weight[:, None] * posterior * (1 - chances) * sign)
    return -weight @ np.log(total[:, 0]), weight[:, None] * (regimes - posterior), by_weights


def fit(edges):
    truth, count = edges["truth"], len(model.REGIMES)
    directing = pd.concat([edges["proofs"], edges["patterns"]], axis=1)
    context, terms, weight = edges["context"].to_numpy(), directing.to_numpy(), truth["weight"].to_numpy()
    is_judged, own = (truth["forward"] != truth["backward"]).to_numpy(), np.eye(count)[truth["regime"]]

    def loss(gate, direction):
        regimes = softmax(context @ gate, axis=1)
        value, by_scores, by_direction = mixture_loss(
            regimes, terms, direction, truth["forward"].to_numpy(), weight * is_judged
        )
        value -= REGIME_WEIGHT * weight @ np.log((regimes * own).sum(axis=1) + 1e-12)
        return (
            value,
            context.T @ (by_scores + REGIME_WEIGHT * weight[:, None] * (regimes - own)),
            by_direction,
        )

    # A proof never counts against itself, and in the textbook's regime a pattern does not count at all.
    bounds = [(None, None)] * (context.shape[1] * count) + [(0, None)] * (edges["proofs"].shape[1] * count)
    bounds += [(0, 0), *[(None, None)] * (count - 1)] * edges["patterns"].shape[1]
    gate, direction = optimise(loss, [(context.shape[1], count), (terms.shape[1], count)], bounds)

    regimes = softmax(context @ gate, axis=1)
    forward = (regimes * expit(terms @ direction)).sum(axis=1).clip(1e-6, 1 - 1e-6)
    existence = edges["existence"].assign(
        **{"clear direction": np.minimum(np.abs(np.log(forward / (1 - forward))), 4) / 2}
    )

    def relation(is_true, is_known):
        def loss(weights):
            return mixture_loss(
                regimes, existence.to_numpy(), weights, is_true.to_numpy(), weight * is_known
            )[::2]

        return optimise(loss, [(existence.shape[1], count)])[0]

    # Of a real table, only the edges between tiers are labelled, and they are taken as causal.
    is_simulated = truth["direct"].notna().to_numpy()
    causal = relation(truth["forward"] | truth["backward"], is_simulated | is_judged)
    direct = relation(truth["direct"] == 1, is_simulated)
    named = zip(
        (edges["context"], directing, existence, existence), (gate, direction, causal, direct), strict=True
    )
    return model.Weights(
        *(dict(zip(frame, values.round(3).tolist(), strict=True)) for frame, values in named)
    )


def outcomes(cases, numbers, weights):
    """A row for each edge of these cases, as the default call would list it."""
    frames = []
    for number in numbers:
        case = cases[number]
        pattern, chances = decide(
            case.evidence, no_knowledge(case), Options().certainty, Reason.INTERVENTION, weights
        )
        parents, children = pattern.arrows.T
        frame = pd.DataFrame(chances, columns=["forward", "backward", "direct"])
        frames.append(
            frame.assign(
                source=case.source,
                case=number,
                drawn=pattern.is_directed,
                right=case.causes[parents, children],
                reverse=case.causes[children, parents],
                is_direct=np.nan
                if case.direct is None
                else (case.direct | case.direct.T)[parents, children] * 1.0,
            )
        )
    return pd.concat(frames, ignore_index=True)


def calibration_gap(stated, observed):
    """The mean distance between the two, over ten bands of the stated probability."""
    bands = pd.DataFrame({"stated": stated, "gap": stated - observed}).groupby(np.minimum(stated // 0.1, 9))[
        "gap"
    ]
    return bands.sum().abs().sum() / len(stated)


def figures(edges):
    if edges["source"].iloc[0] == "real":
        edges = edges[edges["right"] != edges["reverse"]]
    stated, observed = (
        np.r_[edges[one], edges[other]] for one, other in (("forward", "backward"), ("right", "reverse"))
    )
    judged = edges[edges["right"] != edges["reverse"]]
    return pd.Series(
        {
            "edges": len(edges),
            "directed": edges["drawn"].mean(),
            "right": edges.loc[edges["drawn"], "right"].mean(),
            "forced": judged["right"].mean(),
            "gap": calibration_gap(stated, observed),
            "gap, edge": calibration_gap(edges["direct"].to_numpy(), edges["is_direct"].to_numpy())
            if edges["is_direct"].notna().all()
            else np.nan,
        }
    )


def report(title, edges):
    table = pd.DataFrame({source: figures(part) for source, part in edges.groupby("source", sort=False)}).T
    print(f"\n{title}\n{table.astype({'edges': int}).round(3).to_string()}")


def left_out(cases, edges, groups):
    """The outcomes of each group of cases, by weights that were fitted without it."""
    numbers = edges["truth", "case"]
    return pd.concat(outcomes(cases, group, fit(edges[~numbers.isin(group)])) for group in groups)


def write(weights):
    groups = (
        f' "{group}": {{\n'
        + ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in terms.items())
        + "\n }"
        for group, terms in asdict(weights).items()
    )
    model.WEIGHTS.write_text("{\n" + ",\n".join(groups) + "\n}\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--write", action="store_true", help="replace the weights of the imported package")
    arguments = parser.parse_args()
    cases = collect(arguments.seed)
    edges = pd.concat([edge_table(case, number) for number, case in enumerate(cases)], ignore_index=True)
    report(
        "Tables left out", left_out(cases, edges, [range(fold, len(cases), FOLDS) for fold in range(FOLDS)])
    )
    by_simulator = [
        [number for number, case in enumerate(cases) if case.source == own.__name__] for own in SIMULATORS
    ]
    report("Simulators left out", left_out(cases, edges, by_simulator))
    if arguments.write:
        write(fit(edges))


if __name__ == "__main__":
    main()
