"""The Boundary tab: the large plot, which can be zoomed and edited."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from logreg_core.arrays import Indices, Matrix
from logreg_core.formatting import listed
from logreg_core.model import completed
from logreg_core.plotting import handles_of, through_handles

from ..state.editing import EditController
from ..state.session import Session
from ..view import PlotView
from ..widgets.basic import accessible, button
from ..widgets.drawing import dashed, draw_markers, draw_segments, faded
from ..widgets.figure import class_entries
from ..widgets.layouts import hidden_when_presenting
from ..widgets.theme import theme
from .boundary_plot import BoundaryPlot, ComparedModel, ModelLayers

Drag = Callable[[QPointF], None]  # called with each new position of the pointer

_MAX_SELECTED = 2000  # that are marked on the plot
_HANDLE_RADIUS, _BRUSH_RADIUS, _DRAG_THRESHOLD = 14, 11, 3  # pixels
_PAINT_SPACING, _PAINT_SCATTER = 12, 11  # pixels


class ZoomablePlot(BoundaryPlot):
    """A boundary plot that selects rows on a click, and marks them and the row to predict."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.jobs)
        self.session = session
        self.reset_requested.connect(self.show_everything)
        self._selection_layer = self.add_layer(self._draw_selection)
        session.selection.rows_changed.connect(self._selection_changed)
        session.selection.new_row_changed.connect(self._selection_changed)

    @property
    def is_editing_boundary(self) -> bool:
        return False

    @property
    def is_zoomed(self) -> bool:
        if self.plane is None:
            return False
        return any(
            abs(shown - whole) > 1e-3 * (span[1] - span[0])
            for span, axis in zip(self.spans, self.plane.axes, strict=True)
            for shown, whole in zip(span, axis.span, strict=True)
        )

    def selected_rows(self) -> Indices:
        """The positions in the problem of the selected rows, without those that it leaves out."""
        if self.plane is None or self.plane.problem.table is not self.session.table:
            return np.empty(0, int)
        places = self.plane.problem.positions[self.session.selection.rows[:_MAX_SELECTED]]
        return places[np.flatnonzero(places >= 0)]

    def new_row_pixel(self) -> Matrix | None:
        """The pixel of the row entered in the Predict tab, if there is one."""
        plane, new_row = self.plane, self.session.selection.new_row
        if plane is None or not new_row:
            return None
        with np.errstate(all="ignore"):
            return self.to_pixels(*plane.place_of(completed(plane.problem, new_row)))

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        if self.plane:
            selection = self.session.selection
            rows = self.plane.problem.table_rows[self.rows_near(pixel)]
            toggling = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            selection.select(np.setxor1d(selection.rows, rows) if toggling else rows)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.show_everything()

    def _selection_changed(self) -> None:
        self._selection_layer.update()

    def _draw_selection(self, painter: QPainter) -> None:
        self.mark_selected(painter, self.selected_rows())
        if (pixel := self.new_row_pixel()) is not None:
            draw_markers(painter, pixel, 0, "cross", 11)


