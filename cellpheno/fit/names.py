"""Names for cells and nuclei. They are the lineage's own only where the evidence supports them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cellpheno.arrays import spread
from cellpheno.fit.lineage import Lineage, Split
from cellpheno.fit.mitosis import Mitosis
from cellpheno.fit.nuclei import Track
from cellpheno.fit.polarity import OFF_CENTRE_UM, Ruler
from cellpheno.fit.pronuclei import Pronuclei, together
from cellpheno.lineage import DAUGHTERS

LEAST_LEAD_UM = 2.0  # of the anterior daughter over her sister


def name_cells(
    lineage: Lineage, mitoses: Sequence[Mitosis], ruler: Ruler, anterior: float
) -> dict[int, str]:
    """P0, AB, P1 and their daughters; otherwise C1 and C2, whose daughters are C1.1 and C1.2."""
    roots = lineage.roots
    names = {cell: "P0" if len(roots) == 1 else f"C{n}" for n, cell in enumerate(roots, start=1)}
    for split in sorted(lineage.splits, key=lambda split: split.start):
        mother = names[split.mother]
        lead_um = (anterior or 1) * _lead_um(lineage, split, ruler)
        ordered = split.daughters if lead_um >= 0 else split.daughters[::-1]
        # The daughters of a cell that has failed to divide once are not those of the lineage.
        first_try = sum(m.cell == split.mother and m.start < split.start for m in mitoses) <= 1
        if mother in DAUGHTERS and anterior and first_try and abs(lead_um) >= LEAST_LEAD_UM:
            names.update(zip(ordered, DAUGHTERS[mother], strict=True))
        else:
            stem = "C" if mother == "P0" else f"{mother}."
            names.update(zip(ordered, (f"{stem}1", f"{stem}2"), strict=True))
    return names


def name_mothers(lineage: Lineage, names: dict[int, str]) -> dict[int, str]:
    """The name of the mother of each cell that has one."""
    return {cell: names[split.mother] for split in lineage.splits for cell in split.daughters}


def _lead_um(lineage: Lineage, split: Split, ruler: Ruler) -> float:
    """How far the first daughter lies beyond the second, while neither has divided."""
    ends = [other.start for other in lineage.splits if other.mother in split.daughters]
    span = range(split.start, max(min([*ends, split.end or len(lineage.labels)]), split.start + 1))
    first, second = (lineage.family(daughter) for daughter in split.daughters)
    sampled = [span[index] for index in spread(len(span), 9)]
    leads = [
        ruler.of_cells(lineage, i, first) - ruler.of_cells(lineage, i, second) for i in sampled
    ]
    return float(np.median(leads))


def female_by_place(pronuclei: Pronuclei, ruler: Ruler, anterior: float) -> Track | None:
    """The pronucleus that starts nearer the anterior, if they start apart."""
    if pronuclei.pair is None or not anterior:
        return None
    first, second = together(pronuclei.pair)[0]
    lead_um = anterior * (ruler.of_nucleus(first) - ruler.of_nucleus(second))
    if first.index in pronuclei.touching or abs(lead_um) < OFF_CENTRE_UM:
        return None
    return pronuclei.pair[int(lead_um < 0)]


def name_nuclei(
    tracks: Sequence[Track], pronuclei: Pronuclei, female: Track | None, cells: dict[int, str]
) -> dict[Track, str]:
    """A nucleus takes its cell's name. One that shares a name and a frame gains a number."""
    names: dict[Track, str] = {}
    taken: Counter[tuple[str, int]] = Counter()
    for track in sorted(tracks, key=lambda track: -sum(s.area_um2 for s in track.sightings)):
        name = "pronucleus" if track in pronuclei.tracks else cells[track.cell]
        if female and pronuclei.pair and track in pronuclei.pair:
            name = "female" if track is female else "male"
        number = 1 + max(taken[name, sighting.index] for sighting in track.sightings)
        for sighting in track.sightings:
            taken[name, sighting.index] = number
        names[track] = name if number == 1 else f"{name}_{number}"
    return names
