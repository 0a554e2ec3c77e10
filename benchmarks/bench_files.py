"""Reading tables beside pandas.read_csv: time and memory against size. The tables are simulated."""

import time

import numpy as np
import pandas as pd
from harness import isolated

REPEATS = 3


def logger(rng, rows):
    return pd.DataFrame(rng.normal(100, 30, (rows, 10)).round(4), columns=[f"Channel {n} (V)" for n in range(10)])


def alloys(rng, rows):
    table = pd.DataFrame(rng.gamma(2, 0.2, (rows, 6)).round(3), columns=["C", "Mn", "Si", "Cr", "Mo", "Ni"])
    return table.assign(
        Specimen=[f"S{number}x" for number in rng.integers(10**9, size=rows)],
        Quench=rng.choice(["water", "oil", "still air"], rows),
        HV=np.where(rng.random(rows) < 0.1, np.nan, rng.normal(300, 50, rows).round(1)),
        **{"Temperature (°C)": rng.integers(8, 28, rows) * 25},
    )


def write(path, make, megabytes, as_exported=False):
    """`as_exported` adds a preamble, a unit row, a repeated header and a note, with semicolons and decimal commas."""
    form = {"sep": ";", "decimal": ","} if as_exported else {}
    header, _, body = make(np.random.default_rng(0), 20_000).to_csv(index=False, **form).partition("\n")
    half = body * round(megabytes * 1e6 / len(body) / 2)
    if as_exported:
        header = header.replace(" (V)", "") + "\n" + ";".join(["V"] * 10)
        path.write_text(f"Operator;Kim\n\n{header}\n{half}\n{header}\n{half}\nEnd of test\n", encoding="utf-8")
    else:
        path.write_text(f"{header}\n{half}{half}", encoding="utf-8", newline="\r\n")


def read(path, reader):
    """The least CPU time of several readings, once the imports are done."""
    if reader == "solvus":
        from solvus import read_table as function
    else:
        function = pd.read_csv
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        rows = len(function(path))
        times.append(time.process_time() - start)
    return min(times), rows


def measure(setup):
    path = setup.scratch / "table.csv"
    for name, make, as_exported in (("numbers", logger, False), ("mixed", alloys, False), ("export", logger, True)):
        for megabytes in (10, 100):
            write(path, make, megabytes, as_exported)
            own = isolated(read, path, "solvus", cores=1)
            row = {"table": name, "file MB": round(path.stat().st_size / 1e6), "s": own.result[0], "MB": own.megabytes}
            if not as_exported:
                peer = isolated(read, path, "pandas", cores=1)
                assert peer.result[1] == own.result[1]
                row |= {
                    "pandas s": peer.result[0],
                    "pandas MB": peer.megabytes,
                    "ratio": own.result[0] / peer.result[0],
                }
            yield row
