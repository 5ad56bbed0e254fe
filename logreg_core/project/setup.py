"""`Setup`, which is all that the user has chosen, and `SavedRun`, a setup with its recording."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from logreg_core.arrays import Matrix
from logreg_core.data.checks import DataRemedy, Question, ask_first, cut_question
from logreg_core.data.features import (
    carried_over,
    relabelled,
    renamed,
    with_added,
    with_level_names,
    without_added_features,
)
from logreg_core.data.formula_parser import parse_condition
from logreg_core.data.loading import with_kinds_and_roles
from logreg_core.data.pixels import pixel_grid
from logreg_core.data.table import Table
from logreg_core.data.task import Task, class_column, default_classes, needs_a_cut, task_from_names
from logreg_core.errors import InputError
from logreg_core.formatting import short_number
from logreg_core.model.analysis import Analysis
from logreg_core.model.fit import Fit, RunState, run_state_of, train
from logreg_core.plotting.pairs import Pair
from logreg_core.plotting.plane import Axes
from logreg_core.settings import Settings
from logreg_core.training.defaults import starting_weights
from logreg_core.training.firth import solve_firth, why_not_firth
from logreg_core.training.snapshot import Jump, Recording, Snapshot
from logreg_core.training.timeline import Timeline

# After a change to one of these, initial weights that were set by hand no longer apply.
_RESETS_START = {"init", "seed", "scale", "degree", "multiclass", "test_share", "split", "missing"}

RaceSettings = Mapping[str, Any]  # those in which a run of a race differs from the current run
Race = Mapping[str, RaceSettings]  # by the name of each run
RACED_SYMBOLS = {"alpha": "α", "l2": "λ", "l1": "λ"}


@dataclass(frozen=True)
class ExplainOptions:
    """The choices that only Explain and the report use."""

    firth: bool = False
    comparison: tuple[int, int] | None = None  # levels of the class column: one against another
    units: Mapping[int, float] = field(default_factory=dict)  # the step of a feature's odds ratio
    per_deviation: bool = False  # odds ratios are for a standard deviation instead
    costs: tuple[float, float] = (1.0, 1.0)  # of a miss and of a false alarm


@dataclass(frozen=True, eq=False)
class Setup:
    """The user's choices: table, task, settings, plotted features and initial weights.

    It is immutable: each `with_` method returns a changed copy.
    """

    table: Table
    task: Task  # Explain uses all its features, and so does Learn unless `on_pair`
    settings: Settings
    axes: Axes | None = None  # None picks an informative pair
    on_pair: bool = True  # train on the two plotted features only
    start: Matrix | None = None  # initial weights set by hand, which override `settings.init`
    explain: ExplainOptions = field(default_factory=ExplainOptions)

    def analysis(self) -> Analysis:
        """A new analysis of the model that Explain shows: the optimum, with no random test rows."""
        settings = replace(self.settings, test_share=0)
        return Analysis(self.table, self.task, settings, self.explain.firth)

    @property
    def model_key(self) -> Hashable:
        """All that the result of `analysis` depends on."""
        settings = self.settings
        penalties = settings.l1, settings.l2, settings.class_weight, self.explain.firth
        return (
            self.table,
            self.task,
            penalties,
            settings.degree,
            settings.scale,
            settings.missing,
            settings.seed,
        )

    def with_explain(self, **changes: Any) -> "Setup":
        return replace(self, explain=replace(self.explain, **changes))

    def with_firth(self) -> "Setup":
        """Use Firth's method in Explain, in place of any penalty or class weights."""
        return self.with_settings({"l1": 0, "l2": 0, "class_weight": "none"}).with_explain(
            firth=True
        )

    def with_settings(self, values: Mapping[str, Any]) -> "Setup":
        """Change some settings. Choosing `init` discards initial weights that were set by hand."""
        start = None if "init" in values else self.start
        setup = replace(self, settings=(settings := replace(self.settings, **values)), start=start)
        is_plain = not (settings.l1 or settings.l2) and settings.class_weight == "none"
        return setup if is_plain else setup.with_explain(firth=False)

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

    def with_features(self, features: Iterable[int] | None) -> "Setup":
        """Train on these features, or on the plotted pair if `features` is None."""
        if features is None:
            return replace(self, on_pair=True)
        return replace(self, on_pair=False).with_task(self.task.with_features(features))

    def with_task(self, task: Task) -> "Setup":
        """Change the task. The axes stay, unless the run would then use neither of them."""
        in_view = self.on_pair or not set(self.axes or ()).isdisjoint(task.features)
        return replace(self, task=task, axes=self.axes if in_view else None)

    def with_conditions(self, **texts: str) -> "Setup":
        """Set `where` or `test_where` from its text. Empty text removes it."""
        parsed: dict[str, Any] = {
            name: parse_condition(self.table, text) if text.strip() else None
            for name, text in texts.items()
        }
        return replace(self, task=replace(self.task, **parsed))

    def with_classes(self, kept: tuple[int, ...] | None, positive: int | None) -> "Setup":
        """Use only the `kept` classes (None for all), with `positive` if it is among them."""
        positive = positive if kept is None or positive in kept else None
        setup = replace(self, task=replace(self.task, classes=kept, positive=positive))
        has_two = positive is not None or len(kept or ()) == 2
        return setup if has_two else setup.with_explain(firth=False)

    def with_target(self, target: int, cut: float | None) -> "Setup":
        """Choose the class column and its cut. A different column resets the features and axes."""
        kept = default_classes(self.table, class_column(self.table, target, cut))
        task = replace(self.task, target=target, classes=kept, positive=None, cut=cut)
        if target == self.task.target:
            return replace(self, task=task).with_explain(firth=False, comparison=None)
        task = task.with_features(self.table.usable_features(target))
        return Setup(self.table, task, self.settings, on_pair=self.on_pair)

    def with_reference(self, feature: int, level: int) -> "Setup":
        """Set the reference level of a categorical feature."""
        references = dict(self.task.references) | {feature: level}
        return replace(self, task=replace(self.task, references=tuple(references.items())))

    def with_remedy(self, remedy: DataRemedy) -> "Setup":
        """Apply a data check's remedy, of a kind that does not need the file to be read again."""
        setup = replace(self, task=replace(self.task, **remedy.task))
        return setup.with_columns(remedy.read_options) if remedy.read_options else setup

    def with_columns(self, changes: Mapping[str, Any]) -> "Setup":
        """Change the `kinds` or `roles` of features, as in `ReadOptions`."""
        return self.with_table(
            with_kinds_and_roles(replace(self.table, target=self.task.target), changes)
        )

    def after_reading_again(self, fresh: "Setup") -> "Setup":
        """The default setup of a table, with this one's choices if the columns are the same."""

        def layout(setup: Setup) -> object:
            own = without_added_features(setup.table).columns
            return (
                [each.original_name or each.name for each in own],
                setup.task.target,
                setup.task.cut,
            )

        if layout(self) != layout(fresh):
            return fresh
        try:
            return replace(self.with_table(fresh.with_names_of(self.table).table), start=None)
        except InputError:  # a formula or a condition has no meaning in the table as it is now
            return fresh

    def with_table(self, table: Table) -> "Setup":
        """Move to a table with the same columns, keeping the features, formulas and conditions."""
        table, task = carried_over(self.task, self.table, table)
        before, now = (class_column(each, task.target, task.cut) for each in (self.table, table))
        if tuple(before.levels) != tuple(now.levels):
            task = replace(task, classes=default_classes(table, now), positive=None)
        own = (n for n in table.usable_features(task.target) if not table.columns[n].formula)
        units = {
            n: unit
            for n, unit in self.explain.units.items()
            if n in task.features and not table.columns[n].formula
        }
        return replace(self, table=table, task=task, axes=self._axes_if_among(own)).with_explain(
            units=units
        )

    def with_name(self, column: int, name: str) -> "Setup":
        """Rename a column."""
        return replace(self, table=renamed(self.table, column, name))

    def with_names_of(self, other: Table) -> "Setup":
        """Take the names that the user gave to the columns and levels of a copy of this table."""
        setup = self
        for n, (own, new) in enumerate(zip(self.table.columns, other.columns, strict=False)):
            if own.formula or (own.original_name or own.name) != (new.original_name or new.name):
                continue
            setup = setup if own.name == new.name else setup.with_name(n, new.name)
            if new.original_levels and tuple(own.levels) != tuple(new.levels):
                is_category = own.kind == "category" or n == self.task.target
                if is_category and new.original_levels == (
                    own.original_levels or tuple(own.as_category.levels)
                ):
                    setup = setup.with_level_names(n, dict(enumerate(new.levels)))
        return setup

    def with_level_names(self, column: int, names: Mapping[int, str]) -> "Setup":
        """Rename some levels of a category, or of the class column."""
        if column == self.task.target and self.task.cut is not None:
            raise InputError("Classes that are cut from a number are named by the cut.")
        # As a category, a column of numbers has other values, so its conditions are parsed again.
        setup = self.with_table(with_level_names(self.table, column, {}))
        table = with_level_names(setup.table, column, names)
        where, test_where = (
            each and relabelled(each, table) for each in (setup.task.where, setup.task.test_where)
        )
        task = replace(setup.task, where=where, test_where=test_where)
        return replace(setup, table=table, task=task)

    def with_added(self, text: str, is_plotted: bool = False) -> "Setup":
        """Add a formula or an interaction. With `is_plotted`, make sure that the run uses it."""
        table, task = with_added(self.table, self.task, text)
        setup = replace(self, table=table, task=task)
        if (
            not (is_plotted and self.on_pair and self.axes)
            or setup.trained_task != self.trained_task
        ):
            return setup
        if task.interactions != self.task.interactions:
            return replace(setup, on_pair=False)
        return setup.with_axis(1, task.features[-1])

    def without_added_features(self) -> "Setup":
        """Remove all formulas and interactions."""
        table = without_added_features(self.table)
        columns = range(len(table.columns))
        features = [n for n in self.task.features if n in columns] or table.usable_features(
            self.task.target
        )
        task = replace(self.task, interactions=()).with_features(features)
        units = {n: unit for n, unit in self.explain.units.items() if n in columns}
        return replace(
            self, table=table, task=task, axes=self._axes_if_among(columns)
        ).with_explain(units=units)

    def _axes_if_among(self, columns: Iterable[int]) -> Axes | None:
        return self.axes if self.axes and {*self.axes} <= {None, *columns} else None

    def features_for(self, axes: Axes) -> tuple[int, ...]:
        """The features of a model on `axes`: those two, and any computed from them alone."""
        shown = {n for n in axes if n is not None}
        made = (n for n in self.task.features if n in shown or {*self.table.sources_of(n)} <= shown)
        return tuple(sorted({*shown, *made}))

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
    def plotted_task(self) -> Task:
        """The task whose features are the candidates for the axes."""
        return replace(self.task, interactions=()).with_features(
            self.usable_features if self.on_pair else self.task.features
        )

    @property
    def trained_task(self) -> Task:
        """The task that is trained: with `on_pair`, it has only the plotted features."""
        if not self.on_pair or self.axes is None:
            return self.task
        return self.task.with_features(self.features_for(self.axes))


