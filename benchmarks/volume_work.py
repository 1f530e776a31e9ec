"""The volume benchmark's data, and the runs whose results it keeps."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile

from benchmarks.common import read_csv
from cellpheno.arrays import Array
from cellpheno.cli.main import execute
from cellpheno.formats.masks import read_masks


def read_stack(path: Path) -> Array:
    return np.stack(list(read_masks(path)))


@dataclass
class Work:
    """A folder with train.h5 and test.h5. What is already in it is not made again."""

    folder: Path
    threads: int

    def run(self, *arguments: object) -> float:
        """A command, in this process, so that no import is timed. Returns its CPU seconds."""
        started = time.process_time()
        if execute([str(argument) for argument in arguments]):
            raise RuntimeError(f"failed: {arguments}")
        return time.process_time() - started

    def add(self, name: str, grey: Array, masks: Array, scheme: str, *calibration: object) -> None:
        if (labelled := self.folder / f"{name}.h5").exists():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        stack, truth, raw = (
            self.folder / f"{name}{end}" for end in (".tif", "-masks.tif", "-raw.h5")
        )
        tifffile.imwrite(stack, grey)
        tifffile.imwrite(truth, masks)
        self.run("extract", stack, "--axes", "ZYX", *calibration, "-o", raw)
        self.run("label", raw, "--masks", truth, "--scheme", scheme, "-o", labelled)

    def train(self, model: str, command: str, source: str = "train") -> float:
        """The CPU seconds that it took."""
        if not (note := self.folder / f"{model}.seconds").exists():
            files = self.folder / f"{source}.h5", "-o", self.folder / f"{model}.h5"
            note.write_text(str(self.run(*command.split(), *files, "--threads", self.threads)))
        return float(note.read_text())

    def stage(self, command: str, source: str, result: str, model: str = "") -> dict[str, float]:
        """The figures of `score` for a stage's result, and the stage's `seconds`."""
        if not (note := self.folder / f"{result}.json").exists():
            output, sheet = self.folder / f"{result}.h5", self.folder / "score.csv"
            options = ["--model", self.folder / f"{model}.h5"] if model else []
            files = self.folder / f"{source}.h5", "-o", output
            seconds = self.run(*command.split(), *files, *options, "--threads", self.threads)
            self.run("score", output, "-o", sheet)
            # Of the figures for the volume and for its slices, the first is kept.
            figures = {row["metric"]: float(row["value"] or "nan") for row in read_csv(sheet)[::-1]}
            note.write_text(json.dumps(figures | {"seconds": seconds}))
        return dict(json.loads(note.read_text()))

    def exported(self, name: str, what: str) -> Array:
        path = self.folder / "export.tif"
        self.run("export", self.folder / f"{name}.h5", "--what", what, "-o", path)
        return tifffile.imread(path)
