"""Columns of the shapes that real tables have, each a monotone or coded image of a normal column."""

import numpy as np
import pandas as pd
from scipy.special import expit

SHAPES = {
    "normal": lambda z: 50 + 10 * z,
    "flag": lambda z: z > 0.3,
    "rare flag": lambda z: (z > 1.6) * 1,
    "rating": lambda z: np.clip(np.round(3 + 1.1 * z), 1, 5),
    "ordered": lambda z: pd.cut(z, [-np.inf, -0.8, 0, 0.8, np.inf], labels=["bad", "fair", "good", "best"]),
    "count": lambda z: np.floor(np.exp(z)),
    "percentage": lambda z: 100 * expit(2 * z),
    "skewed": lambda z: np.exp(1.3 * z),
    "heavy": lambda z: np.sinh(2 * z),
    "mostly zero": lambda z: np.where(z > 1, np.exp(2 * z), 0),
    "ceiling": lambda z: np.minimum(z, 0.4),
    "codes": lambda z: np.array([3, 0, 4, 1, 2])[np.digitize(z, [-1, -0.3, 0.3, 1])],
    "words": lambda z: np.array(["red", "green", "blue"])[np.digitize(z, [-0.5, 0.5])],
}


def unrelated(rng, rows, shapes, prefix="u"):
    return pd.DataFrame(
        {f"{prefix}{place}": SHAPES[shape](rng.normal(size=rows)) for place, shape in enumerate(shapes)}
    )
