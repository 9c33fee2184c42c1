"""How often resamples found each edge and each direction, and the graph that they agree on."""

from dataclasses import dataclass

import numpy as np

from dagstorm.graph.pattern import Pattern
from dagstorm.native import Floats, Indices, core


@dataclass(frozen=True)
class Tally:
    resamples: int
    pairs: Indices
    """The best graph's edges in their order, then all others seen, each pointing its commoner way."""
    counts: Indices
    """For each pair, the resamples that had it forward, backward and open."""

    @classmethod
    def of(cls, best: Pattern, patterns: list[Pattern]) -> "Tally":
        arrows = np.vstack([best.arrows, *(pattern.arrows for pattern in patterns)])
        is_open = ~np.concatenate([pattern.is_directed for pattern in (best, *patterns)])
        keys = arrows.min(axis=1) << 32 | arrows.max(axis=1)
        _, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        way = np.where(is_open, 2, arrows[:, 0] != arrows[first[pair], 0])
        counts = np.zeros((len(first), 3), np.int64)
        edges = len(best.arrows)
        np.add.at(counts, (pair[edges:], way[edges:]), 1)

        pairs, counts = arrows[np.sort(first)], counts[np.argsort(first)]
        turned = (counts[:, 1] > counts[:, 0]) & (np.arange(len(pairs)) >= edges)
        pairs[turned], counts[turned] = pairs[turned, ::-1], counts[turned][:, [1, 0, 2]]
        return cls(len(patterns), pairs, counts)

    @property
    def shares(self) -> Floats:
        """For each pair, the share of resamples that had it at all, forward and backward. NaN without any."""
        counts = np.column_stack([self.counts.sum(axis=1), self.counts[:, :2]])
        return counts / (self.resamples or np.nan)

    def consensus(self, threshold: float, max_parents: int | None) -> tuple[Indices, Indices]:
        """The arrows and the open edges among the pairs that at least this share of resamples joined.

        An edge is directed if most of the resamples that have it agree. Majorities can add up to a cycle, or
        to too many parents, though no resample does: then the arrow with the fewest votes is left out.
        """
        seen = self.counts.sum(axis=1)
        votes = self.counts[:, :2].max(axis=1)
        kept = self.shares[:, 0] >= threshold
        directed = kept & (2 * votes > seen)
        arrows = np.where(self.counts[:, :1] >= self.counts[:, 1:2], self.pairs, self.pairs[:, ::-1])[
            directed
        ]
        arrows = arrows[np.argsort(-votes[directed], kind="stable")]
        fits = core.acyclic_subset(int(self.pairs.max(initial=0)) + 1, arrows, max_parents)
        return arrows[fits], self.pairs[kept & ~directed]
