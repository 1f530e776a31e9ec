"""A hidden Markov model for each known course of development (thesis, section 6.2.1).

A model is a chain of states, each with the signs that it shows and its mean length. A state is
`LINKS` hidden states in a row, which makes its length a bell rather than an exponential. A movie
may start and stop in any state, so a short one is not abnormal for that.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.viterbi import Viterbi
from cellpheno.measure.signs import STEP_S, Signs

LINKS = 6
WRONG_SIGN = 1.5  # −log odds, each step; low, since a mistake lasts for several steps
ABNORMAL = 2.5  # −log prior odds of any one abnormal course
MOST_UNEXPLAINED_S = 300.0
NONE = "none"


@dataclass(frozen=True)
class State:
    signs: Signs
    mean_s: float | None  # None is for ever


WILD_TYPE = {
    "meiosis": State(Signs("empty"), 1200),
    "pronuclei": State(Signs("apart", furrow=False, extra=False), 200),
    "pseudocleavage": State(Signs("apart", furrow=True, extra=False), 200),
    "approach": State(Signs("apart", extra=False), 50),
    "met": State(Signs("met", extra=False), 190),
    "mitosis": State(Signs("mitosis"), 360),
    "two": State(Signs("two", extra=False, sizes="usual"), 520),
    "one_ahead": State(Signs("one_ahead", extra=False, sizes="usual"), 130),
    "both": State(Signs("both", sizes="usual"), 260),
    "four": State(Signs("four"), None),
}


def _showing(chain: dict[str, State], **signs: str | bool) -> dict[str, State]:
    """The chain, with other values for these signs wherever it has one."""
    return {
        name: replace(state, signs=replace(state.signs, **given))  # type: ignore[arg-type]
        for name, state in chain.items()
        for given in [{k: v for k, v in signs.items() if getattr(state.signs, k) is not None}]
    }


def _only(*names: str) -> dict[str, State]:
    return {name: WILD_TYPE[name] for name in names}


def _lasting(name: str, mean_s: float | None) -> dict[str, State]:
    return {name: replace(WILD_TYPE[name], mean_s=mean_s)}


def _equal(axes: str, lead_s: float) -> dict[str, State]:
    """Only these scenarios look at the axes: in the wild type AB's often leaves the focal plane."""
    both = State(Signs("both", sizes="equal", axes=axes), WILD_TYPE["both"].mean_s)
    return _showing(WILD_TYPE | _lasting("one_ahead", lead_s), sizes="equal") | {"both": both}


_BEFORE = _only("meiosis", "pronuclei", "pseudocleavage", "approach")
_AFTER_FAILURE = {"undivided": State(Signs("undivided"), None)}
# A scenario may have several chains.
SCENARIOS: dict[str, list[dict[str, State]]] = {
    "wild_type": [WILD_TYPE],
    "par_2": [_equal("across", 25)],
    "par_3": [_equal("along", 25)],
    "equal_division": [_equal("usual", 90)],
    "misplaced_spindle": [_showing(WILD_TYPE, sizes="extreme")],
    "failed_cytokinesis": [_BEFORE | _only("met") | _lasting("mitosis", 450) | _AFTER_FAILURE],
    "no_meeting": [
        {n: s for n, s in (WILD_TYPE | _lasting("approach", 240)).items() if n != "met"},
        _BEFORE | _lasting("approach", None),
    ],
    "p1_delay": [WILD_TYPE | _lasting("one_ahead", 600), WILD_TYPE | _lasting("both", 800)],
    "extra_pronuclei": [WILD_TYPE | _showing(_BEFORE | _only("met"), extra=True)],
    "karyomeres": [WILD_TYPE | _showing(_only("two", "one_ahead"), extra=True)],
    "no_pseudocleavage": [_showing(WILD_TYPE, furrow=False)],
    "one_cell_arrest": [_lasting("meiosis", None), _BEFORE | _lasting("met", None)],
}


def find_scenario(signs: list[Signs]) -> str:
    """The likeliest scenario, or `NONE` if even that leaves much unexplained."""
    fits = [
        (name, *_model(tuple(chain.values()), signs))
        for name, chains in SCENARIOS.items()
        for chain in chains
    ]
    name, moves, wrong = min(
        fits, key=lambda fit: _surprise(*fit[1:]) + ABNORMAL * (fit[0] != "wild_type")
    )
    if _wrong_steps(moves, wrong) * STEP_S > max(MOST_UNEXPLAINED_S, len(signs) * STEP_S / 5):
        return NONE
    # Until the second divisions show their axes, these two are equally likely.
    if name in ("par_2", "par_3") and not any(each.axes for each in signs):
        return "equal_division"
    return name


def _model(chain: tuple[State, ...], signs: list[Signs]) -> tuple[Array, Array]:
    """The chance of each move, and for each step and link how many signs are wrong."""
    kinds = {seen: np.repeat([_wrong(s.signs, seen) for s in chain], LINKS) for seen in set(signs)}
    return _moves(tuple(state.mean_s for state in chain)), np.array([kinds[s] for s in signs])


def _surprise(moves: Array, wrong: Array) -> float:
    """−log likelihood, by the forward algorithm."""
    belief, cost = np.ones(len(moves)), 0.0
    for chance in np.exp(-WRONG_SIGN * wrong):
        belief = (belief @ moves) * chance
        cost -= np.log(total := belief.sum())
        belief /= total
    return cost


def _wrong_steps(moves: Array, wrong: Array) -> int:
    """How many steps the best path gets wrong."""
    paths, prices = Viterbi(np.zeros(len(moves))), -np.log(np.maximum(moves, 1e-30))
    for step in wrong:
        paths.step(prices, WRONG_SIGN * step)
    return sum(step[state] > 0 for step, state in zip(wrong, paths.path()[1:], strict=True))


def _wrong(expected: Signs, seen: Signs) -> int:
    pairs = zip(vars(expected).values(), vars(seen).values(), strict=True)
    return sum(a is not None and b is not None and a != b for a, b in pairs)


@cache
def _moves(means_s: tuple[float | None, ...]) -> Array:
    """The chance of each move in one step: the exponential of the chain's rates."""
    rates = np.repeat([LINKS * STEP_S / mean_s if mean_s else 0 for mean_s in means_s], LINKS)
    generator = np.diag(-rates) + np.diag(rates[:-1], 1)
    return np.linalg.matrix_power(np.eye(len(rates)) + generator / 1024, 1024)
