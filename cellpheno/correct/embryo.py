"""One embryo, corrected.

Its course is read twice from its outlines, without the corrections and with them, and whatever
comes out the same is left as the fit had it. So a correction changes only what rests on it, even
in a file that no longer holds all the evidence that the fit had.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cellpheno.arrays import Array, Stack
from cellpheno.correct.draft import Draft
from cellpheno.correct.edits import Mark, Place
from cellpheno.correct.events import Key, marked, merged, obey_marks
from cellpheno.correct.replay import Frames, Setting, of_kind
from cellpheno.correct.tracks import link
from cellpheno.fit.confidence import embryo_flags, frame_status
from cellpheno.fit.events import list_events
from cellpheno.fit.movie import by_frame, orient
from cellpheno.fit.names import female_by_place, name_cells, name_mothers
from cellpheno.fit.nuclei import Track
from cellpheno.fit.result import CORRECTED, TEMPLATE_FIT, Embryo, parts_by_frame, with_reason
from cellpheno.fit.shell import DIRECTIONS, ENVELOPE_PCT, Shell, outline_of
from cellpheno.grid import Grid

FOLLOWS = "near_correction"
LEAST_RESHAPING_UM = 0.3  # of the cells' envelope; the shell is not known more closely


def correct_embryo(
    fitted: Embryo,
    evidence: Stack,
    grid: Grid,
    drawings: Frames,
    marks: Sequence[Mark],
    anterior: Place | None,
) -> Embryo:
    """`grid` is the evidence's. At least one frame must be left with a cell."""
    frames = parts_by_frame(fitted.parts)
    setting = Setting(fitted, [*fitted.parts, *(p for d in drawings.values() for p in d)], grid)
    link(drawings, setting)
    before = Draft(setting, evidence, frames, {f: frames[f] for f in drawings if f in frames})
    after = Draft(setting, evidence, frames, drawings)

    def read() -> tuple[Embryo, float, dict[int, str], dict[Key, int | None]]:
        embryo, side = _oriented(fitted, before, after, anterior)
        names = name_cells(after.course.lineage, after.course.mitoses, after.ruler, side)
        mothers = {names[c]: name for c, name in name_mothers(after.course.lineage, names).items()}
        return embryo, side, names, {mark.key(embryo, mothers): mark.frame for mark in marks}

    # Daughters first and then again: one may have to make room for her mother, or wait for her.
    for generation in (1, 0, 1) if any(mark.event == "division" for mark in marks) else ():
        for which in range(len(read()[3])):
            _, _, names, told = read()
            key, frame = list(told.items())[min(which, len(told) - 1)]
            if key[0] == "division" and (key[1] != "P0") == generation:
                after.move_division(key, frame, names)
    embryo, side, names, told = read()
    obey_marks(after.course, names, {key: after.index_of(frame) for key, frame in told.items()})

    old_names = name_cells(before.course.lineage, before.course.mitoses, before.ruler, side)
    renamed = _renamed(before, old_names)
    events = merged(
        (replace(event, cell=renamed.get(event.cell, event.cell)) for event in fitted.events),
        list_events(before.course, old_names),
        list_events(after.course, names),
    )
    parts = after.parts(names, _female(fitted, embryo, after, side))
    embryo = _by_frame_anew(replace(embryo, parts=parts, events=events), before, after)
    embryo = _reshelled(embryo, frames, grid)
    made = {"outlines": drawings, "events": marks, "anterior": anterior}
    return replace(
        embryo,
        events=marked(embryo, marks),
        flags=embryo_flags(embryo.frame_status, embryo.shell, after.course, embryo.stages)
        + [TEMPLATE_FIT] * (TEMPLATE_FIT in fitted.flags),
        corrections=[name for name, edits in made.items() if edits],
    )


def _oriented(
    fitted: Embryo, before: Draft, after: Draft, anterior: Place | None
) -> tuple[Embryo, float]:
    """The embryo with its anterior, and that end's side of the ruler."""
    first = float(np.sign((fitted.poles[0] - fitted.poles[1]) @ after.ruler.axis))
    side, cue = first * bool(fitted.anterior_cue), fitted.anterior_cue
    if anterior:
        side, cue = -first if anterior.pole(fitted) else first, "given"
    elif cue not in ("given", "polar_body"):
        old, new = (orient(each.course, each.ruler, None, None)[:2] for each in (before, after))
        side, cue = (side, cue) if old == new else new
    poles = fitted.poles[:: 1 if (side or -1) == first else -1]
    return replace(fitted, poles=poles, anterior_cue=cue), side


def _female(fitted: Embryo, embryo: Embryo, draft: Draft, side: float) -> Track | None:
    """The fit's choice, unless the anterior or the pair is no longer the one that it had."""
    pronuclei = draft.course.pronuclei
    label = next((part.label for part in fitted.parts if part.name == "female"), 0)
    kept = draft.tracks["nucleus"].get(label)
    if side and np.array_equal(fitted.poles, embryo.poles) and kept in (pronuclei.pair or ()):
        return kept
    return female_by_place(pronuclei, draft.ruler, side)


def _renamed(draft: Draft, names: dict[int, str]) -> dict[str, str]:
    """What each of the fit's cells is now called."""
    return {
        part.name: names[cell]
        for view, cells in zip(draft.views, draft.cells, strict=True)
        for part, cell in zip(of_kind(draft.fitted[view.frame], "cell"), cells[1:], strict=True)
    }


def _by_frame_anew(embryo: Embryo, before: Draft, after: Draft) -> Embryo:
    """With the stages, dents, confidence and status of its frames."""
    count, grid = len(embryo.stages), after.setting.grid
    (old, old_dents), (new, dents) = (by_frame(d.course, count, grid) for d in (before, after))
    stages = [kept if a == b else b for kept, a, b in zip(embryo.stages, old, new, strict=True)]
    confidence, shown = embryo.confidence.copy(), {view.frame for view in after.views}
    confidence[list(after.drawings)] = [frame in shown for frame in after.drawings]
    status = frame_status(after.course, stages, confidence)
    for frame in after.drawings:
        status[frame] = with_reason(status[frame], CORRECTED)
    for frame in (after.views[index].frame for index in after.walls.changed):
        status[frame] = with_reason(status[frame], FOLLOWS)
    same = np.isclose(old_dents, dents, equal_nan=True)
    return replace(
        embryo,
        stages=stages,
        dents_px=np.where(same, embryo.dents_px, dents),
        confidence=confidence,
        frame_status=status,
    )


def _reshelled(embryo: Embryo, fitted: Frames, grid: Grid) -> Embryo:
    """The shell gives way where the cells' envelope has grown past it, and follows it inward."""

    def envelope(frames: Frames) -> Array:
        reach = [
            ((np.concatenate([p.outline for p in parts]) - embryo.drift[f]) @ DIRECTIONS.T).max(0)
            for f, parts in frames.items()
        ]
        return np.asarray(np.percentile(reach, ENVELOPE_PCT, axis=0))

    old, new = envelope(fitted), envelope(parts_by_frame(embryo.parts))
    if np.abs(new - old).max() * grid.pixel_size_um < LEAST_RESHAPING_UM:
        return embryo
    support = (embryo.shell @ DIRECTIONS.T).max(0)
    support = np.where(new > old, np.maximum(support, new), support + new - old)
    shell = Shell(outline_of(support), embryo.drift)
    turned = np.diff(shell.poles, axis=0)[0] @ np.diff(embryo.poles, axis=0)[0] < 0
    return replace(embryo, shell=shell.outline, poles=shell.poles[:: -1 if turned else 1])
