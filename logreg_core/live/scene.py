"""Everything the user has chosen (a Setup), and what is worked out from it (a Scene)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from logreg_core.analysis.plane import Axes, Plane, plane_of
from logreg_core.data.added import with_feature, without_added
from logreg_core.data.building import build_problem, check_features
from logreg_core.data.formulas import Formula
from logreg_core.data.pairs import Pair, informative_pairs
from logreg_core.data.problem import Problem
from logreg_core.data.table import Table
from logreg_core.data.task import Task, is_measurement, middle_cut, task_from_names
from logreg_core.settings import Settings
from logreg_core.training.defaults import rule_for

PANELS = 6


@dataclass(frozen=True)
class Setup:
    table: Table
    task: Task  # with `on_pair`, its features are those on offer for the axes
    settings: Settings
    axes: Axes | None = None  # None picks an informative pair
    on_pair: bool = True  # train on the two plotted features only

    def with_settings(self, values: Mapping[str, Any]) -> "Setup":
        return replace(self, settings=replace(self.settings, **values))

    def with_axis(self, which: int, feature: int) -> "Setup":
        """Choosing the feature that is on the other axis swaps the two."""
        assert self.axes is not None
        x, y = self.axes
        if which == 0:
            return replace(self, axes=(feature, x if feature == y else y))
        return replace(self, axes=(y if feature == x and y is not None else x, feature))

    def with_features(self, features: tuple[int, ...] | None) -> "Setup":
        """Train on these, or with None on the plotted pair."""
        on_offer = self.table.usable_features(self.task.target)
        task = replace(self.task, features=on_offer if features is None else features)
        # A model that ignores both axes would leave the plot blank.
        in_view = self.axes is not None and not set(self.axes).isdisjoint(task.features)
        return replace(
            self, task=task, on_pair=features is None, axes=self.axes if in_view else None
        )

    def with_classes(self, kept: tuple[int, ...], positive: int | None) -> "Setup":
        positive = positive if positive in kept else None
        return replace(self, task=replace(self.task, classes=kept, positive=positive))

    def with_target(self, target: int, cut: float | None) -> "Setup":
        if target == self.task.target:
            return replace(self, task=Task(target, self.task.features, cut=cut))
        return Setup(
            self.table, Task(target, self.table.usable_features(target), cut=cut), self.settings
        )

    def with_added(self, formula: Formula) -> "Setup":
        """A feature made of the plotted pair joins their model. Any other takes the y axis."""
        assert self.axes is not None
        table, added = with_feature(self.table, formula), len(self.table.columns)
        setup = replace(
            self, table=table, task=replace(self.task, features=(*self.task.features, added))
        )
        in_model = not self.on_pair or added in setup.features_for(self.axes)
        return setup if in_model else setup.with_axis(1, added)

    def without_added(self) -> "Setup":
        table = without_added(self.table)
        kept = tuple(each for each in self.task.features if each < len(table.columns))
        axes = (
            self.axes if self.axes and {*self.axes} <= {None, *range(len(table.columns))} else None
        )
        return replace(self, table=table, task=replace(self.task, features=kept), axes=axes)

    def features_for(self, axes: Axes) -> tuple[int, ...]:
        """Those of a model on this pair: the two, and any added feature made of them alone."""
        shown = {*axes}
        return tuple(
            n for n in self.task.features if n in shown or {*self.table.sources_of(n)} <= shown
        )

    @property
    def trained_task(self) -> Task:
        if not self.on_pair or self.axes is None:
            return self.task
        return replace(self.task, features=self.features_for(self.axes))


@dataclass(frozen=True, eq=False)
class Scene:
    setup: Setup
    plane: Plane
    pairs: tuple[Pair, ...]  # the panels of "All pairs"

    @property
    def problem(self) -> Problem:
        return self.plane.problem

    @property
    def axes(self) -> Axes:
        assert self.setup.axes is not None
        return self.setup.axes

    def serves(self, setup: Setup) -> bool:
        """Whether this scene's problem, and so its run, is also that of `setup`."""
        return (
            setup.table is self.setup.table
            and setup.trained_task == self.problem.task
            and not setup.settings.needs_new_run(self.setup.settings)
        )


def stage(setup: Setup, earlier: Scene | None = None, problem: Problem | None = None) -> Scene:
    """The scene for a setup. It keeps what it can of the earlier one, or uses a ready `problem`."""
    check_features(setup.table, setup.task)
    if earlier and _ranked_by(earlier.setup) == _ranked_by(setup):
        pairs = earlier.pairs
    else:
        pairs = tuple(informative_pairs(setup.table, setup.task, setup.settings)[:PANELS])

    axes = setup.axes or _first_axes(setup, pairs)
    setup = replace(setup, axes=axes)
    if earlier and earlier.serves(setup):
        problem = earlier.problem
        if axes == earlier.axes:
            return Scene(setup, earlier.plane, pairs)
    problem = problem or build_problem(setup.table, setup.trained_task, setup.settings)
    # Slow on a big table, so they are worked out here, off the GUI thread.
    _ = (
        problem.curvature,
        problem.places,
        problem.terms.to_own_units,
        rule_for(problem, setup.settings),
    )
    return Scene(setup, plane_of(problem, axes), pairs)


def _ranked_by(setup: Setup) -> tuple[object, ...]:
    settings = setup.settings
    return setup.table, setup.task, settings.seed, settings.test_share, settings.split


def _first_axes(setup: Setup, pairs: tuple[Pair, ...]) -> Axes:
    customary = setup.table.first_pair
    if customary and set(customary) <= set(setup.task.features):
        return customary
    return pairs[0] if pairs else (setup.task.features[0], None)


def first_setup(table: Table, settings: Settings) -> Setup:
    """How a table is first shown. A measurement becomes the class by being cut in two."""
    numbers = [n for n, c in enumerate(table.columns) if c.kind == "number" and not c.left_out]
    target = numbers[-1] if table.target is None and numbers else table.target
    if target in numbers and (table.target is None or is_measurement(table.columns[target])):
        cut = middle_cut(table.columns[target])
        return Setup(table, Task(target, table.usable_features(target), cut=cut), settings)
    return Setup(table, task_from_names(table), settings)
