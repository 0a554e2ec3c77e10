"""Seconds for each command as a whole process, and for the same work in a Python that has done it once already."""

import logging

import pandas as pd
from harness import solvus_command, timed
from measured_tables import read

import solvus

TABLES = ("ti-creep", "cu-alloys-ageing")
CURVES = "al-gleeble-plane-strain"


def compared(data, command, work):
    work()
    return {"data": data, "command": command[0], "s": solvus_command(*command).seconds, "Python s": timed(work)[0]}


def of_table(setup, name):
    table, task = read(setup.data / "tables" / name)
    target, out = task["target"], setup.scratch / name
    table = table[[*task["inputs"], target]]
    table.to_csv(path := setup.scratch / f"{name}.csv", index=False)
    table[:1].to_csv(row := setup.scratch / "row.csv", index=False)
    yield compared(name, ["fit", path, "--target", target, "--out", out], lambda: solvus.fit(path, target))
    model = solvus.load(out)
    yield compared(name, ["inspect", path], lambda: solvus.inspect(path))
    yield compared(name, ["predict", out, row], lambda: model.predict(row))
    yield compared(name, ["check", out, path], lambda: solvus.check(model, path))
    yield compared(name, ["explain", out], lambda: solvus.explain(model))
    yield compared(name, ["design", out, "--maximize", target], lambda: solvus.design(model, maximize=target))
    yield compared(name, ["suggest", path, "--maximize", target], lambda: solvus.suggest(path, maximize=target))


def of_curves(setup):
    folder, out = setup.data / "curves" / CURVES / "original", setup.scratch / CURVES
    yield compared(CURVES, ["fit-curves", folder, "--out", out], lambda: solvus.fit_curves(folder))
    model = solvus.load(out)
    pd.DataFrame(model.fit.encoding.by_name(model.fit.training[:1])).to_csv(
        row := setup.scratch / "row.csv", index=False
    )
    yield compared(CURVES, ["predict", out, row], lambda: model.predict(row))


def measure(setup):
    logging.getLogger("solvus").setLevel(logging.ERROR)
    for name in TABLES:
        yield from of_table(setup, name)
    yield from of_curves(setup)
