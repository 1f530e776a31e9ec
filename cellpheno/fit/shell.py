"""The eggshell: one rigid convex outline, and its drift.

A convex shape is held as its support function h(θ), the reach in each direction u(θ). Moving it
by d adds d·u, so both the envelope and the drift are linear.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array, Stack, spread
from cellpheno.fit.evidence import PIXEL_UM, View
from cellpheno.fit.viterbi import Viterbi
from cellpheno.morphology import sample, smooth

ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
HARMONICS = 6
ENVELOPE_PCT = 95  # of the cells' reach over the movie, so that a stray frame does not count
PRESSED_UM = 0.4  # a cell within about this of the envelope is taken to press on the shell
JUMP_UM = 1.5  # a larger step between frames is the stage, which does not move smoothly
STEADY_S = 70.0
CALMING_ROUNDS = 100
GAPS_UM = np.arange(0, 7.01, 0.25)  # where the shell is looked for, beyond the envelope
HALO_UM = 0.75  # the cells' own edge outshines the shell this far out
LINE_CONTRAST = 2.0  # grey levels of the working image, in which a granule has 16
ABOVE_NOISE = 3.0
FLANK_UM = 1.25
OVERSHOOT_UM = 0.5  # the last line found is the shell's outer flank
# Prices, where a plain line gains 1.4: for leaving one outside, for a µm of gap, and for a step
# of a µm in five degrees.
PASSED_OVER, PULL_IN, BEND = 1.0, 0.1, 0.5
SAMPLES = 24


@dataclass
class Shell:
    """Points are in the coarse grid."""

    outline: Array  # in the first view
    drift: Array  # since then, in each view

    @property
    def poles(self) -> Array:
        middle, axis = polygon.centre(self.outline), polygon.long_axis(self.outline)
        along = (self.outline - middle) @ axis
        tips: Array = middle + np.outer([along.min(), along.max()], axis)
        return tips


class Pictures:
    """The working image, read at points of the coarse grid."""

    def __init__(self, images: Stack, scale_um: float) -> None:
        self.images, self.zoom = images, PIXEL_UM / scale_um

    def at(self, frame: int, points: Array) -> Array:
        return sample(smooth(self.images[frame], 0.7), (points + 0.5) * self.zoom - 0.5)


def fit_shell(views: Sequence[View], surfaces: Sequence[Array], pictures: Pictures | None) -> Shell:
    """From the points of the cells' outlines in each view."""
    reach = np.array([(points @ DIRECTIONS.T).max(0) for points in surfaces])
    drift = (reach - reach[0]) @ DIRECTIONS * (2 / len(ANGLES))
    steps = np.diff(drift, axis=0, prepend=drift[:1])
    jumps = np.cumsum(steps * (np.hypot(*steps.T) * PIXEL_UM > JUMP_UM)[:, None], axis=0)
    for _ in range(8):
        rest = reach - drift @ DIRECTIONS.T
        gaps = rest - np.percentile(rest, 85, axis=0)
        # Cells draw back from the shell, but cannot pass it.
        weights = 1 / (1 + (np.minimum(gaps, 0) * PIXEL_UM / PRESSED_UM) ** 2) ** 2 + 1e-3
        weighted = DIRECTIONS.T * weights[:, None]
        drift += np.linalg.solve(weighted @ DIRECTIONS, weighted @ gaps[..., None])[..., 0]
    times_s = np.array([view.time_s for view in views])
    drift = jumps + _calmed(drift - jumps, reach - jumps @ DIRECTIONS.T, times_s)
    drift -= drift[0]
    rest = reach - drift @ DIRECTIONS.T
    envelope = np.percentile(rest, ENVELOPE_PCT, axis=0)
    if pictures is not None:
        gaps_um = np.maximum(_gaps_um(views, rest, drift, envelope, pictures) - OVERSHOOT_UM, 0)
        points = outline_of(envelope) + gaps_um[:, None] / PIXEL_UM * DIRECTIONS
        envelope = (points @ DIRECTIONS.T).max(0)
    return Shell(outline_of(envelope), drift)


def _calmed(drift: Array, reach: Array, times_s: Array) -> Array:
    """The smoothest drift nearby that keeps the cells inside their envelope.

    Cells that have drawn back from both poles do not say where the shell is; other frames do.
    """
    for _ in range(CALMING_ROUNDS):
        envelope = (
            np.percentile(reach - drift @ DIRECTIONS.T, ENVELOPE_PCT, axis=0)
            + PRESSED_UM / PIXEL_UM / 2
        )
        earlier, later = (
            np.column_stack([np.interp(times_s + step_s, times_s, each) for each in drift.T])
            for step_s in (-STEADY_S, STEADY_S)
        )
        drift = (earlier + drift + later) / 3
        for _ in range(4):
            through = np.maximum(reach - drift @ DIRECTIONS.T - envelope, 0)
            drift += through @ DIRECTIONS / np.maximum((through > 0).sum(1, keepdims=True), 8)
    return drift


def outline_of(support: Array) -> Array:
    """The points h u + h' u⊥ of a smoothed support function."""
    spectrum = np.fft.rfft(support)[: HARMONICS + 1]
    reach, slope = (
        np.fft.irfft(terms, len(ANGLES))
        for terms in (spectrum, spectrum * 1j * np.arange(len(spectrum)))
    )
    points: Array = reach[:, None] * DIRECTIONS + slope[:, None] * DIRECTIONS[:, ::-1] * (-1, 1)
    return points


def _gaps_um(
    views: Sequence[View], rest: Array, drift: Array, envelope: Array, pictures: Pictures
) -> Array:
    """How far beyond the envelope the shell's line runs, in each direction; 0 where none shows.

    The line stays put while all else moves, so it survives averaging over time.
    """
    offsets_um = np.arange(-1, GAPS_UM[-1] + 1.01, 0.25)
    rays = outline_of(envelope)[:, None] + offsets_um[:, None] / PIXEL_UM * DIRECTIONS[:, None]
    chosen = spread(len(views), SAMPLES)
    profiles = np.array([pictures.at(views[index].frame, rays + drift[index]) for index in chosen])
    # A line is a bump or a step, as the shear has it: either departs from a straight profile.
    relief = profiles[..., 4:-4] - (profiles[..., 1:-7] + profiles[..., 7:-1]) / 2
    clear = GAPS_UM + (envelope - rest[chosen])[..., None] * PIXEL_UM > HALO_UM
    strength = np.abs((relief * clear).sum(0)) / np.maximum(clear.sum(0), 1)
    least = max(LINE_CONTRAST, ABOVE_NOISE * float(np.median(strength[:, -len(GAPS_UM) // 4 :])))
    gain = np.log(np.clip(strength / least, 0.5, 4))
    # The shell is the last line: beyond its own flanks the field is smooth.
    further = np.maximum(gain, 0)[:, None] * (GAPS_UM[:, None] + FLANK_UM < GAPS_UM)
    costs = PASSED_OVER * further.max(-1) - gain * clear.any(0) + PULL_IN * GAPS_UM
    bends = BEND * (GAPS_UM[:, None] - GAPS_UM) ** 2
    paths = Viterbi(costs[0])
    for cost in np.tile(costs, (2, 1))[1:]:  # twice round, to forget the start
        paths.step(bends, cost)
    half = len(ANGLES) // 2
    return np.roll(GAPS_UM[paths.path()[half : half + len(ANGLES)]], half)
