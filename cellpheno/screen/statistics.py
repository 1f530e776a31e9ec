"""The tests and intervals of a screen."""

from functools import cache
from math import ceil, comb, erfc, sqrt

import numpy as np

from cellpheno.arrays import Array

Strata = tuple[tuple[int, int], ...]  # in each batch, how many embryos and how many controls
MOST_EXACT_PAIRS = 4000  # beyond this the normal approximation is close, and errs on the safe side
Z_95 = 1.959964


@cache
def rank_p(wins: float, strata: Strata) -> float:
    """Two-sided p of the Mann-Whitney U, summed over batches.

    `wins` counts the pairs of an embryo and a control of its batch in which the embryo's value is
    the higher; a tie counts half. Ties make the test conservative.
    """
    pairs = sum(n * m for n, m in strata)
    fewer = ceil(min(wins, pairs - wins))
    if pairs <= MOST_EXACT_PAIRS:
        return min(2 * float(_cumulative(strata)[fewer]), 1.0)
    variance = sum(n * m * (n + m + 1) / 12 for n, m in strata)
    return min(erfc((pairs / 2 - fewer - 0.5) / sqrt(2 * variance)), 1.0)


@cache
def _cumulative(strata: Strata) -> Array:
    chances = np.ones(1)
    for n, m in strata:
        chances = np.convolve(chances, _u_chances(min(n, m), max(n, m)))
    return chances.cumsum()


@cache
def _u_chances(n: int, m: int) -> Array:
    """U's distribution: the coefficients of Π (1 − q^(m+i)) / (1 − q^i), in exact integers."""
    ways = np.zeros(n * m + 1, object)
    ways[0] = 1
    for i in range(1, n + 1):
        ways[m + i :] = ways[m + i :] - ways[: max(len(ways) - m - i, 0)]
        for start in range(i):
            ways[start::i] = ways[start::i].cumsum()
    return np.array(ways / ways.sum(), float)


def excess_p(affected: int, strata: tuple[tuple[int, int, int], ...]) -> float:
    """One-sided Fisher's exact test over batches, each given as embryos, controls, all affected."""
    chances = np.ones(1)
    for n, m, total in strata:
        chances = np.convolve(chances, _hypergeometric(n, m, total))
    return min(float(chances[affected:].sum()), 1.0)


@cache
def _hypergeometric(n: int, m: int, total: int) -> Array:
    ways = [comb(total, k) * comb(n + m - total, n - k) for k in range(n + 1)]
    return np.array([each / comb(n + m, n) for each in ways])


def adjusted(p_values: Array) -> Array:
    """Benjamini-Hochberg q values. NaN is no test."""
    q_values, order = np.full(len(p_values), np.nan), np.argsort(p_values)
    order = order[: np.isfinite(p_values).sum()]
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    q_values[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q_values


def wilson(count: int, n: int) -> tuple[float, float]:
    """The 95% score interval of a proportion."""
    if not n:
        return np.nan, np.nan
    middle = (count + Z_95**2 / 2) / (n + Z_95**2)
    half = Z_95 * sqrt(count * (n - count) / n + Z_95**2 / 4) / (n + Z_95**2)
    return max(middle - half, 0), min(middle + half, 1)
