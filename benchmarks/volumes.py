"""The comparison of Seung's talk, on two EM volumes: `python -m benchmarks.volumes DATA`."""

import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from benchmarks.common import print_table
from benchmarks.volume_work import Work, read_stack
from cellpheno.arrays import Array
from cellpheno.labels.inout import from_instances, parts
from cellpheno.threads import cores

PARTS = ("flyem", "isbi", "small", "touching", "speed")
FIELDS = ("always-in", "threshold", "diffusion", "pseudolikelihood", "boltzmann", "crf")
STEPS = {
    "flyem": {"cn2+": 500, "cn2": 500, "cn1": 1200, "unet3d": 9000},
    "isbi": {"cn2+": 500, "cn2": 500, "cn1": 700, "unet3d": 1000},
    "small": {"unet3d": 1500},
    "touching": {"unet3d": 500},
}
FILTERS = dict.fromkeys(FIELDS[3:], "mrf") | dict.fromkeys(("cn2+", "cn2", "cn1"), "convnet")
# The training error is that of the part "seen", since annealing takes long.
FLYEM = {"train": slice(0, 125), "seen": slice(50, 80), "test": slice(135, 195)}
ISBI = {"train": slice(0, 20), "seen": slice(8, 13), "test": slice(20, 30)}
SMALL = {
    "train": np.s_[:8, :256, :256],
    "seen": np.s_[:8, :256, :256],
    "next": np.s_[9:17, :256, :256],
    "test": np.s_[22:, 256:, 256:],
}
BINNING = 3  # to 30 nm, about the talk's voxels
SMALLEST = 100  # voxels, of the objects whose contacts are counted
Row = tuple[object, ...]


def methods(steps: dict[str, int]) -> Iterator[tuple[str, str, str, str]]:
    """Each one's name, its model's name, and the commands that train and restore."""
    for field in FIELDS:
        yield field, field, f"mrf train --method {field}", "mrf restore"
    yield "crf-mean-field", "crf", "mrf train --method crf", "mrf restore --inference mean-field"
    for arch, count in steps.items():
        yield arch, arch, f"convnet train --arch {arch} --steps {count}", "convnet apply"


def compare(
    work: Work, steps: dict[str, int], scored: list[str], only: tuple[str, ...] = ()
) -> None:
    voxels = work.exported("test", "truth").size

    def restorations() -> Iterator[Row]:
        for name, model, train, restore in methods(steps):
            if name in only or not only:
                seconds = work.train(model, train)
                scores = [work.stage(restore, on, f"{name}-{on}", model) for on in scored]
                errors = (f"{each['voxel_error']:.2%}" for each in scores)
                yield name, *errors, f"{seconds:.0f}", f"{voxels / 1e6 / scores[-1]['seconds']:.1f}"

    def segmentations() -> Iterator[Row]:
        for arch in ("cn1", "unet3d") if "cn1" in steps else ("unet3d",):
            for method in ("components", "watershed"):
                found = work.stage(f"segment --method {method}", f"{arch}-test", f"{arch}-{method}")
                figures = (
                    f"{found[k]:.3f}" for k in ("adapted_rand_error", "vi_split", "vi_merge")
                )
                yield arch, method, *figures, f"{voxels / 1e6 / found['seconds']:.1f}"

    speed = "Million voxels a CPU second"
    print_table(
        ("Method", *(f"Error, {on}" for on in scored), "Training, CPU s", speed), restorations()
    )
    print_table(
        ("Network", "Objects", "Rand error", "VI split", "VI merge", speed), segmentations()
    )


