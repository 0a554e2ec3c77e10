"""Design: goals, ranges and constraints in; candidates, or the next experiments, out."""

from functools import partial
from typing import Any

from nicegui import ui

from solvus.api.design import design_space
from solvus.app.answers import candidates, experiments
from solvus.app.blocks import show_answer
from solvus.app.design_form import GOALS, DesignForm, Goal
from solvus.app.guessing import only_table
from solvus.app.project import Result
from solvus.app.uploads import files_in
from solvus.app.widgets import FIELD, box, bullets, button, card, choice, drop_zone, hint, link_button, number
from solvus.app.workspace import Workspace

_WAYS = (
    "Find candidates gives the best recipes that the data supports. Two goals give their Pareto front.",
    "Next experiments gives a run sheet that also explores where the model is unsure.",
)


def show(workspace: Workspace) -> None:
    assert workspace.result
    result, model = workspace.result, workspace.result.model
    if "design" not in result.forms:
        result.forms["design"] = DesignForm.starting(model.responses, design_space(model))
    form: DesignForm = result.forms["design"]

    def find() -> None:
        workspace.ask(result, "designed", "Searching", candidates, form.for_design())

    def plan() -> None:
        workspace.ask(result, "designed", "Planning", experiments, form.for_experiments())

    with box("split design"):
        with box("stack"):
            with card("Goals"):
                _goals(box("fields"), form)
                if model.kind == "curves":
                    _target_curve(workspace, result, form)
                where = ui.textarea("Constraints, one per line", placeholder=form.example).bind_value(form, "where")
                where.props(f"{FIELD} autogrow")
                with box("line"):
                    number("How many", form.count, partial(setattr, form, "count"), min=1, placeholder="default")
                    number("Most additions", form.additions, partial(setattr, form, "additions"), placeholder="any")
                ui.checkbox("Let candidates leave the measured data").props("dense").bind_value(form, "extrapolate")
                with box("line"):
                    button("Find candidates", find).classes("grow")
                    button("Next experiments", plan, look="outline").classes("grow")
            with card("Ranges"):
                hint("Empty: as measured, in grey. The same number twice fixes an input.")
                _ranges(form)
        with box("stack"):
            if "designed" not in result.forms:
                with card("Two ways to use the model"):
                    bullets(_WAYS)
            show_answer(result.forms.get("designed"), model.simulated)


def _goals(frame: ui.element, form: DesignForm) -> None:
    def redrawn(change: Any, *arguments: Any) -> None:
        change(*arguments)
        _goals(frame, form)

    def add() -> None:
        unused = [name for name in form.quantities if name not in (goal.name for goal in form.goals)]
        form.goals.append(Goal((unused or form.quantities)[0]))

    with frame.clear():
        for place, goal in enumerate(form.goals):
            with box("goal"):
                choice("Quantity", form.quantities, goal.name, partial(setattr, goal, "name"))
                choice("Goal", GOALS, goal.kind, partial(redrawn, setattr, goal, "kind"))
                remove = link_button("", partial(redrawn, form.goals.pop, place), "close")
                remove.props("aria-label='Remove the goal' color=grey-7")
                if goal.kind not in ("maximize", "minimize"):
                    with box("line wide"):
                        number("From" if goal.kind == "match" else "Limit", goal.value, partial(setattr, goal, "value"))
                        if goal.kind == "match":
                            number("To", goal.upper, partial(setattr, goal, "upper"), placeholder="the same")
        link_button("Add a goal", partial(redrawn, add), "add")


def _target_curve(workspace: Workspace, result: Result, form: DesignForm) -> None:
    async def take(files: list[ui.upload.FileUpload]) -> None:
        form.curve = only_table(files_in(await workspace.receive(files)))
        workspace.go()

    def forget() -> None:
        form.curve = None
        workspace.go()

    if form.curve:
        with box("line"):
            ui.label(f"Match the curve in {form.curve.name}").classes("grow")
            link_button("Remove", forget, "close")
    else:
        drop_zone("Or drop a curve to match", f"A sheet of {result.model.x} and {result.model.y}", take)


def _ranges(form: DesignForm) -> None:
    for own in form.ranges:
        if own.categories:
            choice(own.name, own.categories, own.allowed, partial(setattr, own, "allowed"), multiple=True)
            continue
        with box("range"):
            ui.label(own.name)
            for end, usual in (("low", own.usual[0]), ("high", own.usual[1]), ("step", None)):
                empty = end if usual is None else f"{usual:g}"
                field = number(None, getattr(own, end), partial(setattr, own, end), placeholder=empty)
                field.props["aria-label"] = f"{own.name}: {end}"
