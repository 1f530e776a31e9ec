"""Where torch computes, and in what precision."""

import torch

from cellpheno.errors import UsageError
from cellpheno.threads import use_threads


def use_device(name: str, threads: int | None = None) -> torch.device:
    """The device called cpu, cuda, cuda:N, mps or auto. Only auto may settle for another."""
    torch.set_num_threads(use_threads(threads))
    gpus, mps = torch.cuda.device_count(), torch.backends.mps.is_available()
    if name == "auto":
        name = "cuda" if gpus else "mps" if mps else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= gpus:
        found = f"only {gpus} CUDA GPU(s)" if gpus else "no CUDA GPU"
        raise UsageError(f"--device {name}: torch {torch.__version__} finds {found}; use cpu")
    if device.type == "mps" and not mps:
        raise UsageError("--device mps: torch finds no Apple GPU; use cpu")
    return device


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it, since emulating it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
