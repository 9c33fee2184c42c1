"""The bootstrap on a real Dask cluster of local processes."""

import os
import signal

import joblib
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import dagstorm
from dagstorm.progress import Progress
from dagstorm.resampling import workers
from dagstorm.resampling.job import Job
from models import draw

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
TABLE = draw("gaussian", 15, 200, seed=0)[0]


def assert_as_without_a_cluster(result, resamples):
    assert result.resamples == resamples
    pd.testing.assert_frame_equal(result.candidates, dagstorm.bootstrap(TABLE, resamples).candidates)


@pytest.fixture
def pools(monkeypatch):
    """The size of each pool that the bootstrap asks for, and the most tasks that it has under way."""
    asked = []

    def pool(size, **options):
        asked.append((size, options["pre_dispatch"]))
        return joblib.Parallel(size, **options)

    monkeypatch.setattr(workers, "Parallel", pool)
    return asked


def test_a_cluster_that_loses_a_worker_gives_the_same_answer(monkeypatch):
    killed, payloads = [], []

    def delayed(function):
        return lambda payload, *rest: payloads.append(payload) or joblib.delayed(function)(payload, *rest)

    with LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as cluster, Client(cluster) as client:
        processes = client.run(os.getpid)

        def kill_a_holder_of_the_table(_, done, total):
            if done == 8:
                [holders] = client.who_has(payloads[:1]).values()
                killed.append(processes[holders[0]])
                os.kill(killed[0], getattr(signal, "SIGKILL", signal.SIGTERM))

        with monkeypatch.context() as patch, joblib.parallel_config(backend="dask"):
            patch.setattr(Progress, "count", kill_a_holder_of_the_table)
            patch.setattr(workers, "delayed", delayed)
            result = dagstorm.bootstrap(TABLE, 40)

    assert len(killed) == 1
    # The tasks only refer to the table. How often Dask then moves it is up to Dask.
    assert not isinstance(payloads[0], Job)
    assert len(set(map(id, payloads))) == 1
    assert_as_without_a_cluster(result, 40)


@pytest.mark.parametrize(
    ("threads", "n_jobs", "pool"), [(1, None, (1, 2)), (3, 2, (2, 2)), (3, None, (3, 6))]
)
def test_small_clusters_and_a_limit_on_jobs(pools, threads, n_jobs, pool):
    with (
        LocalCluster(n_workers=1, threads_per_worker=threads, **LOCAL) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask", n_jobs=n_jobs),
    ):
        result = dagstorm.bootstrap(TABLE, 6, threads=1)
    assert pools == [pool]
    assert_as_without_a_cluster(result, 6)


@pytest.mark.parametrize("backend", [{}, {"backend": "threading"}])
@pytest.mark.parametrize("n_jobs", [1, 3])
def test_n_jobs_counts_on_this_machine_too(pools, backend, n_jobs):
    with joblib.parallel_config(n_jobs=n_jobs, **backend):
        dagstorm.bootstrap(TABLE, 4, threads=2, orient=False)
    assert [size for size, _ in pools] == [n_jobs]