def default_setup(table: Table, settings: Settings, cut: float | None = None) -> Setup:
    """The default setup for a new table. Raises `Question` if the user must decide something."""
    table = ask_first(table, is_cut=cut is not None)
    target = table.target
    assert target is not None
    if cut is None and needs_a_cut(table.columns[target]):
        raise Question(cut_question(table.columns[target]), table)
    task = task_from_names(table, cut=cut)
    on_all = len(task.features) > 2 and bool(table.is_users_own or pixel_grid(table))
    return Setup(table, task, settings, on_pair=not on_all)


def default_axes(setup: Setup, pairs: Sequence[Pair]) -> Axes:
    """The features to plot: the table's usual pair, the first of `pairs`, or the first feature."""
    pair = setup.table.first_pair
    if pair and set(pair) <= set(setup.plotted_task.features):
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
    fit = replace(fit, snapshot=replace(fit.snapshot, settings=settings))
    if saved_run.setup.explain.firth and fit.is_at_optimum and not why_not_firth(fit.problem):
        firth = solve_firth(fit.problem)
        # A jump in Learn goes to the maximum-likelihood weights instead.
        return replace(fit, solved=firth) if np.allclose(firth.theta, fit.snapshot.theta) else fit
    return fit


def saved_run_of(fit: Fit, options: ExplainOptions) -> SavedRun:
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
    setup = Setup(problem.table, problem.task, fit.settings, on_pair=False, explain=options)
    return SavedRun(setup.with_explain(firth=fit.is_firth), recording)


def race_of(setting: str, values: Iterable[float]) -> Race:
    """A race with one run for each value of the learning rate or of a penalty."""
    return {f"{RACED_SYMBOLS[setting]} {short_number(each)}": {setting: each} for each in values}
