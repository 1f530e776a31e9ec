"""A movie's datasets: the stage that makes each, and what is derived from it."""

from collections.abc import Iterable

# In the order in which one is derived from another.
MADE_BY = {
    "frames": "extract",
    "image": "preprocess",
    "probs": "convnet apply",
    "classes": "ebm clean",
    "objects": "segment",
    "fit": "fit",
    "tables": "measure",
}
SPARSE = ("probs", "classes", "objects", "truth")  # flat enough that deflating them pays
UNCORRECTED, COVERED = "fit_uncorrected", "truth_covered"  # what a person's edits have replaced


def derived_from(name: str, present: Iterable[str], *, paired: bool) -> list[str]:
    """A dataset, and what comes from it. `paired` says that two networks gave /classes."""
    if name.startswith("probs_") and paired:
        return [name, *derived_from("classes", present, paired=paired)]
    if name not in MADE_BY:
        beside = ["truth_frames", "truth_fit", "truth_objects", COVERED] if name == "truth" else []
        return [name, *beside]
    order = list(MADE_BY)
    later = order[order.index(name) :]
    if "classes" in later:
        later.append(UNCORRECTED)
    if "image" in later:
        later += ["grid", "preview", *(each for each in present if each.startswith("probs_"))]
    return later
