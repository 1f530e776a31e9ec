"""Where a batch's jobs run: here, in other processes, or on a Dask cluster.

Each way yields the outcomes in the jobs' order, so the tables are the same.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from cellpheno import console
from cellpheno.errors import UsageError
from cellpheno.process import tune_process
from cellpheno.stages.job import Job, Outcome, work

CONNECT_S = 30


def in_processes(jobs: Sequence[Job], count: int) -> Generator[Outcome, None, None]:
    """Each of `count` threads minds one process, so a process that dies costs only its movie."""
    if count == 1:
        yield from map(work, jobs)
        return
    own, stopping = threading.local(), threading.Event()

    def mind(job: Job) -> Outcome:
        if not getattr(own, "pool", None) and not stopping.is_set():
            own.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_worker)
        try:
            return own.pool.submit(work, job).result()  # type: ignore[no-any-return]
        except BrokenProcessPool:
            own.pool = None
            return _died(job)

    threads = ThreadPoolExecutor(count)
    try:
        yield from threads.map(mind, jobs)
    finally:
        stopping.set()
        threads.shutdown(wait=False, cancel_futures=True)
        for child in multiprocessing.active_children():
            child.terminate()


def _start_worker() -> None:
    """Leave Ctrl-C and the progress bar to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    console.hide_progress()
    tune_process()

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=end_with_parent, daemon=True).start()


def on_cluster(jobs: Sequence[Job], address: str) -> Generator[Outcome, None, None]:
    """Dask gives the job of a worker that dies to another. Workers must see the same paths."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise UsageError("--scheduler needs Dask: pip install 'cellpheno[cluster]'") from error
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"--scheduler {address}: cannot connect ({error})") from error
    with client:
        for job, future in zip(jobs, client.map(work, list(jobs), pure=False), strict=True):
            try:
                yield future.result()
            except KilledWorker:
                yield _died(job)
            future.release()


def _died(job: Job) -> Outcome:
    return Outcome.failure(
        job, "failed", f"{job.source}: its process died; it may be out of memory"
    )
