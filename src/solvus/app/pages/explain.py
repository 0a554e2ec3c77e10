"""Explain: what drives the predictions, and a process window."""

from functools import partial
from typing import Any

from solvus.app.answers import explanation, process_window
from solvus.app.blocks import show_answer
from solvus.app.profiles import Inputs, strongest_inputs
from solvus.app.widgets import box, button, card, choice, hint
from solvus.app.workspace import Workspace
from solvus.explanation.slices import can_vary, typical_row


def show(workspace: Workspace) -> None:
    assert workspace.result
    result, model = workspace.result, workspace.result.model
    first = next(iter(model.responses.values()))
    inputs = [] if model.kind == "signals" else _by_strength(model)
    form = result.forms.setdefault("explain", {"target": first.name, **dict(zip("xy", inputs, strict=False))})

    def explain() -> None:
        workspace.ask(result, "explanation", "Explaining", explanation, form["target"])

    def draw_map() -> None:
        setting = result.forms.get("what if", {}).get("setting")
        at = None if setting is None else first.encoding.decode(setting[None]).to_dict("records")[0]
        workspace.ask(result, "explanation", "Mapping", process_window, form["target"], form["x"], form["y"], at)

    with box("blocks"):
        with card("What drives the predictions", "" if len(inputs) > 1 else "wide"):
            with box("line"):
                choice("Target", list(model.responses), form["target"], partial(form.__setitem__, "target"))
                button("Explain", explain, "insights")
            hint("The share of each input in the predictions (SHAP values), in the target's unit.")
        if len(inputs) > 1:
            with card("Process window"):
                with box("line"):
                    choice("Across", inputs, form["x"], partial(form.__setitem__, "x"))
                    choice("Up", inputs, form["y"], partial(form.__setitem__, "y"))
                    button("Draw map", draw_map, "grid_on", "outline")
                hint("The target over two inputs. The others stay as they are set under What if.")
    show_answer(result.forms.get("explanation"), model.simulated)


def _by_strength(model: Any) -> list[str]:
    first = next(iter(model.responses.values()))
    ranked, allowed = strongest_inputs(first, Inputs([first]), typical_row(first)), can_vary(first)
    return [first.encoding.names[place] for place in ranked if place in allowed]
