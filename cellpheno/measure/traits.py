"""The numbers that describe an embryo: the name, definition and function of each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import nan

from cellpheno import polygon
from cellpheno.lineage import DAUGHTERS
from cellpheno.measure import cellular, nuclear
from cellpheno.measure.subject import Subject
from cellpheno.table import COARSE, MEDIUM, WHOLE

Moment = tuple[str, str]  # an event and its cell
Span = tuple[Moment, Moment]


@dataclass(frozen=True)
class Trait:
    definition: str
    measure: Callable[[Subject], float]
    form: str = COARSE


def _words(span: Span) -> str:
    start, end = (f"{cell}'s `{event}`" for event, cell in span)
    return f"{start} to {end}"


def _interval(start: Moment, end: Moment) -> Trait:
    return Trait(f"From {_words((start, end))}", lambda s: s.elapsed_s(start, end), MEDIUM)


def _ratio(part: Span, whole: Span) -> Trait:
    def measure(subject: Subject) -> float:
        frames = [subject.frame_of(*moment) for moment in (*part, *whole)]
        a, b, c, d = (nan if f is None else float(subject.calibration.ticks[f]) for f in frames)
        return (b - a) / (d - c) if d > c else nan

    return Trait(f"The time from {_words(part)}, over that from {_words(whole)}", measure, MEDIUM)


def _egg() -> dict[str, Trait]:
    return {
        "length_um": Trait(
            "The shell, along its long axis", lambda s: s.length_px * s.um * s.whole
        ),
        "width_um": Trait("The shell, across that axis", lambda s: s.width_px * s.um * s.whole),
        "aspect_ratio": Trait(
            "Length over width", lambda s: s.length_px / s.width_px * s.whole, MEDIUM
        ),
        "egg_area_um2": Trait(
            "The shell's section", lambda s: polygon.area(s.embryo.shell) * s.um**2 * s.whole
        ),
    }


def _pronuclei() -> dict[str, Trait]:
    count = "The most nuclei that {} shows at once for two minutes and a third of its interphase"
    size = "The median diameter of {} in the 100 s before breakdown"
    traits = {
        "pronucleus_count": Trait(
            count.format("P0"), partial(nuclear.nucleus_count, cell="P0"), WHOLE
        )
    }
    for name in ("female", "male"):
        traits |= {
            f"{name}_diameter_um": Trait(
                size.format(f"the {name} pronucleus"),
                partial(nuclear.full_diameter_um, name=name, cell="P0"),
            ),
            f"{name}_growth_um_per_min": Trait(
                "The slope of that diameter until the meeting", partial(nuclear.growth, name=name)
            ),
            f"{name}_peak_speed_um_per_min": Trait(
                "Its highest speed along the long axis over 20 s, before the meeting",
                partial(nuclear.peak_speed, name=name),
            ),
        }
    traits |= {
        "female_slow_speed_um_per_min": Trait(
            "The female's speed along the axis from 240 to 80 s before the meeting",
            nuclear.slow_speed,
        ),
        "meeting_position_pct": Trait("Where the pronuclei first touch", nuclear.meeting_position),
        "centration_position_pct": Trait(
            "Where they touch just before breakdown", nuclear.centration_position
        ),
        "rotation_deg": Trait(
            "How far the line between their centres turns in that time", nuclear.rotation_deg
        ),
        "pseudocleavage_depth_pct": Trait(
            "The two deepest dents together at their deepest, as percent of the egg's width",
            cellular.pseudocleavage_depth,
        ),
    }
    for cell in DAUGHTERS["P0"]:
        traits |= {
            f"{cell.lower()}_nucleus_count": Trait(
                count.format(cell), partial(nuclear.nucleus_count, cell=cell), WHOLE
            ),
            f"{cell.lower()}_nucleus_diameter_um": Trait(
                size.format(f"{cell}'s nucleus"),
                partial(nuclear.full_diameter_um, name=cell, cell=cell),
            ),
        }
    return traits


def _mitosis(cell: str) -> dict[str, Trait]:
    traits = {
        "spindle_position_pct": Trait(
            f"The centre of {cell}'s spindle zone at its furrow",
            partial(cellular.spindle_position, cell=cell),
        ),
        "spindle_length_um": Trait(
            "That zone's length, asters included", partial(cellular.spindle_length_um, cell=cell)
        ),
        "spindle_elongation_um": Trait(
            "What that length gained in the 120 s before",
            partial(cellular.spindle_elongation_um, cell=cell),
        ),
        "spindle_angle_deg": Trait(
            "Its angle to the long axis, from 0 to 90",
            partial(cellular.spindle_angle_deg, cell=cell),
        ),
        "furrow_speed_um_per_min": Trait(
            f"Half the length of {cell}'s new wall, over the time from furrow to division",
            partial(cellular.furrow_speed, cell=cell),
        ),
        "nebd_to_furrow_s": _interval(("nebd", cell), ("furrow", cell)),
        "furrow_to_division_s": _interval(("furrow", cell), ("division", cell)),
    }
    return {f"{cell.lower()}_{name}": trait for name, trait in traits.items()}


def _timing() -> dict[str, Trait]:
    meeting, first = ("meeting", "P0"), ("furrow", "P0")
    ab, p1 = ((first, ("furrow", cell)) for cell in DAUGHTERS["P0"])
    return {
        "appear_to_meeting_s": _interval(("pronuclei_appear", "P0"), meeting),
        "pseudocleavage_to_meeting_s": _interval(("pseudocleavage", "P0"), meeting),
        "meeting_to_nebd_s": _interval(meeting, ("nebd", "P0")),
        "p0_cycle_s": _interval(meeting, first),
        "ab_interphase_s": _interval(("division", "P0"), ("nebd", "AB")),
        "p1_interphase_s": _interval(("division", "P0"), ("nebd", "P1")),
        "ab_cycle_s": _interval(*ab),
        "p1_cycle_s": _interval(*p1),
        "ab_p1_nebd_asynchrony_s": _interval(("nebd", "AB"), ("nebd", "P1")),
        "ab_p1_asynchrony_s": _interval(ab[1], p1[1]),
        "ab_p1_division_asynchrony_s": _interval(("division", "AB"), ("division", "P1")),
        "p1_ab_cycle_ratio": _ratio(p1, ab),
        "p0_mitosis_share": _ratio((("nebd", "P0"), first), (meeting, first)),
        "ab_mitosis_share": _ratio((("nebd", "AB"), ab[1]), ab),
        "p1_mitosis_share": _ratio((("nebd", "P1"), p1[1]), p1),
    }


def _cells() -> dict[str, Trait]:
    traits = {
        "p0_furrow_position_pct": Trait(
            "The middle of the first wall when it closes", cellular.furrow_position
        ),
        "ab_area_share": Trait(
            "AB over AB plus P1: the median from P0's division to AB's furrow",
            partial(cellular.area_share, names=DAUGHTERS["P0"]),
            MEDIUM,
        ),
        "larger_area_share": Trait(
            "The same for the larger of the two, which needs no anterior",
            cellular.larger_share,
            MEDIUM,
        ),
        "ab_area_um2": Trait(
            "AB's median area in that time", partial(cellular.area_um2, cell="AB")
        ),
        "p1_area_um2": Trait(
            "P1's median area in that time", partial(cellular.area_um2, cell="P1")
        ),
    }
    for names in (DAUGHTERS["AB"], DAUGHTERS["P1"]):
        traits[f"{names[0].lower()}_area_share"] = Trait(
            f"{names[0]} over {' plus '.join(names)}: the median while the embryo has both",
            partial(cellular.area_share, names=names),
            MEDIUM,
        )
    return traits | {
        "four_cell_contacts": Trait(
            "Pairs of cells that share 4 µm of wall or more, 100 to 400 s into the four-cell stage",
            cellular.contact_count,
            WHOLE,
        ),
        "aba_p2_contact_um": Trait(
            "The wall that ABa and P2 share in that time; the wild type has none",
            partial(cellular.contact_um, first="ABa", second="P2"),
        ),
        "abp_p2_contact_um": Trait(
            "The same for ABp and P2", partial(cellular.contact_um, first="ABp", second="P2")
        ),
    }


TRAITS = (
    _egg() | _pronuclei() | _mitosis("P0") | _mitosis("AB") | _mitosis("P1") | _timing() | _cells()
)
