"""The measured tables of a data folder."""

import json

import numpy as np
import pandas as pd


def number_tasks(data):
    """The folders of the tables whose target is a number."""
    return [path.parent for path in sorted(data.glob("tables/*/task.json")) if not read(path.parent)[1].get("classes")]


def read(folder):
    """The table, with its columns `group` and `fold`, and its task: the target and the inputs."""
    with open(f"{folder}/task.json", encoding="utf-8") as file:  # noqa: PTH123
        return pd.read_csv(f"{folder}/table.csv"), json.load(file)


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))
