import os
import threading
import time

import joblib
import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner

from orangecontrib.quorum import (
    CommitteeLearner,
    InputError,
    SelectFeatures,
    check_leakage,
    cross_validate,
    make_noise,
)
from orangecontrib.quorum.core import workers
from orangecontrib.quorum.core.progress import Cancelled, silent


def results(**options):
    # Repeated instances, so that workers would differ if they lost the rows' ids.
    data = make_noise(40, 200, informative=3)[[*range(40), 0, 1, 2]]
    votes = cross_validate(
        CommitteeLearner(3, preprocessors=SelectFeatures([2, 5])), data, 4, **options
    )
    leakage = check_leakage(LogisticRegressionLearner(), SelectFeatures(5), data, 4, 3, **options)
    return np.r_[votes.metas.ravel(), leakage.safe_shuffled, leakage.leaky_shuffled]


class TestSameResults:
    def test_on_two_processes(self):
        np.testing.assert_array_equal(results(n_jobs=2), results(n_jobs=1))

    def test_after_moving_to_workers_in_mid_run(self, monkeypatch):
        monkeypatch.setattr(workers, "WORTH_WORKERS_SECONDS", 0)
        np.testing.assert_array_equal(results(), results(n_jobs=1))

    def test_on_a_dask_cluster(self):
        from distributed import Client, LocalCluster

        options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
            with joblib.parallel_config(backend="dask"):
                remote = results()
            assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        np.testing.assert_array_equal(remote, results(n_jobs=1))


def endless(_data, job, progress):
    while job:
        progress(0)
        time.sleep(0.01)
    return job


def failing(_data, job, _progress):
    time.sleep(0.2 * (job == 2))  # so that a later job fails sooner
    if job >= 2:
        raise InputError(f"job {job}")
    return job


def test_cancel_reaches_other_processes(iris):
    cancelled = threading.Event()

    def progress(_fraction):
        if cancelled.is_set():
            raise Cancelled

    jobs = workers.run_jobs(endless, iris, range(50), 2, progress)
    assert next(jobs) == 0
    threading.Timer(0.5, cancelled.set).start()
    with pytest.raises(Cancelled):
        list(jobs)


def test_the_first_failure_in_a_worker_is_raised(iris):
    with pytest.raises(InputError, match=r"^job 2$"):
        list(workers.run_jobs(failing, iris, range(8), 2, silent))


def dying(parent, _job, _progress):
    if os.getpid() != parent:
        os._exit(1)


def test_a_worker_that_dies_gets_a_message_and_the_next_run_works(iris):
    with pytest.raises(InputError, match=r"A worker process ended .* lack of memory"):
        list(workers.run_jobs(dying, os.getpid(), range(4), 2, silent))
    assert list(workers.run_jobs(failing, iris, range(2), 2, silent)) == [0, 1]
