"""Spreads resamples over joblib's active back end: this machine's cores, unless the caller chose another."""

import math
import time
import warnings
from collections.abc import Callable, Generator, Iterable
from itertools import takewhile
from typing import Any

from joblib import Parallel, delayed
from joblib.parallel import LokyBackend, get_active_backend

from dagstorm.graph.pattern import Pattern
from dagstorm.resampling.job import Job
from dagstorm.resampling.stop import Stop


def run_resamples(
    job: Job,
    resamples: int,
    threads: int,
    keep: Callable[[dict[int, Pattern]], None],
) -> None:
    """Hands numbered patterns to `keep` as they are finished."""
    # Asked with a preference for threads, joblib would forget the caller's n_jobs.
    configured = get_active_backend()[1]
    backend = get_active_backend(prefer="threads")[0]
    in_threads = getattr(backend, "supports_sharedmem", False)
    is_local = in_threads or isinstance(backend, LokyBackend)
    usual = threads if is_local else job.options.threads or -1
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
        outputs = Parallel(workers, prefer="threads", batch_size=1, pre_dispatch=ahead, return_as=returns)(
            calls
        )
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


def _run(payload: Any, numbers: range, rounds: int, stop: Stop | None) -> dict[int, Pattern]:
    # Given a cluster of one thread, joblib runs the tasks here, where nothing resolves Dask's future.
    job: Job = payload if isinstance(payload, Job) else payload.result()
    return job.run(numbers, rounds, stop)


def _same(job: Job) -> Job:
    return job
