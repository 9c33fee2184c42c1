"""Roots and outcomes as tiers and bans, which is all that the core knows."""

from itertools import chain, permutations, product

from dagstorm.native import core

NumberedTier = tuple[list[int], bool, bool]
"""Its nodes, `unlinked` and `next_only`."""
Bans = list[tuple[int, int]]


def with_roles(
    tiers: list[NumberedTier], roots: set[int], outcomes: set[int], nodes: int
) -> tuple[list[NumberedTier], Bans]:
    """Tiers and bans that forbid exactly what the given tiers and the roles do.

    The core holds one order of tiers, in which a node is free of all or of none. So either the roles or the
    given tiers are partly spelt out as bans, whichever takes fewer.
    """
    if not roots and not outcomes:
        return tiers, []
    everyone = set(range(nodes))
    tiered = {node for tier in tiers for node in tier[0]}
    first, last = _movable(tiers, roots, outcomes, tiered)
    free = everyone - tiered - first - last
    groups = [(free, first), (everyone, roots - first), (last, free), (outcomes - last, everyone - outcomes)]

    if len(tiered) ** 2 <= sum(len(causes) * len(effects) for causes, effects in groups):
        allows = core.Knowledge(nodes, tiers=tiers).allows
        middle = [(sorted(everyone - roots - outcomes), False, False)]
        bans = [pair for pair in permutations(tiered, 2) if not allows(*pair)]
        return _between(roots, middle, outcomes), bans
    moved = first | last
    middle = [([node for node in tier[0] if node not in moved], tier[1], tier[2]) for tier in tiers]
    pairs = chain.from_iterable(product(*group) for group in groups)
    return _between(first, middle, last), [pair for pair in pairs if pair[0] != pair[1]]


def _movable(
    tiers: list[NumberedTier], roots: set[int], outcomes: set[int], tiered: set[int]
) -> tuple[set[int], set[int]]:
    """The roots that can go before all tiers, and the outcomes that can go after, at no cost in meaning."""
    if not tiers:
        return roots, outcomes
    earliest, latest = (set() if any(tier[1:]) else set(tier[0]) for tier in (tiers[0], tiers[-1]))
    # Outcomes may cause each other, so they move together or not at all.
    can_follow = outcomes & tiered <= latest and not any(next_only for _, _, next_only in tiers)
    return roots - (tiered - earliest), outcomes if can_follow else set()


def _between(first: set[int], middle: list[NumberedTier], last: set[int]) -> list[NumberedTier]:
    return [(sorted(first), True, False), *middle, (sorted(last), False, False)]
