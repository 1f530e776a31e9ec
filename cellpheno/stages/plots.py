"""A network's learning curves and feature maps, as files."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from cellpheno.convnet.curves import SCHEMA
from cellpheno.convnet.maps import feature_maps
from cellpheno.errors import UsageError
from cellpheno.formats.write import SOFTWARE, is_our_export
from cellpheno.model import Model
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.movie import survey
from cellpheno.stages.infer import kinds_of
from cellpheno.store.movie import MOVIE, reading_movie
from cellpheno.store.output import STANDARD_STREAM, Output, claim
from cellpheno.store.sheets import claim_csv
from cellpheno.table import Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def claim_picture(path: Path, inputs: Iterable[Path | None], *, force: bool) -> Output:
    if path != STANDARD_STREAM and path.suffix.lower() != ".png":
        raise UsageError(f"{path}: the picture is a PNG; give a name that ends in .png")
    if not find_spec("matplotlib"):
        raise UsageError(f"{path}: needs the plots extra: pip install 'cellpheno[plots]'")
    return claim(path, inputs, is_our_export, force=force)


def claim_curves(path: Path, inputs: Iterable[Path | None], *, force: bool) -> Output:
    if path.suffix.lower() == ".png":
        return claim_picture(path, inputs, force=force)
    return claim_csv(path, inputs, [SCHEMA], force=force)


def write_curves(output: Output, rows: list[Row]) -> None:
    if output.path.suffix.lower() == ".png":
        from cellpheno.report.plots import curves_figure

        _save(curves_figure(rows), output)
    else:
        with output.open() as file:
            file.write(SCHEMA.header() + SCHEMA.body(rows))


def write_maps(output: Output, source: Path, frame: int, model: Model) -> None:
    from cellpheno.report.plots import maps_figure

    if kinds_of(model) != MOVIE:
        raise UsageError("--model: is a network for volumes, and maps are drawn for movies")
    with reading_movie(source) as movie:
        frames, size_um = movie["frames"], movie.calibration.pixel_size_um
        movie.check_frames([frame])
        found = survey(frames, size_um, Preprocessing(**model.settings["preprocessing"]))
        image = found.convert(frames[frame])
    _save(maps_figure(image, *feature_maps(model, image)), output)


def _save(figure: "Figure", output: Output) -> None:
    with output.open() as file:
        figure.savefig(file, format="png", metadata={"Software": SOFTWARE})