class EditablePlot(ZoomablePlot):
    """A boundary plot on which the editing tools drag the boundary and change points."""

    def __init__(self, editor: EditController) -> None:
        super().__init__(editor.session)
        self.editor = editor
        self._drag: Drag | None = None
        self._last_drag: tuple[Matrix, object, Matrix] | None = None  # θ, view state and handles
        self._rng = np.random.default_rng(0)
        self._handle_layer = self.add_layer(self._draw_handles)
        editor.changed.connect(self._tool_changed)

    @property
    def is_editing_boundary(self) -> bool:
        return self.editor.tool == "boundary" and not self.editor.why_unavailable

    @property
    def handles(self) -> Matrix | None:
        """The two points by which the boundary is dragged, as (2, xy) in data coordinates.

        They stay where the user left them until the weights or the view state change.
        """
        model, score = self.layers.model, self.session.selection.score
        if self.plane is None or model is None or not self.is_editing_boundary:
            return None
        if self._last_drag:
            theta, view_state, handles = self._last_drag
            is_unchanged = self._drag or np.array_equal(theta, model.theta)
            if is_unchanged and view_state == self._view_state():
                return handles
        return handles_of(self.plane, model, score, *self.spans)

    def flip(self) -> None:
        """Swap the sides of the line."""
        if (handles := self.handles) is None or self.plane is None:
            return
        if self.plane.is_sigmoid:
            handles = handles.copy()
            handles[1, 0] = 2 * handles[0, 0] - handles[1, 0]
        self._set_handles(handles if self.plane.is_sigmoid else handles[::-1])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel, tool = self.pixel_under(event), self.editor.tool
        if event.button() == Qt.MouseButton.LeftButton and tool and pixel is not None:
            if why := self.editor.why_unavailable:
                self.session.show_error(why)
            else:
                self._begin_drag(pixel)
        if self._drag is None:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.editor.tool:
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            super().mouseMoveEvent(event)
            return
        pixel, area = self.pixel_of(event), self.box.rect()
        self._drag(QPointF(*np.clip(pixel.toTuple(), 0, (area.width(), area.height()))))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._end_drag()

    def hideEvent(self, event: QHideEvent) -> None:
        self._end_drag()

    def readout_lines(self, pointer: QPointF) -> list[str]:
        return [] if self.editor.tool else super().readout_lines(pointer)

    def _begin_drag(self, pixel: QPointF) -> None:
        """Start the current tool. Each returns the function that follows the pointer, if any."""
        self.editor.set_dragging(True)
        self.keeps_view = True
        starts = {"boundary": self._grab_handle, "move": self._grab_row, "add": self._paint}
        self._drag = starts.get(self.editor.tool or "", self._brush)(pixel)
        if self._drag is None:
            self._end_drag()

    def _end_drag(self) -> None:
        if self.keeps_view:
            self._drag, self.keeps_view = None, False
            self.editor.set_dragging(False)

    def _grab_handle(self, pixel: QPointF) -> Drag | None:
        if (grabbed := self.handles) is None:
            return None
        distances = np.hypot(*(self.to_pixels(*grabbed.T) - pixel.toTuple()).T)
        which = int(distances.argmin())

        def drag(to: QPointF) -> None:
            handles = grabbed.copy()
            handles[which] = self.to_data(to)
            if self.plane and self.plane.is_sigmoid:
                # Both keep their heights, and the second moves along with the first.
                handles[:, 1] = grabbed[:, 1]
                handles[1, 0] += handles[0, 0] - grabbed[0, 0]
            if np.hypot(*np.diff(self.to_pixels(*handles.T), axis=0)[0]) > 2:
                self._set_handles(handles)

        return drag if distances[which] <= _HANDLE_RADIUS else None

    def _set_handles(self, handles: Matrix) -> None:
        """Set the weights so that the boundary is the one that these handles define."""
        if self.plane and (model := self.layers.model):
            score = self.session.selection.score
            theta = through_handles(self.plane, model, score, handles, *self.spans)
            self._last_drag = theta, self._view_state(), handles
            self.editor.set_weights(theta)

    def _grab_row(self, pixel: QPointF) -> Drag | None:
        top = self.top_row(self.rows_near(pixel)[::-1])  # the last drawn comes first
        rows = self.session.problem.table_rows[top]
        if not len(rows):
            return None
        self.session.selection.select(rows)
        offset = QPointF(*self.pixels_of(top)[0]) - pixel
        has_moved = False

        def drag(to: QPointF) -> None:
            nonlocal has_moved
            has_moved |= (to - pixel).manhattanLength() > _DRAG_THRESHOLD
            if has_moved:
                self.editor.move(int(rows[0]), np.array([self.to_data(to + offset)]))

        return drag

    def _paint(self, pixel: QPointF) -> Drag:
        """Add a point at a click, and scatter more along a drag."""
        last = np.array(pixel.toTuple())

        def drag(to: QPointF) -> None:
            nonlocal last
            stroke = to.toTuple() - last
            if count := int(np.hypot(*stroke) // _PAINT_SPACING):
                along = last + stroke * np.linspace(0, 1, count + 1)[1:, None]
                spots = self._rng.normal(along, _PAINT_SCATTER)
                spots = np.clip(spots, 2, (self.box.width() - 2, self.box.height() - 2))
                last = along[-1]
                self.editor.add(np.array([self.to_data(QPointF(*spot)) for spot in spots]))

        self.editor.add(np.array([self.to_data(pixel)]))
        return drag

    def _brush(self, pixel: QPointF) -> Drag:
        """Relabel or delete the rows under a click, and those along a drag."""
        act = self.editor.relabel if self.editor.tool == "relabel" else self.editor.delete
        act(self.session.problem.table_rows[self.rows_near(pixel)])
        return lambda to: act(self._rows_under(to))

    def _rows_under(self, pixel: QPointF) -> Indices:
        rows = self.visible_points.rows
        distances = np.hypot(*(self.pixels_of(rows) - pixel.toTuple()).T)
        return self.session.problem.table_rows[rows[np.flatnonzero(distances <= _BRUSH_RADIUS)]]

    def _view_state(self) -> object:
        return self.plane, self.session.selection.score, self.session.selection.slice

    def _tool_changed(self) -> None:
        is_brush = self.editor.tool in ("add", "relabel", "erase")
        cursor = Qt.CursorShape.CrossCursor if is_brush else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(cursor)
        self._handle_layer.update()

    def _draw_handles(self, painter: QPainter) -> None:
        if (handles := self.handles) is not None:
            ends = self.to_pixels(*handles.T)
            if self.plane and not self.plane.is_sigmoid and not len(self.boundary_lines.boundary):
                draw_segments(painter, dashed(ends[None], 4), faded(theme().accent, 0.9), 2)
            draw_markers(painter, ends, 0, "handle", 9)


class BoundaryView(PlotView):
    """The boundary plot with its legend, check boxes and caption."""

    def __init__(
        self, plot: ZoomablePlot, editing: QWidget, tools: QWidget, slices: QWidget
    ) -> None:
        super().__init__(session := plot.session)
        self.plot = accessible(plot, "Boundary plot", "")
        self.plot.setAccessibleDescription("Arrow keys pan, plus and minus zoom, 0 shows all.")
        self.plot.setToolTip("")  # the plot reads out what is under the pointer instead
        self.plot.setMinimumHeight(80)
        tip = "Undo zooming and panning (0)"
        self.show_all = button("Show all", tip, plot.show_everything, "link")
        self.own_lines = self.switch(
            "0.5 lines", "Each class's own line", "Where each class's own model gives 0.5"
        )
        self.optimum = self.switch(
            "optimum", "Show the optimum", "Dashed here, and dotted on the cost plot"
        )
        self.optimum.toggled.disconnect(self.refresh)
        self.optimum.clicked.connect(session.optimum_task.set_drawn)
        self.optimum.hide()
        self.own_lines.hide()
        self.switches = {"class-boundaries": self.own_lines}
        switches = self.show_all, self.own_lines, self.optimum
        self.lay_out([*switches, editing], tools, plot, hidden_when_presenting(slices), tall=1)
        session.dragged.connect(self.invalidate)
        self.plot.visible_points_changed.connect(self._explain)

    def show_setup(self) -> None:
        problem = self.session.problem
        self.legend.show_entries(class_entries(problem))
        self.plot.show_plane(self.session.plane)

    def show_frame(self) -> None:
        session = self.session
        self.optimum.setChecked(session.optimum_task.is_drawn)
        if session.frame and not self.plot.keeps_view:
            self.optimum.setVisible(session.has_begun)
            self.own_lines.setVisible(session.has_begun and session.problem.n_models > 1)
        layers = ModelLayers(
            session.evaluation,
            session.optimum_task.drawn_optimum,
            session.selection.slice if session.plane.off_axis else {},
            tuple(
                ComparedModel.of(pin) for pin in session.pins.comparable(lambda alike: alike.data)
            ),
            self.own_lines.isChecked() or self.plot.is_editing_boundary,
        )
        self.plot.show_layers(layers)
        self._explain()

    def _explain(self) -> None:
        if self.plot.keeps_view:  # a caption of another height would move the plot in mid-drag
            return
        plane, evaluation = self.session.plane, self.plot.evaluation
        sentences, hint = [], ""
        if plane.off_axis:
            sentences.append(self._describe_slice())
            if len(self.plot.misclassified):
                sentences.append("The full model misclassifies the circled rows.")
        elif evaluation is None or evaluation.model.is_blank:
            sentences.append("No boundary yet: every class is equally likely everywhere.")
        elif plane.is_sigmoid:
            sentences.append(
                "The curve is the probability. The boundary is where it meets the threshold."
            )
        else:
            sentences.append("The stronger the colour, the more confident the model.")
        optimum = self.session.optimum
        if optimum and len(self.plot.boundary_lines.best):
            sentences.append("Dashed: the optimum.")
        if plane.unused:
            sentences.append(f"The model does not use {listed(plane.unused)}.")
        if any(axis.is_categorical for axis in plane.axes) and not plane.is_sigmoid:
            sentences.append("Rows are spread within strips.")
        if self.plot.visible_points.density:
            sentences.append("Each class shows as its density.")
            hint = "Zoom in for rows."
        self.explain(" ".join(sentences), hint)
        self.show_all.setVisible(self.plot.is_zoomed)

    def _describe_slice(self) -> str:
        selection = self.session.selection
        if selection.slice_row is not None:
            return (
                "A slice of the model, through row "
                f"{self.session.table.row_name(selection.slice_row)}."
            )
        where = "values set" if selection.slice else "training means"
        return f"A slice of the model, at the {where}."
