"""Wall time and peak memory of every command, beside the peers. Run it on an idle machine."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmarks import speed_inputs as inputs
from benchmarks.common import Cost, Data, cost_of, print_table
from benchmarks.peers import CELLPOSE, FOREST, peers_in, rate
from benchmarks.speed_python import stage_rates

Case = tuple[str, str, int]  # a title, a script, and its frames
STAGES = {"frames": "extract", "image": "preprocess", "probs": "convnet apply"}
STAGES |= {"classes": "ebm clean", "fit": "fit", "tables": "measure"}
MASKS = "--masks masks --map 0=outside,1=nucleus,2=cytoplasm"
BARE_TIFF = (
    "import sys, tifffile; all(p.asarray().size for p in tifffile.TiffFile(sys.argv[1]).pages)"
)
BARE_VIDEO = (
    "import sys, numpy, imageio_ffmpeg as f; r = f.read_frames(sys.argv[1], 'gray', "
    "bits_per_pixel=8); next(r); all(numpy.frombuffer(b, 'u1').size for b in r)"
)
BARE_FOLDER = "import glob, tifffile as t; [t.imread(p, key=0) for p in glob.glob('movie/*')]"
REPEAT_UNDER_S = 4.0
RUN_EIGHT = "cellpheno run eight --pixel-size 0.1017 --interval 20 -o out"
ROUNDS = 3


def _pipe(source: str) -> str:
    return " | ".join(f"cellpheno {stage}" for stage in STAGES.values()).replace(
        "extract", f"extract {source}", 1
    )


def movies(work: Path) -> Iterator[Case]:
    count, movie = inputs.eight_movies(work), "movie --interval 20"
    yield "`run`, eight movies", RUN_EIGHT, 8 * count
    yield "`run`", f"cellpheno run {movie} -o out", count
    yield "The pipe", _pipe(movie), count
    sources = [movie, *(f"{name}.h5" for name in STAGES)]
    for source, (name, stage) in zip(sources, STAGES.items(), strict=False):
        yield f"`{stage}`", f"cellpheno {stage} {source} -o {name}.h5", count
    for title, options in {
        "label": f"frames.h5 {MASKS} -o truth.h5",
        "score": "fit.h5 --truth truth.h5",
        "fit --method templates": "classes.h5 -o templates.h5",
        "export --what cells": "fit.h5 -o cells.tif",
        "export --what overlay": "fit.h5 -o overlay.mp4",
        "report": "fit.h5 -o report.html",
    }.items():
        yield f"`{title}`", f"cellpheno {title} {options}", count
    cost_of("cellpheno convnet apply truth.h5 -o labelled.h5", work)
    yield "`ebm train --steps 200`", "cellpheno ebm train labelled.h5 --steps 200 -o ebm.h5", 0
    yield "`extract`, MP4", "cellpheno extract movie.mp4 -o video.h5", count
    yield "The bare decoder, MP4", f'python -c "{BARE_VIDEO}" movie.mp4', count
    yield "The bare decoder, the folder of TIFFs", f'python -c "{BARE_FOLDER}"', count
    yield "`simulate`", "cellpheno simulate -o made.h5", 0
    yield "`info`", "cellpheno info fit.h5", 0
    yield "`--help`", "cellpheno --help", 0
    yield "`run`, a still", "cellpheno run still.tif -o out", 0
    yield "The pipe, a still", _pipe("still.tif"), 0
    yield "`ebm denoise`, a still", "cellpheno extract still.tif | cellpheno ebm denoise", 0


def large(work: Path) -> Iterator[Case]:
    count, six = inputs.six_embryos(work), f"six.tif --pixel-size {inputs.FIELD_UM} --interval 60"
    yield "`run`, six embryos in 2048²", f"cellpheno run {six} -o out", count
    yield "The pipe, the same", _pipe(six), count
    frames = inputs.simulated(work, "--pixel-size", 0.16, "--interval", 15)
    for count in (300, 3000):
        chosen = (frames[index * len(frames) // count] for index in range(count))
        inputs.in_a_field(work / "long.tif", chosen, count, 1024)
        long = f"long.tif --pixel-size 0.16 --interval {15 * len(frames) / count}"
        yield f"`run`, {count} x 1024²", f"cellpheno run {long} -o out", count
    yield "`extract`, the same", f"cellpheno extract {long} -o long.h5", count
    yield "The bare decoder, the same", f'python -c "{BARE_TIFF}" long.tif', count
    yield "`cp` and `sync`, the same", "cp long.tif copy.tif && sync copy.tif", count
    for name in ("long.tif", "long.h5", "copy.tif"):
        (work / name).unlink()
    count = inputs.a_long_video(work)
    yield f"`extract`, MP4 of {count} x 600²", "cellpheno extract long.mp4 -o video.h5", count
    yield "The bare decoder, that MP4", f'python -c "{BARE_VIDEO}" long.mp4', count


def screen_and_volume(work: Path) -> Iterator[Case]:
    cost_of("cellpheno measure fit.h5 -o one.csv", work)
    inputs.a_screen(work, work / "one.csv")
    screen = "screen.csv --samples sheet.csv"
    yield "`screen`, 10,000 embryos", f"cellpheno screen {screen}", 0
    yield "`report`, the same", f"cellpheno report {screen} -o screen.html", 0
    for title, options in {
        "extract": "em/raw --axes ZYX -o grey.h5",
        "label": "grey.h5 --masks em/neurons.tif --scheme instances -o volume.h5",
        "convnet train --arch unet3d --steps 100": "volume.h5 -o unet3d.h5",
        "convnet apply": "grey.h5 --model unet3d.h5 -o restored.h5",
        "segment": "restored.h5 -o objects.h5",
        "score": "objects.h5 --truth volume.h5",
        "mrf train --method crf": "volume.h5 -o crf.h5",
        "mrf restore": "grey.h5 --model crf.h5 -o cut.h5",
    }.items():
        yield f"`{title}`, 250³", f"cellpheno {title} {options}", 0


def measure(script: str, work: Path) -> Cost:
    """The better of two, where it is quick."""
    costs: list[Cost] = []
    while len(costs) < 2 and all(cost.seconds < REPEAT_UNDER_S for cost in costs):
        shutil.rmtree(work / "out", ignore_errors=True)
        costs.append(cost_of(script, work))
    return min(costs)


def beside_the_peers(python: Path, work: Path) -> dict[str, float]:
    """Frames a second. A shared machine's speed drifts, so they take turns, and medians count."""
    frames, first = 8 * len(list((work / "movie").iterdir())), work / "eight/0.tif"
    rounds = [
        {
            "Cellpose's network": rate(python, CELLPOSE),
            "A random forest": rate(python, FOREST, 240, 240),
            "`run`, eight movies": frames / measure(RUN_EIGHT, work).seconds,
            "`convnet apply`, steady": stage_rates(first, 0.1017, 20)["convnet apply"],
        }
        for _ in range(ROUNDS)
    ]
    return {title: median(each[title] for each in rounds) for title in rounds[0]}


