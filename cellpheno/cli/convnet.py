"""`cellpheno convnet apply` and `cellpheno convnet maps`."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o
from cellpheno.cli.convnet_train import train
from cellpheno.errors import UsageError

app = typer.Typer(name="convnet", help="Give each pixel a probability for each class, into /probs.")


@app.command()
def apply(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    model: o.Network = None,
    name: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="Write /probs_NAME, beside /probs.")
    ] = None,
    resolution: Annotated[
        Literal["full", "quarter"],
        typer.Option(help="quarter gives each 4 x 4 block one label; for --arch ning only."),
    ] = "full",
    float32: o.Float32 = False,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Run a network on every frame, or on a volume.

    A file that has no /image is first preprocessed as the model needs. One that was preprocessed
    in another way is refused. The bundled network is for movies; a volume needs --model.

    Example: cellpheno convnet apply embryo.h5 -o probs.h5
    """
    from cellpheno.stages.infer import Apply
    from cellpheno.store.models import read_model
    from cellpheno.store.movie import extending

    if name is not None and not re.fullmatch(r"[\w-]+", name):
        raise UsageError(f"--as {name}: use only letters, digits, _ and -")
    dataset = f"probs_{name}" if name else "probs"
    claimed = o.claim_file(output, [source, model], force)
    network = read_model(model, "convnet")
    if resolution == "quarter":
        if network.settings["arch"] != "ning":
            raise UsageError("--resolution quarter: needs a --model trained with --arch ning")
        network.settings["options"] = {"quarter": True}
    stage = Apply(network, o.use_torch(device, threads), float32=float32)
    with extending(source, claimed, dataset, stage.kinds) as movie:
        stage(movie, dataset)


app.command()(train)


@app.command()
def maps(
    source: o.Input = o.STREAM,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .png; - is standard output.")
    ] = o.STREAM,
    model: o.Network = None,
    frame: Annotated[int, typer.Option(min=0, help="The frame, from 0.")] = 0,
    force: o.Force = False,
) -> None:
    """Draw a network's feature maps for one frame.

    The picture has a row for each layer, with its first eight maps, and then the probabilities.
    It needs the plots extra.

    Example: cellpheno convnet maps embryo.h5 --model m1.h5 --frame 40 -o maps.png
    """
    from cellpheno.stages.plots import claim_picture, write_maps
    from cellpheno.store.models import read_model

    claimed = claim_picture(output, [source, model], force=force)
    write_maps(claimed, source, frame, read_model(model, "convnet"))
