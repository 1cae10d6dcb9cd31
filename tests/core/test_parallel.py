import os
import signal
import subprocess
import sys
import time

import joblib
import nbformat
import numpy as np
import pytest
from distributed import Client, LocalCluster
from nbclient import NotebookClient
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_info

import clusterlab as cl
from clusterlab._core.parallel import attempt, run_all

X = cl.datasets.gradient(300)


def results(**options):
    return [
        cl.stability(X, KMeans(4), n_resamples=6, **options).labelings,
        cl.gap_statistic(X, [1, 2], n_references=4, **options).simulated,
        cl.fit_mixtures(X, [1, 2], covariance_types=["full"], **options).table["bic"],
    ]


def test_processes_give_the_serial_answer():
    assert all(map(np.array_equal, results(n_jobs=2), results(n_jobs=1)))


def test_a_dask_cluster_gives_the_serial_answer():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        remote = results()
        assert os.getpid() not in run_all(lambda _: os.getpid(), range(3), "", None)
    assert all(map(np.array_equal, remote, results(n_jobs=1)))


def test_a_loop_that_proves_long_moves_to_workers_in_order(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    found = list(run_all(lambda i: (time.sleep(0.5 * (i == 0)), i, os.getpid()), range(9), "", None))
    assert [i for _, i, _ in found] == list(range(9))
    assert found[0][2] == os.getpid() != found[-1][2]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_tasks_use_one_thread_and_the_setting_is_restored(n_jobs):
    def threads(_=None):
        return [pool["num_threads"] for pool in threadpool_info()]

    before = threads()
    assert {n for counts in run_all(threads, range(3), "", n_jobs) for n in counts} == {1}
    assert threads() == before


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_an_interrupt_stops_a_call_that_would_take_minutes():
    code = (
        "import signal, threading, clusterlab as cl\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "threading.Timer(1, print, kwargs={'flush': True}).start()\n"
        "cl.silhouette(*cl.datasets.blobs([0, 9], n=400_000))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()


@pytest.mark.parametrize("backend", ["loky", "multiprocessing", "threading"])
def test_workers_get_the_user_s_settings(backend):
    by_name = make_column_transformer(("passthrough", ["bill_length_mm", "body_mass_g"]))
    pipeline, birds = make_pipeline(StandardScaler(), by_name, KMeans(3)), cl.datasets.penguins()
    with config_context(transform_output="pandas"):
        serial = cl.stability(birds, pipeline, n_resamples=4, n_jobs=1)
        with joblib.parallel_config(backend=backend):
            shared = cl.stability(birds, pipeline, n_resamples=4, n_jobs=2)
            assert list(run_all(lambda i: -i, range(3), "", 2)) == [0, -1, -2]
    assert np.array_equal(shared.labelings, serial.labelings) and not shared.failures


def test_running_out_of_memory_is_not_a_failed_fit():
    assert attempt(int, "x").reason.startswith("ValueError")
    with pytest.raises(MemoryError):
        attempt(np.empty, 2**50)


def test_the_progress_bar_leaves_nothing_in_a_notebook(monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE")
    code = (
        "import time\n"
        "from clusterlab._core.parallel import run_all\n"
        "done = list(run_all(time.sleep, [0] * 3, 'Short', 1))\n"
        "done = list(run_all(time.sleep, [0.8] * 3, 'Long', 1))"
    )
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook).execute()
    assert [(output.output_type, output.get("data")) for output in notebook.cells[0].outputs] == [
        ("display_data", {})
    ]
