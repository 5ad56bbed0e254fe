"""Everything that the user has chosen, and a saved run: those choices with their recording."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from logreg_core.arrays import Matrix
from logreg_core.data.checks import DataRemedy, Question, ask_first, cut_question
from logreg_core.data.edits import with_feature, without_added
from logreg_core.data.loading import with_kinds_and_roles
from logreg_core.data.table import Formula, Table
from logreg_core.data.task import Task, class_column, default_classes, needs_a_cut, task_from_names
from logreg_core.errors import InputError
from logreg_core.formatting import short_number
from logreg_core.model.fit import Fit, RunState, run_state_of, train
from logreg_core.plotting.pairs import Pair
from logreg_core.plotting.plane import Axes
from logreg_core.settings import Settings
from logreg_core.training.defaults import starting_weights
from logreg_core.training.snapshot import Jump, Recording, Snapshot
from logreg_core.training.timeline import Timeline

if TYPE_CHECKING:
    pass
if TYPE_CHECKING:
    pass


# Weights mean something else, or are asked to start elsewhere, once one of these changes.
_OUTDATE_A_START = {
    "init",
    "seed",
    "scale",
    "degree",
    "multiclass",
    "test_share",
    "split",
    "missing",
}
Rival = Mapping[str, Any]  # the settings in which a run of a race differs from the lead
Race = Mapping[str, Rival]


@dataclass(frozen=True, eq=False)
class Setup:
    table: Table
    task: Task  # with `on_pair`, its features are those on offer for the axes
    settings: Settings
    axes: Axes | None = None  # None picks an informative pair
    on_pair: bool = True  # train on the two plotted features only
    start: Matrix | None = None  # weights set by hand, in place of the start that the settings name

    def with_settings(self, values: Mapping[str, Any]) -> "Setup":
        start = None if "init" in values else self.start
        return replace(self, settings=replace(self.settings, **values), start=start)

    def as_of(self, run: Snapshot) -> "Setup":
        """With the settings of that step. The threshold is no part of training, so it stays."""
        return replace(self, settings=replace(run.settings, threshold=self.settings.threshold))

    def with_axis(self, which: int, feature: int | None) -> "Setup":
        """Choosing the feature that is on the other axis swaps the two."""
        assert self.axes is not None
        x, y = self.axes
        if which == 0 and feature is not None:
            return replace(self, axes=(feature, x if feature == y else y))
        return replace(self, axes=(y if feature == x and y is not None else x, feature))

    def with_features(self, features: tuple[int, ...] | None) -> "Setup":
        """Train on these, or with None on the plotted pair."""
        task = replace(self.task, features=self.usable_features if features is None else features)
        # A model that ignores both axes would leave the plot blank.
        in_view = self.axes is not None and not set(self.axes).isdisjoint(task.features)
        return replace(
            self, task=task, on_pair=features is None, axes=self.axes if in_view else None
        )

    def with_classes(self, kept: tuple[int, ...] | None, positive: int | None) -> "Setup":
        positive = positive if kept is None or positive in kept else None
        return replace(self, task=replace(self.task, classes=kept, positive=positive))

    def with_target(self, target: int, cut: float | None) -> "Setup":
        kept = default_classes(class_column(self.table, target, cut))
        task = replace(self.task, target=target, classes=kept, positive=None, cut=cut)
        if target == self.task.target:
            return replace(self, task=task)
        return Setup(
            self.table, replace(task, features=self.table.usable_features(target)), self.settings
        )

    def with_reference(self, feature: int, level: int) -> "Setup":
        """Compare a category's other levels with this one."""
        references = dict(self.task.references) | {feature: level}
        return replace(self, task=replace(self.task, references=tuple(references.items())))

    def with_remedy(self, remedy: DataRemedy) -> "Setup":
        """Apply a check's remedy that needs no new reading of the file."""
        setup = replace(self, task=replace(self.task, **remedy.task))
        if not remedy.read_options:
            return setup
        if "kinds" in remedy.read_options:  # a formula cannot be made of a category
            changed = set(map(self.table.find, remedy.read_options["kinds"]))
            added = (column.formula for column in self.table.columns if column.formula)
            if any(not changed.isdisjoint(formula.sources) for formula in added):
                raise InputError("An added feature is made from that column. Remove it first.")
        table = with_kinds_and_roles(
            replace(self.table, target=self.task.target), remedy.read_options
        )
        kept = tuple(n for n in self.task.features if not table.columns[n].left_out)
        axes = self.axes if self.axes and {*self.axes} <= {None, *kept} else None
        return replace(setup, table=table, task=replace(setup.task, features=kept), axes=axes)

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

    def trains_like(self, other: "Setup") -> bool:
        """Whether a run of one could go on as the other's, were their rows the same."""
        is_same_task = self.trained_task == other.trained_task
        is_same_run = not self.settings.needs_new_run(other.settings)
        return is_same_task and is_same_run and self.has_the_columns_of(other)

    def has_the_columns_of(self, other: "Setup") -> bool:
        def layout(setup: Setup) -> object:
            classes = class_column(setup.table, setup.task.target, setup.task.cut).levels
            return [each.name for each in setup.table.columns], setup.task.target, tuple(classes)

        return layout(self) == layout(other)

    def keeps_the_start_of(self, earlier: "Setup") -> bool:
        changed = self.settings.differences(earlier.settings)
        is_alike = self.table is earlier.table and self.trained_task == earlier.trained_task
        return is_alike and _OUTDATE_A_START.isdisjoint(changed)

    @property
    def usable_features(self) -> tuple[int, ...]:
        return self.table.usable_features(self.task.target)

    @property
    def trained_task(self) -> Task:
        if not self.on_pair or self.axes is None:
            return self.task
        return replace(self.task, features=self.features_for(self.axes))


