"""The hardness study: age hardening of Al-Sc-X alloys, on simulated data."""

from pathlib import Path

from solvus.formats.sheets import write_table
from solvus.studies.demos import Outcome
from solvus.studies.hardness_simulator import TARGET, simulate
from solvus.studies.study import Study


def quick_demo(folder: Path, full: bool) -> Outcome:
    data = write_table(simulate(), folder / "simulated-hardness.csv")
    study = Study(data=data, simulated=True, fit={"target": TARGET})
    return Outcome(study, study.run())
