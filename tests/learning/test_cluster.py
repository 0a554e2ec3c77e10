"""A real Dask scheduler and two worker processes, on loopback."""

import os
import socket

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import solvus
from solvus.learning.parallel import run_all
from solvus.progress import reporting_to

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}


@pytest.fixture(scope="module")
def workers():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
        yield cluster


def test_tasks_run_in_the_workers(workers):
    with solvus.cluster(workers.scheduler_address):
        assert os.getpid() not in run_all([os.getpid] * 4, "Testing")


def test_the_command_line_gives_the_local_result(workers, cli, alloys, alloy_model):
    alloys.to_csv("alloys.csv", index=False)
    assert cli("fit", "alloys.csv", "--target", "HV", "--cluster", workers.scheduler_address).status == 0
    pd.testing.assert_frame_equal(solvus.load("solvus-results").predict(alloys), alloy_model.predict(alloys))


def test_a_killed_worker_changes_nothing(workers, alloys, alloy_model):
    import psutil

    with Client(workers) as client:
        victims = [psutil.Process(min(client.run(os.getpid).values()))]

    def kill_midway(stage, done, total):
        if done == 3 and victims:
            victims.pop().kill()

    with solvus.cluster(workers.scheduler_address), reporting_to(kill_midway):
        model = solvus.fit(alloys, "HV")
    assert not victims
    pd.testing.assert_frame_equal(model.held_out, alloy_model.held_out)


def test_an_unreachable_cluster_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # reserved, but not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(solvus.SolvusError, match=f'"{address}" cannot be reached'), solvus.cluster(address, 1):
            pass


def test_a_cluster_without_workers_does_not_hang():
    with LocalCluster(n_workers=0, **LOOPBACK) as empty:
        joining = solvus.cluster(empty.scheduler_address, 1)
        with pytest.raises(solvus.SolvusError, match="no workers"), joining:
            pass