def main(
    data: Data,
    peers: Annotated[
        Path | None, typer.Option(help="A folder in which to keep the peers' environment.")
    ] = None,
    quick: Annotated[bool, typer.Option(help="Only movies of 600². The rest needs 10 GB.")] = False,
) -> None:
    def rows(work: Path) -> Iterator[tuple[str, ...]]:
        for cases in (movies,) if quick else (movies, large, screen_and_volume):
            for title, script, frames in cases(work):
                cost = measure(script, work)
                fast = f"{frames / cost.seconds:.0f}" if frames else ""
                yield title, f"{cost.seconds:.2f}", fast, f"{cost.megabytes:.0f}"

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        python = peers_in(peers or work / "peers")
        inputs.link_public(data, work)
        print_table(("Command", "Seconds", "Frames a second", "Peak MB"), rows(work))
        cases = {"117 x 600²": ("eight/0.tif", 0.1017, 20), "A still": ("still.tif", 0.255, 20)}
        cases |= {} if quick else {"Six embryos": ("six.tif", inputs.FIELD_UM, 60)}
        warm = {title: stage_rates(work / name, *rest) for title, (name, *rest) in cases.items()}
        print_table(
            ("In Python, frames a second", *STAGES.values()),
            ((title, *(f"{r:.0f}" for r in each.values())) for title, each in warm.items()),
        )
        compared = beside_the_peers(python, work)
        cellpose = compared["Cellpose's network"]
        print_table(
            ("", "Frames a second", "Times Cellpose"),
            ((title, f"{each:.1f}", f"{each / cellpose:.1f}") for title, each in compared.items()),
        )
        if not quick:
            print(
                f"The forest on a volume: {rate(python, FOREST, *[100] * 3):.2f} million voxels/s"
            )


if __name__ == "__main__":
    typer.run(main)
