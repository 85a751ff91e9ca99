"""One burst of inferences in Baton or in a peer, giving their median time in microseconds.

Each burst has a process of its own, so no thread of one runtime spins during the other's burst.
"""

import json
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from peers import Invoke, Setting

MIN_RUNS = 3

# A fork server imports the peers once, and not again for each burst.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["ai_edge_litert.interpreter", "ai_edge_litert.compiled_model"])


class RefusedError(Exception):
    """Baton reported that it cannot run the model."""


class BurstError(Exception):
    """A runtime crashed, or gave no time."""


def time_baton(
    baton: Path, model: Path, inputs: list[Path], threads: int, runs: int, delegate: str = "cpu"
) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        command = [f"{baton}", "bench", f"{model}"]
        for file in inputs:
            command += ["--input", f"{file}"]
        command += ["--threads", f"{threads}", "--runs", f"{runs}", "--delegate", delegate]
        command += ["--no-profile", "--report", f"{report}"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode == 1:
            raise RefusedError(done.stderr)
        if done.returncode != 0:
            raise BurstError(f"baton ended with status {done.returncode}. {done.stderr}")
        try:
            return float(json.loads(report.read_text())["inference_latency"]["median"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BurstError(f"baton's report has no median time: {error!r}") from error


def time_peer(
    setting: Setting, model: Path, inputs: list[Path], threads: int, seconds: float
) -> float:
    with ProcessPoolExecutor(1, _PROCESSES) as process:
        try:
            return process.submit(_peer_burst, setting, model, inputs, threads, seconds).result()
        except (OSError, RuntimeError, ValueError) as error:
            raise BurstError(f"the peer failed: {error}") from error


def _peer_burst(
    setting: Setting, model: Path, inputs: list[Path], threads: int, seconds: float
) -> float:
    # Peers log every load from native code; their errors also arrive as exceptions.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    invoke = setting(model, [np.load(file) for file in inputs], threads)
    _run_for(invoke, seconds / 5, min_runs=1)
    return statistics.median(_run_for(invoke, seconds, MIN_RUNS)) * 1e6


def _run_for(invoke: Invoke, seconds: float, min_runs: int) -> list[float]:
    clock = time.perf_counter
    times: list[float] = []
    deadline = clock() + seconds
    while len(times) < min_runs or clock() < deadline:
        start = clock()
        invoke()
        end = clock()
        times.append(end - start)
    return times
