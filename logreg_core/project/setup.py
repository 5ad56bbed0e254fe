"""`Setup`, which is all that the user has chosen, and `SavedRun`, a setup with its recording."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from logreg_core.arrays import Matrix
from logreg_core.data.checks import DataRemedy, Question, ask_first, cut_question
from logreg_core.data.edits import with_feature, without_added_features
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

# After a change to one of these, initial weights that were set by hand no longer apply.
_RESETS_START = {"init", "seed", "scale", "degree", "multiclass", "test_share", "split", "missing"}

RaceSettings = Mapping[str, Any]  # those in which a run of a race differs from the current run
Race = Mapping[str, RaceSettings]  # by the name of each run


@dataclass(frozen=True, eq=False)
class Setup:
    """The user's choices: table, task, settings, plotted features and initial weights.

    It is immutable: each `with_` method returns a changed copy.
    """

    table: Table
    task: Task  # with `on_pair`, its features are the candidates for the axes
    settings: Settings
    axes: Axes | None = None  # None picks an informative pair
    on_pair: bool = True  # train on the two plotted features only
    start: Matrix | None = None  # initial weights set by hand, which override `settings.init`

    def with_settings(self, values: Mapping[str, Any]) -> "Setup":
        """Change some settings. Choosing `init` discards initial weights that were set by hand."""
        start = None if "init" in values else self.start
        return replace(self, settings=replace(self.settings, **values), start=start)

    def with_settings_of(self, run: Snapshot) -> "Setup":
        """Take the settings of a snapshot, except the threshold, which does not affect training."""
        return replace(self, settings=replace(run.settings, threshold=self.settings.threshold))

    def with_axis(self, which: int, feature: int | None) -> "Setup":
        """Plot a feature on axis 0 (x) or 1 (y). If it is on the other axis, swap the two."""
        assert self.axes is not None
        x, y = self.axes
        if which == 0 and feature is not None:
            return replace(self, axes=(feature, x if feature == y else y))
        return replace(self, axes=(y if feature == x and y is not None else x, feature))

    def with_features(self, features: tuple[int, ...] | None) -> "Setup":
        """Train on these features, or on the plotted pair if `features` is None."""
        task = replace(self.task, features=self.usable_features if features is None else features)
        # A model that ignores both axes would leave the plot blank.
        in_view = self.axes is not None and not set(self.axes).isdisjoint(task.features)
        axes = self.axes if in_view else None
        return replace(self, task=task, on_pair=features is None, axes=axes)

    def with_classes(self, kept: tuple[int, ...] | None, positive: int | None) -> "Setup":
        """Use only the `kept` classes (None for all), with `positive` if it is among them."""
        positive = positive if kept is None or positive in kept else None
        return replace(self, task=replace(self.task, classes=kept, positive=positive))

    def with_target(self, target: int, cut: float | None) -> "Setup":
        """Choose the class column and its cut. A different column resets the features and axes."""
        kept = default_classes(class_column(self.table, target, cut))
        task = replace(self.task, target=target, classes=kept, positive=None, cut=cut)
        if target == self.task.target:
            return replace(self, task=task)
        task = replace(task, features=self.table.usable_features(target))
        return Setup(self.table, task, self.settings)

    def with_reference(self, feature: int, level: int) -> "Setup":
        """Set the reference level of a categorical feature."""
        references = dict(self.task.references) | {feature: level}
        return replace(self, task=replace(self.task, references=tuple(references.items())))

    def with_remedy(self, remedy: DataRemedy) -> "Setup":
        """Apply a data check's remedy, of a kind that does not need the file to be read again."""
        setup = replace(self, task=replace(self.task, **remedy.task))
        if not remedy.read_options:
            return setup
        if "kinds" in remedy.read_options:  # a formula cannot be made of a category
            changed = set(map(self.table.find, remedy.read_options["kinds"]))
            added = (column.formula for column in self.table.columns if column.formula)
            if any(not changed.isdisjoint(formula.sources) for formula in added):
                raise InputError("An added feature is made from that column. Remove it first.")
        table = replace(self.table, target=self.task.target)
        table = with_kinds_and_roles(table, remedy.read_options)
        kept = tuple(n for n in self.task.features if not table.columns[n].left_out)
        task = replace(setup.task, features=kept)
        return replace(self, table=table, task=task, axes=self._axes_if_among(kept))

    def with_added(self, formula: Formula) -> "Setup":
        """Add a computed feature, and put it on the y axis if it would not otherwise be used."""
        assert self.axes is not None
        added = len(self.table.columns)
        task = replace(self.task, features=(*self.task.features, added))
        setup = replace(self, table=with_feature(self.table, formula), task=task)
        in_model = not self.on_pair or added in setup.features_for(self.axes)
        return setup if in_model else setup.with_axis(1, added)

    def without_added_features(self) -> "Setup":
        """Remove all computed features."""
        table = without_added_features(self.table)
        columns = range(len(table.columns))
        task = replace(self.task, features=tuple(n for n in self.task.features if n in columns))
        return replace(self, table=table, task=task, axes=self._axes_if_among(columns))

    def _axes_if_among(self, columns: Iterable[int]) -> Axes | None:
        return self.axes if self.axes and {*self.axes} <= {None, *columns} else None

    def features_for(self, axes: Axes) -> tuple[int, ...]:
        """The features of a model on `axes`: those two, and any computed from them alone."""
        shown = {*axes}
        return tuple(
            n for n in self.task.features if n in shown or {*self.table.sources_of(n)} <= shown
        )

    def can_continue_as(self, other: "Setup") -> bool:
        """Whether a run of this setup could continue under `other`, given the same rows."""
        is_same_task = self.trained_task == other.trained_task
        is_same_run = not self.settings.needs_new_run(other.settings)
        return is_same_task and is_same_run and self.has_same_columns(other)

    def has_same_columns(self, other: "Setup") -> bool:
        """Whether both setups have the same column names, class column and classes."""

        def layout(setup: Setup) -> object:
            classes = class_column(setup.table, setup.task.target, setup.task.cut).levels
            return [each.name for each in setup.table.columns], setup.task.target, tuple(classes)

        return layout(self) == layout(other)

    def keeps_initial_weights(self, earlier: "Setup") -> bool:
        """Whether the initial weights of `earlier` still apply to this setup."""
        changed = self.settings.differences(earlier.settings)
        is_same_data = self.table is earlier.table and self.trained_task == earlier.trained_task
        return is_same_data and _RESETS_START.isdisjoint(changed)

    @property
    def usable_features(self) -> tuple[int, ...]:
        return self.table.usable_features(self.task.target)

    @property
    def trained_task(self) -> Task:
        """The task that is trained: with `on_pair`, it has only the plotted features."""
        if not self.on_pair or self.axes is None:
            return self.task
        return replace(self.task, features=self.features_for(self.axes))