def touching(work: Work, grey: Array, ids: Array, steps: int) -> Iterator[Row]:
    """At a third of the resolution, a mask of what is mostly "in" lets objects touch."""
    for name in ("train", "test"):
        chosen = FLYEM[name]
        box = (slice(chosen.start, chosen.stop - (chosen.stop - chosen.start) % BINNING),)
        box += tuple(slice(side - side % BINNING) for side in ids.shape[1:])
        image = parts(grey[box], BINNING).mean(0).round().astype(np.uint8)
        objects = parts(ids[box], BINNING)[BINNING**3 // 2]
        inside = parts(np.stack(list(from_instances(ids[box]))), BINNING).mean(0) > 0.5
        size = ("--pixel-size", 0.01 * BINNING, "--voxel-depth", 0.01 * BINNING)
        work.add(name, image, objects, "instances", *size)
        work.add(f"{name}-inout", image, inside.astype(np.uint8), "inout", *size)
    for name, source, option in (
        ("inout", "train-inout", ""),
        ("instances", "train", ""),
        ("supersampled", "train", "--supersample"),
    ):
        work.train(name, f"convnet train --arch unet3d --steps {steps} {option}", source)
        work.stage("convnet apply", "test", f"{name}-test", name)
        row: Row = (name,)
        for method in ("components", "watershed"):
            command = f"segment --method {method} --min-size 2"
            error = work.stage(command, f"{name}-test", f"{name}-{method}")["adapted_rand_error"]
            apart = separated(objects, work.exported(f"{name}-{method}", "objects"))
            row += (f"{sum(apart)} of {len(apart)}", f"{error:.3f}")
        yield row


def separated(true: Array, found: Array) -> list[bool]:
    """For each pair of true objects that touch: are their main pieces two different objects?"""
    main = {}
    for label in np.flatnonzero(np.bincount(true.ravel()) >= SMALLEST):
        pieces = found[(true == label) & (found > 0)]
        main[label] = np.bincount(pieces, minlength=1).argmax()
    pairs = set()
    for view in (true, true.swapaxes(0, 1), true.swapaxes(0, 2)):
        faces = np.sort([view[1:].ravel(), view[:-1].ravel()], 0)
        pairs |= set(map(tuple, np.unique(faces[:, faces[0] < faces[1]], axis=1).T))
    return [0 != main[a] != main[b] != 0 for a, b in pairs if a in main and b in main]


def speeds(work: Work) -> Iterator[Row]:
    """By the clock, from file to file, without the start of Python: the best of three."""
    voxels, folder = work.exported("test", "truth").size, work.folder
    for command, source, options in (
        ("convnet apply", "test", ("--model", folder / "unet3d.h5")),
        ("segment", "unet3d-test", ()),
    ):
        files, seconds = (folder / f"{source}.h5", "-o", folder / "timed.h5"), []
        for _ in range(3):
            started = time.perf_counter()
            work.run(*command.split(), *files, *options, "--threads", work.threads)
            seconds.append(time.perf_counter() - started)
        yield command, f"{voxels / 1e6 / min(seconds):.1f}"


def main(
    data: Annotated[Path, typer.Argument(help="Holds em.")],
    keep: Annotated[
        Path | None, typer.Option(help="Keep models and results here, for reuse.")
    ] = None,
    part: Annotated[
        list[str] | None, typer.Option(help=f"Only {', '.join(PARTS)}; the last needs the first.")
    ] = None,
    effort: Annotated[float, typer.Option(help="Multiplies the networks' steps.")] = 1.0,
    pictures: Annotated[Path | None, typer.Option(help="A folder to draw them in.")] = None,
    threads: int | None = None,
) -> None:
    grey, ids = read_stack(data / "em/flyem/raw"), read_stack(data / "em/flyem/neurons.tif")
    sections, inside = (read_stack(data / "em/isbi2012" / name) for name in ("image", "label"))
    sets: dict[str, tuple[Array, Array, Mapping[str, Any], tuple[Any, ...]]] = {
        "flyem": (grey, ids, FLYEM, ("instances", "--pixel-size", 0.01, "--voxel-depth", 0.01)),
        "isbi": (sections, inside, ISBI, ("inout", "--pixel-size", 0.004, "--voxel-depth", 0.05)),
        "small": (sections, inside, SMALL, ("inout",)),
    }
    with tempfile.TemporaryDirectory() as spare:
        for name in part or PARTS:
            print(f"## {name}\n")
            which = "flyem" if name == "speed" else name
            work = Work((keep or Path(spare)) / which, threads or cores())
            steps = {arch: max(round(effort * count), 1) for arch, count in STEPS[which].items()}
            if name == "speed":
                print_table(("Command", "Million voxels a second"), speeds(work))
            elif name == "touching":
                header = ("Truth", "Components: apart", "Rand", "Watershed: apart", "Rand")
                print_table(header, touching(work, grey, ids, steps["unet3d"]))
            else:
                images, masks, split, options = sets[name]
                for half, box in split.items():
                    work.add(half, images[box], masks[box], *options)
                compare(
                    work, steps, list(split)[1:], ("threshold", "unet3d") if name == "small" else ()
                )
                if pictures and name != "small":
                    from benchmarks.volume_picture import draw

                    pictures.mkdir(parents=True, exist_ok=True)
                    names = [method[0] for method in methods(steps)]
                    draw(work, names, FILTERS, pictures / f"{name}.png")


if __name__ == "__main__":
    typer.run(main)
