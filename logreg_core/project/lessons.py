"""Lessons and their scenes. The built-in ones are TOML files, and hold no stored results."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from logreg_core.data.loading import load
from logreg_core.data.source import Shape
from logreg_core.data.table import Table
from logreg_core.data.task import task_from_names
from logreg_core.formatting import listed
from logreg_core.model.fit import RunState
from logreg_core.model.metrics import ConfusionMatrix
from logreg_core.project.setup import Race, SavedRun, Setup, race_of
from logreg_core.settings import Settings
from logreg_core.training.snapshot import Snapshot

MAX_SCENES = 200


# The text of each figure that a lesson can compare with a published value.
_FIGURES: dict[str, Callable[[Snapshot, ConfusionMatrix], str]] = {
    "steps": lambda run, _: listed(f"{steps:,}" for steps in run.steps),
    "test rows correct": lambda _, test: f"{test.correct} of {test.n_rows}",
    "θ": lambda run, _: ", ".join(f"{each:.2f}" for each in run.theta[0, :9]).replace("-", "−"),
}


@dataclass(frozen=True)
class ViewState:
    """The window's views, check boxes and tool, named by stable keys. Unknown keys are ignored."""

    view: str = "boundary"
    second_view: str = ""
    checked: tuple[str, ...] = ("log-steps", "optimum")  # the check boxes beside the plots
    speed: str = "auto"
    tool: str = ""
    score: int | None = None  # the index of the score whose weights are shown
    slice: Mapping[int, float] = field(default_factory=dict)
    workspace: str = "learn"
    explain_view: str = "overview"
    effect: int | None = None  # the one feature whose effect is shown
    row: int | None = None  # the selected row of the table
    new_row: Mapping[int, float] = field(default_factory=dict)  # the values to predict from


class PublishedValue(NamedTuple):
    """A published result, shown beside the same result of the current run."""

    what: str
    published: str

    def live(self, run: RunState | None) -> str:
        """The same result for `run`, or "…" if there is no run or `what` is unknown."""
        figure = _FIGURES.get(self.what)
        return figure(run.snapshot, run.evaluation.test) if run and figure else "…"

    def sentence(self, run: RunState | None) -> str:
        """The published result, and then the same result for `run`."""
        return f"Published {self.what}: {self.published}.   This run: {self.live(run)}"


@dataclass(frozen=True, eq=False)
class LessonScene:
    """One page of a lesson: a saved run, how to show it, and the text that goes with it."""

    saved_run: SavedRun
    view_state: ViewState = field(default_factory=ViewState)
    caption: str = ""
    question: str = ""
    answer: str = ""  # these three are Markdown, with formulas between dollar signs
    controls: tuple[str, ...] | None = None  # None shows them all
    from_start: bool = False  # open at step 0, instead of at the saved step
    opens_trained: bool = False  # train at once, which only built-in scenes do
    race: Race = field(default_factory=dict)
    figures: tuple[PublishedValue, ...] = ()


@dataclass(frozen=True, eq=False)
class Lesson:
    """A titled sequence of scenes."""

    title: str = "My lesson"
    scenes: tuple[LessonScene, ...] = ()


@cache
def built_in_lessons() -> Mapping[str, Mapping[str, Any]]:
    """The parsed TOML of each lesson of the course, in order and by title."""
    paths = sorted((files("logreg_assets") / "lessons").iterdir(), key=lambda each: each.name)
    documents = (tomllib.loads(file.read_text(encoding="utf-8")) for file in paths)
    return {each["title"]: each for each in documents}


def lesson_from(document: Mapping[str, Any]) -> Lesson:
    """Build a lesson from parsed TOML, whose top-level keys are defaults for every scene."""
    tables: dict[str | Shape, Table] = {}
    scenes = []
    for overrides in document["scenes"]:
        settings = document.get("settings", {}) | overrides.get("settings", {})
        scene = {**document, **overrides, "settings": settings}
        source = scene["data"] if isinstance(scene["data"], str) else Shape(**scene["data"])
        if source not in tables:
            tables[source] = load(source)
        scenes.append(_scene_from(scene, tables[source]))
    return Lesson(document["title"], tuple(scenes))


def _scene_from(scene: Mapping[str, Any], table: Table) -> LessonScene:
    plotted = [*map(table.find, scene.get("plot", ())), None]
    setup = Setup(
        table=table,
        task=task_from_names(table, **scene.get("task", {})),
        settings=Settings(**scene["settings"]),
        axes=None if plotted[0] is None else (plotted[0], plotted[1]),
        on_pair=plotted[0] is not None,
        start=np.array([scene["start"]], float) if "start" in scene else None,
    )
    names = "view", "second_view", "speed", "tool", "score", "workspace", "explain_view"
    view_keys = {name: scene[name] for name in names if name in scene}
    return LessonScene(
        saved_run=SavedRun(setup),
        view_state=ViewState(**view_keys, checked=tuple(scene.get("checked", ViewState.checked))),
        **{name: scene.get(name, "") for name in ("caption", "question", "answer")},
        controls=tuple(scene["controls"]) if "controls" in scene else None,
        opens_trained=scene.get("trained", False),
        race={
            name: rival
            for setting, values in scene.get("race", {}).items()
            for name, rival in race_of(setting, values).items()
        },
        figures=tuple(PublishedValue(*each) for each in scene.get("published", {}).items()),
    )
