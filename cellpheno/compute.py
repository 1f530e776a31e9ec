"""Where torch computes, in what precision, and how batches get there."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import torch
from torch import Tensor

from cellpheno.arrays import Array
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


def through_device(
    work: Callable[[Tensor], Iterable[Tensor]], batches: Iterable[Array], device: torch.device
) -> Iterator[list[Array]]:
    """Each batch's results. The device works on one while the caller reads and writes others."""
    cuda = device.type == "cuda"

    def there_and_back(batch: Tensor) -> list[Array]:
        results = work(batch.to(device, non_blocking=cuda))
        fetched = [each.to("cpu", non_blocking=cuda) for each in results]
        if cuda:
            torch.cuda.synchronize(device)
        return [each.numpy() for each in fetched]

    with ThreadPoolExecutor(1) as pool:
        pending: list[Future[list[Array]]] = []
        for batch in map(torch.from_numpy, batches):
            pending.append(pool.submit(there_and_back, batch.pin_memory() if cuda else batch))
            if len(pending) > 1:
                yield pending.pop(0).result()
        yield from (each.result() for each in pending)
