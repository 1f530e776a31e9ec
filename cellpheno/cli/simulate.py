"""`cellpheno simulate`."""

from typing import Annotated

import typer

from cellpheno.cli import options as o


def simulate(
    output: o.Out = o.STREAM,
    seed: o.Seed = 0,
    pixel_size: Annotated[
        float, typer.Option(min=0.05, max=0.6, callback=o.positive, help="µm a pixel.")
    ] = 0.2,
    interval: Annotated[
        float, typer.Option(min=0.5, max=600, callback=o.positive, help="Seconds between frames.")
    ] = 20,
    force: o.Force = False,
) -> None:
    """Make a movie of an embryo whose truth is known.

    The file is like extract's, with the true classes in /truth and the true outlines and events
    in /truth_fit. The seed decides the embryo and the microscope.

    Example: cellpheno simulate --seed 3 | cellpheno export --what frames -o embryo.tif
    """
    from cellpheno.simulate.movie import Simulation
    from cellpheno.simulate.plan import wild_type
    from cellpheno.stages.simulate import simulate as stage
    from cellpheno.store.movie import new_movie

    simulation = Simulation(wild_type(seed), pixel_size_um=pixel_size, interval_s=interval)
    with o.claim_file(output, [], force).open() as file, new_movie(file) as movie:
        stage(movie, simulation, f"wild_type_{seed}")
