"""A pair of models on the public movie and stills, and what each stage adds."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import tifffile
import typer

from benchmarks.common import Data, Models, cellpheno, model_options, print_table, read_csv
from cellpheno import classes
from cellpheno.formats.rois import Roi, read_rois
from cellpheno.labels.decide import likeliest
from cellpheno.labels.objects import objects_of
from cellpheno.labels.score import PixelScore
from cellpheno.morphology import pieces
from cellpheno.store.models import BUNDLED
from cellpheno.store.movie import reading_movie
from recipe import real

MAP = "0=outside,1=nucleus,2=cytoplasm"


def movie_figures(movie: Path, models: Path | None, work: Path) -> Iterator[tuple[str, str]]:
    cellpheno("extract", movie / "frames", "--interval", 20, "-o", work / "frames.h5")
    cellpheno(
        "label",
        work / "frames.h5",
        "--masks",
        movie / "masks",
        "--map",
        MAP,
        "-o",
        work / "truth.h5",
    )
    cellpheno("run", work / "frames.h5", *model_options(models), "-o", work / "run")
    result = work / "run/frames.h5"
    rows = cellpheno(
        "score", result, "--truth", work / "truth.h5", "--events", movie / "events.csv"
    )
    value = {(row["metric"], row["of"]): float(row["value"] or "nan") for row in rows}
    errors = np.abs([each for (metric, _), each in value.items() if metric == "event_error_frames"])
    yield "Pixel error, three classes", f"{value['pixel_error', 'three_classes']:.2%}"
    yield "IoU of nuclei and spindles", f"{value['iou', 'nucleus_or_spindle']:.3f}"
    yield "IoU of the embryo", f"{value['iou', 'embryo']:.3f}"
    yield "Events within their range", f"{(errors == 0).sum()} of {len(errors)}"
    yield "Events within a frame of it", f"{(errors <= 1).sum()} of {len(errors)}"

    cellpheno("export", result, "--what", "cells", "-o", work / "cells.tif")
    cells, objects = tifffile.imread(work / "cells.tif"), read_csv(work / "run/objects.csv")
    labels = {(int(o["frame"]), o["name"]): int(o["label"]) for o in objects if o["kind"] == "cell"}
    ious = []
    for roi in _outlines(movie):
        found = cells[roi.frame] == labels.get((roi.frame, roi.name.split("-")[0]), -1)
        true = roi.mask(found.shape)
        ious.append((found & true).sum() / (found | true).sum())
    yield "IoU of cells by name: mean, worst", f"{np.mean(ious):.3f}, {min(ious):.3f}"
    (row,) = read_csv(work / "run/embryos.csv")
    yield "AB's share; verdict", f"{row['ab_area_share']}; {row['verdict']}"


def _outlines(movie: Path) -> list[Roi]:
    """Those that are not within two frames of a division."""
    divisions = [
        int(e["frame"]) for e in read_csv(movie / "events.csv") if e["event"] == "division"
    ]
    rois = read_rois(movie / "cells-RoiSet.zip", len(list((movie / "masks").iterdir())))
    return [roi for roi in rois if min(abs(roi.frame - frame) for frame in divisions) > 2]


def still_figures(stills: Path, models: Path | None, work: Path) -> Iterator[tuple[str, str]]:
    """With no pixel size given."""
    cellpheno("run", *sorted(stills.glob("*.tif")), *model_options(models), "-o", work / "stills")
    ious = []
    for outline in sorted(stills.glob("*.roi.txt")):
        with reading_movie(work / "stills" / outline.name.replace(".roi.txt", ".h5")) as still:
            found = pieces(still.grid.labels_in_source(still["classes"][0]) > 0)
        points = (np.loadtxt(outline) * 16).round().astype(np.int32)
        true = cv2.fillPoly(np.zeros(found.shape, np.uint8), [points], (1,), shift=4) > 0
        own = found == np.bincount(found[true]).argmax()
        ious.append((own & true).sum() / (own | true).sum())
    yield "Stills: embryo IoU, mean and worst", f"{np.mean(ious):.3f}, {min(ious):.3f}"
    objects = read_csv(work / "stills/objects.csv")
    right = {row["movie"] for row in objects if row["name"] == "P0" and row["kind"] == "cell"}
    yield (
        "Stills with a one-cell embryo found",
        f"{len(right)} of {len(list(stills.glob('*.tif')))}",
    )


def stage_figures(movie: Path, models: Path | None, work: Path) -> Iterator[tuple[object, ...]]:
    """Against the six classes of the recipe, which have walls."""
    network, ebm = ((models or BUNDLED) / name for name in ("convnet.h5", "ebm.h5"))
    cellpheno("convnet", "apply", work / "frames.h5", "--model", network, "-o", work / "probs.h5")
    cellpheno("ebm", "clean", work / "probs.h5", "--model", ebm, "-o", work / "classes.h5")
    true_counts = np.bincount([roi.frame for roi in _outlines(movie)])
    frames = np.flatnonzero(true_counts).tolist()
    with reading_movie(work / "classes.h5") as stored:
        truths = [stored.grid.resample_labels(truth) for truth in real.movie_truths(movie)]
        probs, cleaned = stored["probs"][()], stored["classes"][()]

    def right(counts: Sequence[int]) -> str:
        return f"{(true_counts[frames] == counts).sum()} of {len(frames)}"

    for title, labels in (
        ("Network: the likeliest class", probs.argmax(1)),
        ("Network: group, then class", list(map(likeliest, probs))),
        ("Network, EBM", cleaned),
    ):
        score = PixelScore.of(zip(labels, truths, strict=False))
        pixels = (score.specks, f"{score.recall(classes.WALL):.3f}", f"{score.mean_iou:.3f}")
        counts = [len(np.unique(objects_of(labels[t], "cell", 0.25))) - 1 for t in frames]
        yield title, *pixels, right(counts), ""
    for title, name in (("Network, fit", "probs"), ("Network, EBM, fit", "classes")):
        cellpheno("fit", work / f"{name}.h5", "-o", work / "fit.h5")
        objects = cellpheno("measure", work / "fit.h5", "--table", "objects")
        fitted = Counter(int(row["frame"]) for row in objects if row["kind"] == "cell")
        errors = cellpheno("score", work / "fit.h5", "--events", movie / "events.csv")
        near = sum(abs(float(row["value"] or "nan")) <= 1 for row in errors)
        yield title, "", "", "", right([fitted[t] for t in frames]), near


def main(data: Data, models: Models = None) -> None:
    movie = data / "embryo-movie"
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        figures = [
            *movie_figures(movie, models, work),
            *still_figures(data / "embryo-stills", models, work),
        ]
        print_table(("Figure", "Value"), figures)
        header = ("Stages", "Specks", "Wall recall", "Mean IoU", "Cell count right", "Events")
        print_table(header, stage_figures(movie, models, work))


if __name__ == "__main__":
    typer.run(main)
