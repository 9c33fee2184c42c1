"""Small tables with known causes, for every test file."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def garden():
    """Linear, Gaussian: rain -> wet <- hose, wet -> growth, and rain -> mud, whose direction stays open."""
    rain, hose, *noise = np.random.default_rng(0).normal(size=(5, 1000))
    wet = rain + 2 * hose + noise[0]
    return pd.DataFrame(
        {"rain": rain, "hose": hose, "wet": wet, "growth": noise[1] - 0.5 * wet, "mud": 1.5 * rain + noise[2]}
    )
