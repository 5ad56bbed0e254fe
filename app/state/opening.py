"""Opening a table, and reading it again with other options."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from logreg_core.data import (
    DataRemedy,
    DetectedFormat,
    Origin,
    Pasted,
    Question,
    ReadOptions,
    Shape,
    Source,
    Table,
    changed_read_options,
    name_of,
    read,
    with_kinds_and_roles,
    without_added_features,
)
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.project import default_setup

from .prepared import PreparedSetup, prepare_new
from .tables import Unopened, can_be_reviewed, first_settings

if TYPE_CHECKING:
    from .session import Session

_LOADING = "loading"  # a job channel


class TableOpener(QObject):
    """Reads tables in the background for a session, and keeps the one that could not be opened."""

    opened = Signal()  # a table has been read and shown
    question_raised = Signal(object)  # a `Question`, to answer before a table can be opened
    unopened_changed = Signal()

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self._session = session
        self.unopened: Unopened | None = None

    def open(
        self,
        source: Source,
        read_options: ReadOptions | None = None,
        ready: Table | None = None,
        cut: float | None = None,
    ) -> None:
        """Read a table and show it. `ready` is the table, where it has been read already."""
        options, detected = read_options or ReadOptions(), DetectedFormat()
        is_reload = self._is_reload(source, read_options) or (
            ready is not None and not self.unopened
        )
        earlier = self._session.requested

        def work(on_progress: ProgressCallback) -> PreparedSetup:
            table = ready or read(source, options, detected, on_progress)
            on_progress(0.95)
            setup = default_setup(
                table, earlier.settings if is_reload else first_settings(table), cut
            )
            is_same_table = is_reload and not table.is_generated
            return prepare_new(earlier.after_reading_again(setup) if is_same_table else setup)

        def done(prepared: PreparedSetup) -> None:
            latest = self._session.requested.settings  # which may have been changed during the load
            self.forget_unopened()
            self._session.show_table(prepared)
            if is_reload and latest != earlier.settings:
                self._session.change(lambda setup: replace(setup, settings=latest))
            self.opened.emit()

        def refused(error: InputError) -> None:
            if isinstance(error, Question):
                self._set_unopened(
                    Unopened(error.table.origin, str(error), error.table, error.check)
                )
                if self._session.workspace != "data" or error.check.kind == "cut":
                    self.question_raised.emit(error)
            elif ready is None and can_be_reviewed(source):
                self._set_unopened(Unopened(Origin(source, options, detected), str(error)))
                if self._session.workspace != "data":
                    self._session.report_error(error, is_about_data=True)
            else:
                self._session.report_error(error)

        self.load(source, work, done, refused)

    def answer(self, table: Table, changes: Mapping[str, Any], cut: float | None = None) -> None:
        """Open a table that has been read, with other kinds or roles."""
        with self._session.reporting_errors():
            ready = with_kinds_and_roles(without_added_features(table), changes)
            self.open(ready.origin.source if ready.origin else ready.name, None, ready, cut)

    @property
    def reviewed_origin(self) -> Origin | None:
        """How the file on show in Data was read, or None if it cannot be read again."""
        origin = (
            self.unopened.origin
            if self.unopened
            else None
            if self._session.table.is_edited
            else self._session.table.origin
        )
        return origin if origin and isinstance(origin.source, Path | Pasted) else None

    def read_again(self, read_options: ReadOptions) -> None:
        """Read the file on show in Data with other options, keeping its class if they allow."""
        origin, task = self.reviewed_origin, self._session.setup.task
        assert origin is not None
        same_columns = (read_options.sheet, read_options.separator) == (
            origin.read_options.sheet,
            origin.read_options.separator,
        )
        keeps_class = same_columns and not self.unopened and self._session.table.rows_per_group == 1
        if keeps_class:
            roles = changed_read_options(
                self._session.table, {"roles": {task.target + 1: "target"}}
            ).roles
            read_options = replace(
                read_options,
                roles={
                    **roles,
                    **{n: role for n, role in read_options.roles.items() if role != "target"},
                },
            )
        self.open(origin.source, read_options, cut=task.cut if keeps_class else None)

    def forget_unopened(self) -> None:
        self._set_unopened(None)

    def _set_unopened(self, unopened: Unopened | None) -> None:
        if unopened is not self.unopened:
            self.unopened = unopened
            self.unopened_changed.emit()

    def load(
        self,
        source: Source,
        work: Callable[[ProgressCallback], Any],
        done: Callable[[Any], None],
        refused: Callable[[InputError], None],
    ) -> None:
        """Run a loading job in the background, in place of any other."""
        self._session.jobs.submit(_LOADING, work, done, refused, title=f"Loading {name_of(source)}")

    def cancel_loading(self) -> None:
        self._session.jobs.cancel(_LOADING)

    def apply_to_data(self, remedy: DataRemedy) -> None:
        """Make the change that answers a data check."""
        if remedy.read_options:
            self.change_columns(remedy.read_options)
        else:
            self._session.change(lambda setup: setup.with_remedy(remedy))

    def change_columns(self, changes: Mapping[str, Any]) -> None:
        """Change fields of `ReadOptions` for the table on show, reading its file if need be."""
        task, origin, unopened = self._session.setup.task, self.reviewed_origin, self.unopened
        table = (
            unopened.table
            if unopened and unopened.table
            else replace(self._session.table, target=task.target)
        )
        kinds, roles = changes.get("kinds", {}), changes.get("roles", {})
        in_memory = changes.keys() <= {"kinds", "roles"}
        involved = {*roles.values(), *(table.role(table.find(name)) for name in (*kinds, *roles))}
        if origin and (
            not in_memory or "number" in kinds.values()
        ):  # its words are only in the file
            self.read_again(changed_read_options(table, changes))
        elif not in_memory:
            self._session.show_error(
                "That changes how the file is read. Open the file itself again."
            )
        elif unopened or not involved <= {"feature", "ignored"}:
            self.answer(table, changes, None if unopened or "target" in involved else task.cut)
        else:
            self._session.notify(None)  # it may count the features as they were
            self._session.change(lambda setup: setup.with_columns(changes))

    def _is_reload(self, source: Source, read_options: ReadOptions | None) -> bool:
        """Whether this is the current table's source, with other read options, rows or noise."""
        origin = self._session.table.origin
        if origin is None:
            return False
        if isinstance(source, Shape) and isinstance(origin.source, Shape):
            return source.name == origin.source.name
        return read_options is not None and source == origin.source