def first_setup(table: Table, settings: Settings, cut: float | None = None) -> Setup:
    """How a table is first shown. Raises a `Question` where its class is not clear."""
    target = ask_first(table, table.target)
    if cut is None and needs_a_cut(table.columns[target]):
        raise Question(cut_question(table.columns[target]), table)
    return Setup(table, task_from_names(table, cut=cut), settings)


def default_axes(setup: Setup, pairs: Sequence[Pair]) -> Axes:
    customary = setup.table.first_pair
    if customary and set(customary) <= set(setup.task.features):
        return customary
    return pairs[0] if pairs else (setup.task.features[0], None)


@dataclass(frozen=True, eq=False)
class SavedRun:
    """What was chosen, and the run that came of it."""

    setup: Setup
    recording: Recording | None = None

    @classmethod
    def of(cls, setup: Setup, state: RunState) -> Self:
        """A run that is on show, whose state need not be restored."""
        saved_run = cls(setup.as_of(state.snapshot), state.recording)
        vars(saved_run)["state"] = state
        return saved_run

    @cached_property
    def state(self) -> RunState:
        """The run at the step that it was saved at."""
        return run_state_of(Timeline.resumed(recording_of(self)), self.setup.settings.threshold)


def race_of_alphas(alphas: Iterable[float]) -> Race:
    return {f"α {short_number(alpha)}": {"alpha": alpha} for alpha in alphas}


def recording_of(saved_run: SavedRun) -> Recording:
    """A saved run's recording. Raises `InputError` where it has none."""
    if saved_run.recording is None:
        raise InputError("There is no model yet. It takes rows of two classes, and training.")
    return saved_run.recording


def fit_of(saved_run: SavedRun, keep_going: Callable[[int], bool] = lambda step: False) -> Fit:
    """A saved run at the step that it was saved at, or trained on while `keep_going(step)`."""
    fit = train(Timeline.resumed(recording_of(saved_run)), keep_going)
    settings = saved_run.setup.as_of(fit.snapshot).settings
    return replace(fit, snapshot=replace(fit.snapshot, settings=settings))


def saved_run_of(fit: Fit) -> SavedRun:
    """An exact fit becomes a jump. A model that has no optimum starts where the solver ended."""
    problem, recording, best = fit.problem, fit.recording, fit.optimum if fit.solved else None
    if best:
        start = np.where(
            best.attained[:, None], starting_weights(problem, fit.settings), best.theta
        )
        timeline = Timeline(problem, fit.settings, start)
        if best.attained.any():
            timeline.schedule(Jump(1, best.theta, best.attained))
            timeline.move_towards(1)
        recording = timeline.recording()
    return SavedRun(Setup(problem.table, problem.task, fit.settings, on_pair=False), recording)
