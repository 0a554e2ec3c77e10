"""Run Solvus and its peers side by side. Each bench_NAME.py has `measure(setup)`, which yields lines as dicts."""

import argparse
import importlib
import tempfile
from pathlib import Path

from harness import Setup

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    parser.add_argument("--data", type=Path, required=True, help="the folder of measured data")
    parser.add_argument("--peers", required=True, help="the Python of an environment with peers.txt installed")
    asked = parser.parse_args()
    for name in asked.names or NAMES:
        print(f"## {name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            setup = Setup(asked.data.resolve(), asked.peers, Path(scratch))
            for line in importlib.import_module(f"bench_{name}").measure(setup):
                cells = (
                    f"{key}: {value:.4g}" if isinstance(value, float) else f"{key}: {value}"
                    for key, value in line.items()
                )
                print(" | ".join(cells), flush=True)
