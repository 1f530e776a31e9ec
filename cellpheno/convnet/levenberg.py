"""Stochastic diagonal Levenberg-Marquardt (LeCun et al. 1998, as cited in thesis section 2.2.1).

    w ← w − ε g / (μ + h)

h is a running mean of the diagonal of JᵀJ, the Gauss-Newton Hessian of the squared error, where J
is the outputs' Jacobian. For random signs v the mean of (Jᵀv)² is that diagonal, so one more
backward pass estimates it, for any network.
"""

import torch
from torch import Tensor, nn

DAMPING = 0.02  # μ
FIRST_LOOKS = 30  # h is measured at each of the first steps, and then now and again
LOOK_EVERY = 10
MEMORY = 50  # looks


class DiagonalLevenbergMarquardt(torch.optim.Optimizer):
    def __init__(self, parameters: list[nn.Parameter]) -> None:
        super().__init__(parameters, {"lr": 0.0})
        self.weights = parameters

    def observe(self, outputs: Tensor, step: int) -> None:
        """Update h from a batch's outputs (N, classes, ...), before their graph is used up."""
        if step >= FIRST_LOOKS and step % LOOK_EVERY:
            return
        signs = torch.randint(2, outputs.shape, generator=torch.Generator().manual_seed(step))
        slopes = torch.autograd.grad(
            outputs, self.weights, (2 * signs - 1).to(outputs), retain_graph=True
        )
        for weight, slope in zip(self.weights, slopes, strict=True):
            seen = slope.square() / outputs[:, 0].numel()
            held = self.state[weight].setdefault("curvature", seen)
            held.lerp_(seen, 1 / min(step + 1, MEMORY))

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for weight in self.weights:
            assert weight.grad is not None
            damped = self.state[weight]["curvature"] + DAMPING
            weight.addcdiv_(weight.grad, damped, value=-self.param_groups[0]["lr"])
