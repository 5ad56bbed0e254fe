"""Lessons: short runs of scenes. Those built in are data files, and their results are all live."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from logreg_core.data.loading import load
from logreg_core.data.source import Shape
from logreg_core.data.table import Table
from logreg_core.data.task import task_from_names
from logreg_core.formatting import listed
from logreg_core.model.fit import RunState
from logreg_core.project.setup import Race, SavedRun, Setup, race_of_alphas
from logreg_core.settings import Settings

MOST_SCENES = 200


_LIVE: dict[str, Callable[[RunState], str]] = {
    "steps": lambda run: listed(f"{steps:,}" for steps in run.snapshot.steps),
    "test rows correct": lambda run: (
        f"{run.evaluation.test.correct} of {run.evaluation.test.n_rows}"
    ),
    "θ": lambda run: ", ".join(f"{each:.2f}" for each in run.snapshot.theta[0, :9]).replace(
        "-", "−"
    ),
}


@dataclass(frozen=True)
class ViewState:
    """What the window shows, by keys that no title changes. An unknown key is ignored."""

    view: str = "boundary"
    panel: str = "results"
    checked: tuple[str, ...] = ("log-steps", "optimum")  # the check boxes beside the plots
    speed: str = "auto"
    tool: str = ""
    score: int | None = None  # whose weights are in focus
    slice: Mapping[int, float] = field(default_factory=dict)


class PublishedValue(NamedTuple):
    """A published figure, to stand beside the run's own."""

    what: str
    published: str

    def live(self, run: RunState | None) -> str:
        return _LIVE[self.what](run) if run and self.what in _LIVE else "…"


@dataclass(frozen=True, eq=False)
class LessonScene:
    saved_run: SavedRun
    view_state: ViewState = field(default_factory=ViewState)
    caption: str = ""
    question: str = ""
    answer: str = ""  # shown once the run has ended
    controls: tuple[str, ...] | None = None  # None shows them all
    from_start: bool = False  # and not at the step that its run was kept at
    race: Race = field(default_factory=dict)
    figures: tuple[PublishedValue, ...] = ()


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str = "My lesson"
    scenes: tuple[LessonScene, ...] = ()


def built_in_lessons() -> dict[str, Mapping[str, Any]]:
    """Each title, with what `lesson_from` makes a lesson of."""
    found = sorted((files("logreg_assets") / "lessons").iterdir(), key=lambda each: each.name)
    written = (tomllib.loads(file.read_text(encoding="utf-8")) for file in found)
    return {each["title"]: each for each in written}


def lesson_from(written: Mapping[str, Any]) -> Lesson:
    """What a lesson says outside its scenes holds in each of them, unless that says otherwise."""
    tables: dict[str | Shape, Table] = {}
    scenes = []
    for own in written["scenes"]:
        scene = {
            **written,
            **own,
            "settings": written.get("settings", {}) | own.get("settings", {}),
        }
        source = scene["data"] if isinstance(scene["data"], str) else Shape(**scene["data"])
        if source not in tables:
            tables[source] = load(source)
        scenes.append(_scene_from(scene, tables[source]))
    return Lesson(written["title"], tuple(scenes))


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
    looks = {name: scene[name] for name in ("view", "panel", "speed", "tool") if name in scene}
    return LessonScene(
        saved_run=SavedRun(setup),
        view_state=ViewState(**looks, checked=tuple(scene.get("checked", ViewState.checked))),
        **{name: scene.get(name, "") for name in ("caption", "question", "answer")},
        controls=tuple(scene["controls"]) if "controls" in scene else None,
        race=race_of_alphas(scene.get("race", ())),
        figures=tuple(PublishedValue(*each) for each in scene.get("published", {}).items()),
    )