def default_setup(table: Table, settings: Settings, cut: float | None = None) -> Setup:
    """The default setup for a new table. Raises `Question` if the user must decide something."""
    target = ask_first(table, table.target)
    if cut is None and needs_a_cut(table.columns[target]):
        raise Question(cut_question(table.columns[target]), table)
    return Setup(table, task_from_names(table, cut=cut), settings)


def default_axes(setup: Setup, pairs: Sequence[Pair]) -> Axes:
    """The features to plot: the table's usual pair, the first of `pairs`, or the first feature."""
    pair = setup.table.first_pair
    if pair and set(pair) <= set(setup.task.features):
        return pair
    return pairs[0] if pairs else (setup.task.features[0], None)


@dataclass(frozen=True, eq=False)
class SavedRun:
    """A setup and, if it has a run, the recording of that run."""

    setup: Setup
    recording: Recording | None = None

    @classmethod
    def of(cls, setup: Setup, state: RunState) -> Self:
        """Save a run whose state is already known, so that it need not be replayed."""
        saved_run = cls(setup.with_settings_of(state.snapshot), state.recording)
        vars(saved_run)["state"] = state  # fills the cached property
        return saved_run

    @cached_property
    def state(self) -> RunState:
        """The run at the step that it was saved at."""
        return run_state_of(Timeline.resumed(recording_of(self)), self.setup.settings.threshold)


def recording_of(saved_run: SavedRun) -> Recording:
    """A saved run's recording. Raises `InputError` where it has none."""
    if saved_run.recording is None:
        raise InputError("There is no model yet. It takes rows of two classes, and training.")
    return saved_run.recording


def fit_of(saved_run: SavedRun, keep_going: Callable[[int], bool] = lambda step: False) -> Fit:
    """The `Fit` of a saved run at its saved step, or trained further while `keep_going(step)`."""
    fit = train(Timeline.resumed(recording_of(saved_run)), keep_going)
    settings = saved_run.setup.with_settings_of(fit.snapshot).settings
    return replace(fit, snapshot=replace(fit.snapshot, settings=settings))


def saved_run_of(fit: Fit) -> SavedRun:
    """Convert a `Fit` to a `SavedRun`.

    An exact fit is recorded as one jump to the optimum. A model that has no optimum starts at the
    solver's last weights.
    """
    problem, recording, optimum = fit.problem, fit.recording, fit.solved
    if optimum:
        initial = starting_weights(problem, fit.settings)
        start = np.where(optimum.attained[:, None], initial, optimum.theta)
        timeline = Timeline(problem, fit.settings, start)
        if optimum.attained.any():
            timeline.schedule(Jump(1, optimum.theta, optimum.attained))
            timeline.move_towards(1)
        recording = timeline.recording()
    return SavedRun(Setup(problem.table, problem.task, fit.settings, on_pair=False), recording)


def race_of_alphas(alphas: Iterable[float]) -> Race:
    """A race with one run for each learning rate."""
    return {f"α {short_number(alpha)}": {"alpha": alpha} for alpha in alphas}
