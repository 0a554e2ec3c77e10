"""Time and memory against the number of rows, through Python and the command line. The tables are simulated."""

import numpy as np
import pandas as pd
from harness import isolated, solvus_command, timed


def steels(rows):
    rng = np.random.default_rng(rows)
    elements = ["C", "Mn", "Si", "Cr", "Mo", "Ni", "V", "Cu", "Nb", "Ti"]
    table = pd.DataFrame(rng.gamma(2, 0.2, (rows // 5, len(elements))).round(2).repeat(5, axis=0), columns=elements)
    table["Tempering temperature (°C)"] = rng.integers(8, 28, rows) * 25
    table["Tempering time (h)"] = rng.choice([0.5, 1, 2, 8, 24], rows)
    table["Quench"] = rng.choice(["water", "oil", "air"], rows)
    softening = (table.iloc[:, 10] + 273) * (20 + np.log10(table.iloc[:, 11])) / (1e4 + 3e3 * table["Mo"])
    hardness = (350 + 400 * np.sqrt(table["C"]) + 30 * table["Cr"] - 60 * (table["Quench"] == "air")) / softening
    return table.assign(HV=(hardness * rng.normal(1, 0.03, rows)).round(1))


def python_fit(path):
    import lightgbm  # noqa: F401
    import sklearn.ensemble  # noqa: F401

    from solvus import fit

    table = pd.read_csv(path)
    seconds, model = timed(lambda: fit(table, "HV"))
    return seconds, timed(lambda: model.predict(table))[0]


def measure(setup):
    yield {"solvus --help s": solvus_command("--help").seconds}
    for rows in (20, 200, 2_000, 20_000):
        path, out = setup.scratch / f"{rows}.csv", setup.scratch / str(rows)
        steels(rows).to_csv(path, index=False)
        fitted, command = isolated(python_fit, path), solvus_command("fit", path, "--target", "HV", "--out", out)
        yield {
            "rows": rows, "fit s": fitted.result[0], "predict all s": fitted.result[1],
            "solvus fit s": command.seconds, "MB": command.megabytes,
            "solvus predict s": solvus_command("predict", out, path).seconds,
        }  # fmt: skip
