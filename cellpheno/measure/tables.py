"""The columns of the tables that describe a movie."""

from cellpheno.measure.traits import TRAITS
from cellpheno.table import COARSE, FINE, MEDIUM, TEXT, WHOLE, Row, Schema

Tables = dict[str, list[Row]]

VERDICTS = ("normal", "abnormal", "undetermined")
_KEY = {"movie": TEXT, "embryo": WHOLE}
_CORE = (
    *("female_peak_speed_um_per_min", "meeting_position_pct", "ab_area_share"),
    *("ab_cycle_s", "p1_cycle_s", "ab_p1_asynchrony_s"),
)
SCHEMAS = {
    "embryos": Schema(
        _KEY
        | {"status": TEXT, "frames": WHOLE, "pixel_size_um": FINE, "interval_s": MEDIUM}
        | dict.fromkeys(("length_um", "width_um", "anterior_x_px", "anterior_y_px"), COARSE)
        | {"anterior_cue": TEXT}
        | {name: TRAITS[name].form for name in _CORE}
        | dict.fromkeys(("verdict", "phenotypes", "phenotype_ids", "evidence", "scenario"), TEXT)
        | {"confidence": COARSE}
        | {name: trait.form for name, trait in TRAITS.items()}
    ),
    "events": Schema(
        _KEY | {"event": TEXT, "cell": TEXT, "frame": WHOLE, "time_s": MEDIUM, "status": TEXT}
    ),
    "objects": Schema(
        _KEY
        | {"frame": WHOLE, "time_s": MEDIUM, "stage": TEXT, "kind": TEXT, "name": TEXT}
        | {"label": WHOLE, "parent": TEXT}
        | dict.fromkeys(("x_px", "y_px", "position_pct", "area_um2", "speed_um_per_min"), COARSE)
        | {"status": TEXT, "confidence": COARSE}
    ),
}
CORE_TRAITS = ("length_um", "width_um", *_CORE)  # an embryo that lacks one is `not_observed`
