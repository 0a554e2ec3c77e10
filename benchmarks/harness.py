"""What the benchmarks share: where things are, and how a piece of work is timed in a process of its own."""

import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT")


@dataclass(frozen=True)
class Setup:
    data: Path  # measured data: tables/, curves/ and signals/, each with a folder per data set
    peers: str  # the Python of the environment that holds the peers
    scratch: Path


@dataclass(frozen=True)
class Run:
    seconds: float  # of the whole process
    megabytes: float  # its peak memory
    result: object = None


def timed(work):
    """The seconds that `work()` takes, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def process(command, cores=None):
    """Run a command, on this many cores or on all."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    environment = os.environ | dict.fromkeys(_THREADS, str(len(allowed)))
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        child = subprocess.Popen(
            [str(part) for part in command], env=environment, stdout=log, stderr=log,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )  # fmt: skip
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            raise RuntimeError(f"{command} failed:\n{log.read().decode(errors='replace')[-3000:]}")
    return Run(seconds, usage.ru_maxrss / 1024)


def solvus_command(*arguments, cores=None):
    return process([sys.executable, "-m", "solvus", *arguments], cores)


def isolated(function, *arguments, python=sys.executable, cores=None):
    """Call a benchmark's top-level function in a new process. Arguments and result are JSON; paths become text.

    With a peer's `python`, the function's module must import Solvus and the peers only inside its functions.
    """
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer.json")
        call = [function.__code__.co_filename, function.__name__, json.dumps(arguments, default=str), answer]
        run = process([python, __file__, *call], cores)
        return Run(run.seconds, run.megabytes, json.loads(answer.read_text()))


if __name__ == "__main__":
    file, name, encoded, answer = sys.argv[1:]
    Path(answer).write_text(json.dumps(runpy.run_path(file)[name](*json.loads(encoded)), default=float))
