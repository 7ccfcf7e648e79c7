"""A real scheduler and two worker processes, on loopback."""

import os
import signal
import threading
import time

import pytest
from distributed import Client, LocalCluster

import wsdcore
from helpers import BANK_ROWS, counts, words, write_table, wsd

ROWS = [
    (f"{text} Case {i}." + " It was so." * 10, *rest)
    for i in range(110)
    for text, *rest in BANK_ROWS
]


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        yield client


def kill_a_busy_worker(client):
    """Start watching, and return a list that gets the id of the process that was killed."""
    client.wait_for_workers(2)
    pids, killed = client.run(os.getpid), []

    def watch():
        for _ in range(6000):
            if busy := [worker for worker, tasks in client.processing().items() if tasks]:
                os.kill(pids[busy[0]], signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
                killed.append(pids[busy[0]])
                return
            time.sleep(0.01)

    threading.Thread(target=watch, daemon=True).start()
    return killed


def test_training_and_tagging_survive_a_killed_worker(client, tmp_path):
    table, address = write_table(tmp_path / "labels.csv", ROWS), client.scheduler.address
    options = {"modules": ["frequency", "window", "pos-1"], "tune": False}
    wsdcore.train(table, tmp_path / "serial.db", **options)
    killed = kill_a_busy_worker(client)
    wsdcore.train(table, tmp_path / "cluster.db", scheduler=address, **options)
    assert killed and counts(tmp_path / "cluster.db") == counts(tmp_path / "serial.db")

    killed = kill_a_busy_worker(client)
    tagged = words(
        wsd("tag", table, "--model", tmp_path / "cluster.db", "--scheduler", address).stdout
    )
    assert killed and tagged == words(wsd("tag", table, "--model", tmp_path / "serial.db").stdout)
    assert len(tagged) == len(ROWS)
