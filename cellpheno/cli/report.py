"""`cellpheno report`."""

from cellpheno.cli import options as o


def report(
    results: o.Results,
    output: o.Out = o.STREAM,
    samples: o.Samples = None,
    fdr: o.Fdr = o.DEFAULT_FDR,
    force: o.Force = False,
) -> None:
    """Write one HTML page of results, which works offline.

    Each embryo has its timeline, lineage and traits. The most suspect, up to 40 MB of them, have
    their movie too. With --samples, genes and embryos are set against the controls.

    Example: cellpheno report results --samples samples.csv -o screen.html
    """
    from cellpheno.stages.report import claim_page, write_report
    from cellpheno.stages.results import read_results
    from cellpheno.stages.screen import screen

    found = read_results(results, with_events=True)
    claimed = claim_page(output, [samples, *found.sources], force=force)
    write_report(claimed, found, screen(found, samples, fdr) if samples else None)
