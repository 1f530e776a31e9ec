"""`cellpheno fit`."""

from cellpheno.cli import options as o


def fit(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    anterior: o.Anterior = None,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Outline, track and name cells and nuclei, into /fit.

    It reads /classes, /probs or both, and decides over the whole movie. The anterior comes from
    the pronuclei's paths, else from a polar body, else from the larger cell.

    Example: cellpheno fit classes.h5 -o fit.h5
    """
    from cellpheno.stages.fit import fit as stage
    from cellpheno.store.movie import extending

    point = o.point_of(anterior)
    o.use_cpu(device, threads)
    with extending(source, o.claim_file(output, [source], force), "fit") as movie:
        stage(movie, point)
