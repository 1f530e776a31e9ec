"""Arguments and options that several commands share."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cellpheno.console import say
from cellpheno.errors import UsageError

if TYPE_CHECKING:
    import torch

    from cellpheno.stages.extract import Reading
    from cellpheno.store.output import Output

STREAM = Path("-")
DEFAULT_FDR = 0.05


def positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("give a number above zero")
    return value


def _device(name: str) -> str:
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?|mps|auto", name):
        raise typer.BadParameter("give cpu, cuda, cuda:N, mps or auto")
    return name


# The stages themselves report a file that cannot be read, with exit status 1.
Input = Annotated[
    Path,
    typer.Argument(metavar="FILE", readable=False, help="A stage's output; - is standard input."),
]
Inputs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE...", readable=False, help="Stages' outputs, or standard input."),
]
Out = Annotated[
    Path,
    typer.Option("--output", "-o", readable=False, help="The file to write; - is standard output."),
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that is not an earlier output of this kind.")
]
Device = Annotated[str, typer.Option(callback=_device, help="cpu, cuda, cuda:N, mps or auto.")]
Float32 = Annotated[
    bool, typer.Option("--float32", help="Run the network in full precision, alike on any machine.")
]
Threads = Annotated[int | None, typer.Option(min=1, max=1024, help="CPU threads; all by default.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Decides all that is drawn at random.")]
Minutes = Annotated[float | None, typer.Option(callback=positive, help="Train for this long.")]
Steps = Annotated[
    int | None,
    typer.Option(min=1, help="Train for this many steps, which a seed makes repeatable."),
]
PixelSize = Annotated[
    float | None, typer.Option(callback=positive, help="µm a pixel; overrides the file's own.")
]
Interval = Annotated[
    float | None,
    typer.Option(callback=positive, help="Seconds between the source's frames; overrides its own."),
]
Axes = Annotated[
    str | None, typer.Option(help="What the file's axes are, such as TZYX; R is a stage position.")
]
Channel = Annotated[
    int | None, typer.Option(min=0, help="The channel, from 0; by default the transmitted light.")
]
Plane = Annotated[
    int | None, typer.Option(min=0, help="The focal plane, from 0; by default the best focused.")
]
Frames = Annotated[
    str | None,
    typer.Option(help="The frames to read, from 0: N, or START:STOP:STEP, which leaves out STOP."),
]
Results = Annotated[
    list[Path],
    typer.Argument(
        metavar="RESULTS...",
        readable=False,
        help="Folders of results, embryos.csv or fitted files.",
    ),
]
Samples = Annotated[
    Path | None, typer.Option(help="A sheet of movies: gene, control, batch, calibration.")
]
Fdr = Annotated[
    float, typer.Option(max=1, callback=positive, help="The false discovery rate among the hits.")
]
Position = Annotated[
    int | None, typer.Option(min=0, help="The stage position or series to read, from 0.")
]
Dataset = Annotated[str | None, typer.Option(help="The dataset to read in another tool's HDF5.")]
Network = Annotated[Path | None, typer.Option(help="A network; by default the bundled one.")]
Anterior = Annotated[
    str | None,
    typer.Option(metavar="X,Y", help="A source pixel near the anterior tip, in the first frame."),
]


def reading_of(
    pixel_size: float | None,
    interval: float | None,
    axes: str | None,
    channel: int | None,
    plane: int | None,
    frames: str | None,
    dataset: str | None,
    position: int | None,
) -> "Reading":
    from cellpheno.formats.movie import Selection
    from cellpheno.stages.extract import Reading

    chosen = slice(None)
    if frames is not None:
        if not re.fullmatch(r"[0-9]+|[0-9]*:[0-9]*(:([1-9][0-9]*)?)?", frames):
            raise UsageError(f"--frames {frames}: give N or START:STOP:STEP, such as 10:50 or ::2")
        numbers = [int(number) if number else None for number in frames.split(":")]
        chosen = slice(*numbers) if ":" in frames else slice(int(frames), int(frames) + 1)
    return Reading(Selection(axes, channel, plane, chosen, dataset, position), pixel_size, interval)


def point_of(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r" *(-?\d+\.?\d*) *, *(-?\d+\.?\d*) *", text)):
        raise UsageError(f"--anterior {text}: give a source pixel as X,Y, such as 120,340")
    return float(found[1]), float(found[2])


def claim_file(path: Path, inputs: list[Path | None], force: bool, kind: str = "movie") -> "Output":
    """The output of a command that writes one of our HDF5 files."""
    from cellpheno.store import container

    return container.claim_file(path, inputs, kind, force=force)


def use_torch(device: str, threads: int | None) -> "torch.device":
    from cellpheno.compute import use_device

    return use_device(device, threads)


def use_cpu(device: str, threads: int | None) -> None:
    """For a stage that has no use for a GPU, but is given the same options as its neighbours."""
    from cellpheno.threads import use_threads

    if device not in ("cpu", "auto"):
        use_torch(device, threads)
        say(f"--device {device}: this stage computes on the CPU")
    use_threads(threads)
