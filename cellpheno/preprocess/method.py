"""The choices that a model must share with the image that it is given."""

from dataclasses import dataclass
from typing import Literal

Method = Literal["contrast", "shifted-difference"]


@dataclass(frozen=True)
class Preprocessing:
    method: Method = "contrast"
    scale_um: float = 0.25  # granules are still two to four pixels wide

    def __str__(self) -> str:
        return f"--method {self.method} --scale {self.scale_um:g}"
