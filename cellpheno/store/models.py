"""Model files: settings as JSON, and a dataset a weight."""

import json
from pathlib import Path
from typing import Any

import h5py

from cellpheno.model import Model
from cellpheno.store import container
from cellpheno.store.history import record
from cellpheno.store.output import Output
from cellpheno.store.values import attributes, set_attributes, write_array

BUNDLED = Path(__file__).parent.parent / "models"


def read_model(path: Path | None, kind: str) -> Model:
    """The model at `path`, or the bundled one of its kind."""
    with container.opening(path or BUNDLED / f"{kind}.h5", kind) as h5:
        return model_in(h5)


def model_in(h5: h5py.File) -> Model:
    found = attributes(h5)
    weights = {name: dataset[...] for name, dataset in h5["weights"].items()}
    return Model(found["kind"], json.loads(found["settings"]), weights)


def write_model(output: Output, model: Model, **details: Any) -> None:
    """Store a model. `details` go into its history."""
    with output.open() as file, container.creating(file, model.kind) as h5:
        set_attributes(h5, settings=json.dumps(model.settings))
        group = h5.create_group("weights")
        for name, values in model.weights.items():
            write_array(group, name, values)
        record(h5, f"{model.kind} train", **details)
