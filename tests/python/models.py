"""Tables drawn from random DAGs in plain numpy, independently of the package's own simulation."""

import numpy as np
import pandas as pd

KINDS = ("gaussian", "heavy", "curved", "categorical", "mixed")


def random_arrows(rng, columns, degree=3):
    """Every arrow runs from a lower number to a higher one."""
    return np.argwhere(np.triu(rng.random((columns, columns)) < degree / (columns - 1), 1))


def draw(kind, columns, rows, seed, weakest=0.5):
    """A table with columns v0, v1, ... and its arrows as pairs of those names."""
    rng = np.random.default_rng(seed)
    arrows = random_arrows(rng, columns)
    is_category = rng.random(columns) < {"categorical": 1, "mixed": 0.4}.get(kind, 0)
    values = np.zeros((rows, columns))

    def signal(parents):
        total = np.zeros(rows)
        for parent in parents:
            cause = values[:, parent]
            if is_category[parent]:
                cause = rng.normal(size=4)[cause.astype(int)]
            cause = (cause - cause.mean()) / (cause.std() or 1)
            if kind == "curved":
                cause = 2 * rng.choice([np.sin, np.tanh, np.abs, np.square])(1.5 * cause)
            total += rng.choice([-1, 1]) * rng.uniform(weakest, 1.5) * cause
        return total

    for child in range(columns):
        parents = arrows[arrows[:, 1] == child, 0]
        if is_category[child]:
            odds = np.column_stack([rng.normal() + signal(parents) for _ in range(rng.integers(2, 5))])
            values[:, child] = (odds + rng.gumbel(size=odds.shape)).argmax(axis=1)
        else:
            noise = rng.standard_t(3, rows) if kind == "heavy" else rng.normal(size=rows)
            values[:, child] = signal(parents) + noise
    table = {
        f"v{place}": pd.Categorical(column.astype(int)) if is_category[place] else column
        for place, column in enumerate(values.T)
    }
    return pd.DataFrame(table), [(f"v{parent}", f"v{child}") for parent, child in arrows]
