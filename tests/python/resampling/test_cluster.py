"""The bootstrap on a real Dask cluster of local processes."""

import os
import signal

import joblib
import pandas as pd
from distributed import Client, LocalCluster

import dagstorm
from dagstorm.progress import Progress
from dagstorm.resampling.job import Job
from models import draw


def test_a_cluster_that_loses_a_worker_gives_the_same_answer(monkeypatch):
    table, _ = draw("gaussian", 15, 200, seed=0)
    expected = dagstorm.bootstrap(table, 40, seed=5)
    killed = []

    def count_arrivals():
        Job.arrivals = []
        Job.__setstate__ = lambda job, state: (Job.arrivals.append(1), vars(job).update(state))
        return os.getpid()

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        processes = client.run(count_arrivals)

        def kill_a_holder_of_the_table(_, done, total):
            if done == 8:
                [holders] = [workers for key, workers in client.who_has().items() if key.startswith("_same")]
                killed.append(processes[holders[0]])
                os.kill(killed[0], getattr(signal, "SIGKILL", signal.SIGTERM))

        monkeypatch.setattr(Progress, "count", kill_a_holder_of_the_table)
        with joblib.parallel_config(backend="dask"):
            result = dagstorm.bootstrap(table, 40, seed=5)
        [survivor] = [address for address, process in processes.items() if process not in killed]
        assert client.run(lambda: len(Job.arrivals), workers=[survivor]) == {survivor: 1}

    assert result.resamples == 40
    pd.testing.assert_frame_equal(result.candidates, expected.candidates)
