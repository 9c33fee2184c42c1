"""Vector instructions are chosen at run time, so older processors are emulated to run the other paths."""

import json
import platform
import shutil
import subprocess
import sys

import pytest

EMULATOR = shutil.which("qemu-x86_64")

# Long, short and wide families reach counting by popcount, by keys and by packed rows.
PROGRAM = """
import json
import numpy as np
from dagstorm.native import core

rng, budget, answers = np.random.default_rng(0), core.Budget(threads=1), []


def record(score, nodes):
    for size in range(6):
        child, *parents = rng.permutation(nodes)[: size + 1].tolist()
        answers.append(score.family(child, sorted(parents)))
    found = core.storm(score, core.Knowledge(nodes), 0.1, budget)
    answers.extend([found.score, len(found.arrows)])


def categories(rows, levels):
    codes = rng.integers(levels, size=(rows, len(levels)))
    for column in range(1, len(levels)):
        follows = rng.random(rows) < 0.6
        codes[follows, column] = codes[follows, column - 1] % levels[column]
    return np.asfortranarray(codes, np.int16)


for rows, levels in ((4500, [2, 3, 2, 4, 2, 3, 2]), (150, [2, 3, 9, 2, 20, 3, 5])):
    codes, targets = categories(rows, levels), rng.integers(-8, 2, rows).clip(-1)
    for criterion in ("bic", "bd-growing"):
        record(core.discrete_score(codes, levels, targets, criterion, 1.0, (1.0, 1.0), budget), len(levels))

# Few enough numbers for the exact search, since rounding can steer a longer one to another local optimum.
values, slots = np.sinh(rng.normal(size=(300, 6)).cumsum(axis=1)), list(range(6))
record(core.linear_score(core.ColumnStatistics(values, budget).moments(slots, budget), False, 1.0, 1.0), 6)
codes = categories(300, [2, 3, 2]).ravel("F")
table = core.Dataset(values, slots[:3], codes, [2, 3, 2], np.empty(0, bool), np.empty(0, np.int64), None)
moments = core.ColumnStatistics(values, budget).moments(slots[:3], budget)
record(core.local_score(table, moments, "auto", (1.0, 1.0), 1e9, budget)[0], 6)
print(json.dumps(answers))
"""


def answers(*emulator):
    run = subprocess.run([*emulator, sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@pytest.mark.skipif(
    EMULATOR is None or platform.machine() != "x86_64", reason="needs qemu-user on an x86-64 machine"
)
@pytest.mark.parametrize("processor", ["Haswell", "SandyBridge"], ids=["avx2", "before avx2"])
def test_every_processor_gives_the_same_scores(processor):
    assert answers(EMULATOR, "-cpu", processor) == pytest.approx(answers(), rel=1e-10)
