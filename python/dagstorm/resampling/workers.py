"""Spreads resamples over joblib's active back end: this machine's cores, unless the caller chose another."""

import math
import multiprocessing
import time
import warnings
from collections.abc import Callable, Generator, Iterable
from itertools import takewhile
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import LokyBackend, get_active_backend

from dagstorm.graph.pattern import Pattern
from dagstorm.resampling.job import EFFORT_SHARE, Job
from dagstorm.resampling.stop import Stop

SECONDS_PER_PROCESS = 0.75
"""The least work that repays starting a process."""


def run_resamples(
    job: Job,
    resamples: int,
    threads: int,
    phases: dict[str, float],
    keep: Callable[[dict[int, Pattern]], None],
) -> None:
    """Hands numbered patterns to `keep` as they are finished. `phases` are those of the whole table's run."""
    # Asked with a preference for threads, joblib would forget the caller's n_jobs.
    configured = get_active_backend()[1]
    allowed = threads if configured is None else effective_n_jobs(configured)
    processes = _useful_processes(job, resamples, allowed, phases)
    prefer = "processes" if processes > 1 else "threads"
    backend = get_active_backend(prefer=prefer)[0]
    in_threads = getattr(backend, "supports_sharedmem", False)
    is_local = in_threads or isinstance(backend, LokyBackend)
    usual = (processes if processes > 1 else threads) if is_local else job.options.threads or -1
    workers = backend.effective_n_jobs(configured or usual)
    # Dask reports all its threads, whatever it is asked for. There, the tasks under way set the limit.
    is_capped = 0 < (configured or 0) < workers
    workers, ahead = (configured, configured) if is_capped else (workers, 2 * workers)
    stop = Stop(workers) if in_threads else None

    if client := getattr(backend, "client", None):
        # Dask. Scattered data would die with its worker, whereas a task's result is simply made again.
        payload, tasks = client.submit(_same, job, pure=False), resamples
    else:
        # Local processes share large arrays. Others get the table with every task, so each gets one task.
        payload, tasks = job, resamples if is_local else min(workers, resamples)
    calls = (
        delayed(_run)(payload, range(first, resamples, tasks), math.ceil((resamples - first) / workers), stop)
        for first in takewhile(lambda _: time.time() < job.deadline, range(tasks))
    )
    returns = "generator_unordered" if backend.supports_return_generator else "list"
    outputs: Iterable[dict[int, Pattern]] = ()
    try:
        outputs = Parallel(workers, prefer=prefer, batch_size=1, pre_dispatch=ahead, return_as=returns)(calls)
        for patterns in outputs:
            keep(patterns)
    finally:
        if stop:
            stop.set()
        if isinstance(outputs, Generator):
            # After Ctrl-C, joblib would warn of the tasks that it cancels.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                outputs.close()


def _useful_processes(job: Job, resamples: int, threads: int, phases: dict[str, float]) -> int:
    """The search runs on many threads at once. Orientation is Python, which only processes can spread."""
    orienting = phases.get("orientation", 0)
    searching = (sum(phases.values()) - orienting) * EFFORT_SHARE
    if orienting < searching / 2 or multiprocessing.current_process().daemon:
        return 0
    seconds = min(orienting * resamples, job.deadline - time.time())
    return min(threads, int(seconds / SECONDS_PER_PROCESS))


def _run(payload: Any, numbers: range, rounds: int, stop: Stop | None) -> dict[int, Pattern]:
    # Given a cluster of one thread, joblib runs the tasks here, where nothing resolves Dask's future.
    job: Job = payload if isinstance(payload, Job) else payload.result()
    return job.run(numbers, rounds, stop)


def _same(job: Job) -> Job:
    return job
