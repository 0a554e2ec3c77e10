"""From the models that a user names to candidates."""

from collections.abc import Sequence
from typing import Any

from solvus.errors import unknown
from solvus.learning.defaults import Effort, default_candidates
from solvus.learning.samples import Candidate, Samples


def candidates_for(models: Sequence[Any], samples: Samples, effort: Effort = "normal") -> list[Candidate]:
    for model in models:
        if model != "auto":
            raise unknown("model", str(model), ["auto"])
    return default_candidates(effort, classes=bool(samples.classes), monotonic=any(samples.layout.monotonic))
