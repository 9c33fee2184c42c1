"""One variable given all the others. Only its own mechanism and those of its children matter."""

from collections.abc import Iterator, Sequence

import numpy as np

from dagstorm.model.mechanisms import Fitted, Mechanism, as_dataset
from dagstorm.native import Floats

# Five deviations hold all but a millionth of the noise, and a step errs by at most a fortieth of one.
_NOISES = np.linspace(-5, 5, 201)


def predict(mechanisms: Sequence[Mechanism], cells: Floats, variable: int, is_label: bool) -> Floats:
    """The likeliest code of a label, or the mean of a number. NaN in rows that lack a parent.

    A child whose family has another gap in a row is passed over there.
    """
    own = mechanisms[variable]
    rows = np.flatnonzero(~np.isnan(cells[:, own.parents]).any(axis=1))
    children = []
    for child, mechanism in enumerate(mechanisms):
        if variable in mechanism.parents:
            family, place = (
                cells[:, [*mechanism.parents, child]][rows],
                mechanism.parents.index(variable),
            )
            family[:, place] = 0
            is_whole = ~np.isnan(family).any(axis=1)
            children.append((mechanism, np.asfortranarray(family[is_whole]), place, is_whole))

    # Weights are kept relative to the heaviest so far, so that no row needs more memory than its sums.
    heaviest = np.full(len(rows), -np.finfo(float).max)
    total, weighted, likeliest = np.zeros(len(rows)), np.zeros(len(rows)), np.full(len(rows), np.nan)
    for values, logs in _candidates(own, cells[:, [*own.parents, variable]][rows]):
        for mechanism, family, place, is_whole in children:
            family[:, place] = values[is_whole]
            logs[is_whole] += mechanism.log_density(family)
        likeliest = np.where(logs > heaviest, values, likeliest)
        top = np.maximum(heaviest, logs)
        shrink, weights = np.exp(heaviest - top), np.exp(logs - top)
        heaviest, total, weighted = top, total * shrink + weights, weighted * shrink + weights * values
    predicted = np.full(len(cells), np.nan)
    predicted[rows] = likeliest if is_label else weighted / np.where(total > 0, total, np.nan)
    return predicted


def _candidates(own: Mechanism, family: Floats) -> Iterator[tuple[Floats, Floats]]:
    """A value for each row, with the logarithm of its weight given the parents."""
    if isinstance(own, Fitted) and own.values is None:
        dataset = as_dataset(family)
        for noise in _NOISES:
            yield (
                own.within_range(own.native.at_noise(dataset, noise)),
                np.full(len(family), -noise * noise / 2),
            )
        return
    with np.errstate(divide="ignore"):
        logs = np.log(own.probabilities(family))
    for value, column in zip(own.values or (), logs.T, strict=True):
        yield np.full(len(family), value), column
