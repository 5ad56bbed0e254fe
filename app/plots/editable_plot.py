"""The boundary plot on which points and the boundary can be moved by hand."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter

from logreg_core.analysis.handles import handles_of, through_handles
from logreg_core.arrays import Indices, Matrix

from ..markers import draw_markers
from ..state.hand import EditController
from ..theme import theme
from .drawing import dashed, draw_segments, faded
from .zoomable_plot import ZoomablePlot

Drag = Callable[[QPointF], None]
_HANDLE_REACH, _BRUSH_REACH, _SLIP = 14, 11, 3  # pixels
_PAINT_EVERY, _PAINT_SCATTER = 12, 11


class EditablePlot(ZoomablePlot):
    def __init__(self, editor: EditController) -> None:
        super().__init__(editor.session)
        self.editor = editor
        self._drag: Drag | None = None
        self._placed: tuple[Matrix, object, Matrix] | None = None  # θ, the view, and the handles
        self._scatter = np.random.default_rng(0)
        self._grips = self.add_layer(self._draw_handles)
        editor.changed.connect(self._tool_changed)

    @property
    def needs_own_lines(self) -> bool:
        return self.editor.tool == "boundary" and not self.editor.why_unavailable

    @property
    def handles(self) -> Matrix | None:
        """Where the user left them, for as long as the line is as they left it."""
        model, score = self.layers.model, self.session.selection.score
        if self.plane is None or model is None or not self.needs_own_lines:
            return None
        if (
            self._placed
            and self._placed[1] == self._view_state()
            and (self._drag or np.array_equal(self._placed[0], model.theta))
        ):
            return self._placed[2]
        return handles_of(self.plane, model, score, *self.spans)

    def flip(self) -> None:
        """Swap the sides of the line."""
        if (handles := self.handles) is None or self.plane is None:
            return
        if self.plane.is_sigmoid:
            handles = handles.copy()
            handles[1, 0] = 2 * handles[0, 0] - handles[1, 0]
        self._put(handles if self.plane.is_sigmoid else handles[::-1])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel, tool = self.pixel_under(event), self.editor.tool
        if event.button() == Qt.MouseButton.LeftButton and tool and pixel is not None:
            if why := self.editor.why_unavailable:
                self.session.show_error(why)
            else:
                self._begin(pixel)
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
            self._end()

    def hideEvent(self, event: QHideEvent) -> None:
        self._end()

    def read_out(self, pointer: QPointF) -> list[str]:
        return [] if self.editor.tool else super().read_out(pointer)

    def _begin(self, pixel: QPointF) -> None:
        self.editor.set_gesture(True)
        self.keeps_view = True
        starts = {"boundary": self._grab_handle, "move": self._grab_row, "add": self._paint}
        self._drag = starts.get(self.editor.tool or "", self._brush)(pixel)
        if self._drag is None:
            self._end()

    def _end(self) -> None:
        if self.keeps_view:
            self._drag, self.keeps_view = None, False
            self.editor.set_gesture(False)

    def _grab_handle(self, pixel: QPointF) -> Drag | None:
        if (grabbed := self.handles) is None:
            return None
        distances = np.hypot(*(self.to_pixels(*grabbed.T) - pixel.toTuple()).T)
        which = int(distances.argmin())

        def drag(to: QPointF) -> None:
            handles = grabbed.copy()
            handles[which] = self.to_place(to)
            if self.plane and self.plane.is_sigmoid:  # both keep their heights, and the first leads
                handles[:, 1] = grabbed[:, 1]
                handles[1, 0] += handles[0, 0] - grabbed[0, 0]
            if np.hypot(*np.diff(self.to_pixels(*handles.T), axis=0)[0]) > 2:
                self._put(handles)

        return drag if distances[which] <= _HANDLE_REACH else None

    def _put(self, handles: Matrix) -> None:
        if self.plane and (model := self.layers.model):
            theta = through_handles(
                self.plane, model, self.session.selection.score, handles, *self.spans
            )
            self._placed = theta, self._view_state(), handles
            self.editor.set_weights(theta)

    def _grab_row(self, pixel: QPointF) -> Drag | None:
        top = self.top_row(self.rows_near(pixel)[::-1])  # the last drawn comes first
        rows = self.session.prepared.problem.table_rows[top]
        if not len(rows):
            return None
        self.session.selection.select(rows)
        grip = QPointF(*self.pixels_of(top)[0]) - pixel
        has_moved = False

        def drag(to: QPointF) -> None:
            nonlocal has_moved
            has_moved |= (to - pixel).manhattanLength() > _SLIP
            if has_moved:
                self.editor.move(int(rows[0]), np.array([self.to_place(to + grip)]))

        return drag

    def _paint(self, pixel: QPointF) -> Drag:
        """A click adds a point just there, and a stroke scatters them along its way."""
        last = np.array(pixel.toTuple())

        def drag(to: QPointF) -> None:
            nonlocal last
            stroke = to.toTuple() - last
            if count := int(np.hypot(*stroke) // _PAINT_EVERY):
                along = last + stroke * np.linspace(0, 1, count + 1)[1:, None]
                spots = self._scatter.normal(along, _PAINT_SCATTER)
                spots = np.clip(spots, 2, (self.box.width() - 2, self.box.height() - 2))
                last = along[-1]
                self.editor.add(np.array([self.to_place(QPointF(*spot)) for spot in spots]))

        self.editor.add(np.array([self.to_place(pixel)]))
        return drag

    def _brush(self, pixel: QPointF) -> Drag:
        act = self.editor.relabel if self.editor.tool == "relabel" else self.editor.delete
        act(self.session.prepared.problem.table_rows[self.rows_near(pixel)])
        return lambda to: act(self._rows_under(to))

    def _rows_under(self, pixel: QPointF) -> Indices:
        rows = self.visible_points.rows
        distances = np.hypot(*(self.pixels_of(rows) - pixel.toTuple()).T)
        return self.session.prepared.problem.table_rows[
            rows[np.flatnonzero(distances <= _BRUSH_REACH)]
        ]

    def _view_state(self) -> object:
        return self.plane, self.session.selection.score, self.session.selection.slice

    def _tool_changed(self) -> None:
        is_brush = self.editor.tool in ("add", "relabel", "erase")
        self.viewport().setCursor(
            Qt.CursorShape.CrossCursor if is_brush else Qt.CursorShape.ArrowCursor
        )
        self.session.frame_changed.emit()
        self._grips.update()

    def _draw_handles(self, painter: QPainter) -> None:
        if (handles := self.handles) is not None:
            ends = self.to_pixels(*handles.T)
            if self.plane and not self.plane.is_sigmoid and not len(self.boundary_lines.boundary):
                draw_segments(painter, dashed(ends[None], 4), faded(theme().accent, 0.9), 2)
            draw_markers(painter, ends, 0, "handle", 9)
