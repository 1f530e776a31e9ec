"""`cellpheno simulate`."""

from typing import Annotated

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError


def simulate(
    output: o.Out = o.STREAM,
    scenario: Annotated[
        str,
        typer.Option(
            help="wild_type, par_2, par_3, failed_cytokinesis, no_meeting, misplaced_spindle, "
            "p1_delay, extra_pronuclei, karyomeres, no_pseudocleavage or one_cell_arrest."
        ),
    ] = "wild_type",
    severity: Annotated[float, typer.Option(help="From 0, the mildest form, to 1.")] = 1.0,
    seed: o.Seed = 0,
    pixel_size: Annotated[
        float, typer.Option(min=0.05, max=0.6, callback=o.positive, help="µm a pixel.")
    ] = 0.2,
    interval: Annotated[
        float, typer.Option(min=0.5, max=600, callback=o.positive, help="Seconds between frames.")
    ] = 20,
    neighbours: Annotated[int, typer.Option(min=0, max=5, help="Other embryos that touch it.")] = 0,
    debris: Annotated[bool, typer.Option("--debris", help="Add beads and clumps.")] = False,
    jpeg: Annotated[
        int | None, typer.Option(min=1, max=100, help="Damage each frame as JPEG of this quality.")
    ] = None,
    force: o.Force = False,
) -> None:
    """Make a movie of an embryo whose truth is known.

    The file is like extract's, with the true classes in /truth and the true outlines and events
    in /truth_fit. The seed decides the embryo and the microscope.

    Example: cellpheno simulate --scenario par_2 --seed 3 -o embryo.h5
    """
    from cellpheno.simulate.movie import Simulation
    from cellpheno.simulate.scenarios import SCENARIOS, plan_of
    from cellpheno.stages.simulate import simulate as stage
    from cellpheno.store.movie import new_movie

    scenario = scenario.replace("-", "_")
    if scenario not in SCENARIOS:
        raise UsageError(f"--scenario {scenario}: choose one of {', '.join(SCENARIOS)}")
    if not 0 <= severity <= 1:
        raise UsageError(f"--severity {severity}: give a number from 0 to 1")
    simulation = Simulation(
        plan_of(scenario, seed, severity),
        pixel_size_um=pixel_size,
        interval_s=interval,
        neighbours=neighbours,
        debris=debris,
        jpeg_quality=jpeg,
    )
    with o.claim_file(output, [], force).open() as file, new_movie(file) as movie:
        stage(movie, simulation, f"{scenario}_{seed}")
