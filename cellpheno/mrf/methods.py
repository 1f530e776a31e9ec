"""The names of the ways to learn a field and to infer with it."""

from typing import Literal

Method = Literal["pseudolikelihood", "boltzmann", "crf", "threshold", "diffusion", "always-in"]
Inference = Literal["anneal", "min-cut", "mean-field"]
BASELINES = ("threshold", "diffusion", "always-in")
SIDE = 5  # of the filter, as in the talk's networks
STEPS = 500
SWEEPS = 20
