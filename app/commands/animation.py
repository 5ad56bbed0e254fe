"""The run as a GIF. The window goes through the timeline, and is drawn at each stop."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter
from PySide6.QtWidgets import QProgressDialog

from logreg_core.analysis.wording import percent
from logreg_core.export.gif import GifFrame, write_gif
from logreg_core.messages import InputError

from ..background import ProgressCallback
from ..theme import theme
from ..views import Views

_FRAMES = 60
_HEADING = 70  # pixels


class Animation(QProgressDialog):
    def __init__(self, views: Views, path: Path, done: Callable[[], None]) -> None:
        super().__init__("Drawing the run…", "Cancel", 0, 100, views, autoReset=False)
        self.setWindowTitle("Export the run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._views, self._session, self._path, self._done = views, views.session, path, done
        self._pictures: list[GifFrame] = []
        self._ticks: list[int] = []
        self._tick_before = self._calm_turns = 0
        self.canceled.connect(self._end)
        self._session.playback.play(False)
        self._session.jobs.ticked.connect(self._go_on)
        self._is_over = False
        self.open()

    def _go_on(self) -> None:
        session = self._session
        if (progress := session.jobs.progress(self)) is not None:
            self.setValue(round(70 + 30 * progress))
        # A view may ask for more once it is laid out, so it takes two calm turns to be sure.
        self._calm_turns = self._calm_turns + 1 if session.is_settled else 0
        if self._is_over or self._calm_turns < 2 or session.frame is None:
            return
        self._calm_turns = 0
        if self._ticks:
            self._pictures.append(self._picture())
        else:  # the early steps, where most happens, get the most frames
            ticks = np.geomspace(1, 1 + session.frame.end, _FRAMES).round().astype(int) - 1
            self._ticks, self._tick_before = np.unique(ticks).tolist(), session.frame.tick
        if len(self._pictures) < len(self._ticks):
            session.playback.seek(self._ticks[len(self._pictures)])
        else:
            session.jobs.submit(self, self._write, self._written, self._failed)
        # Last, because it handles waiting events, and one of them may be Cancel.
        self.setValue(70 * len(self._pictures) // len(self._ticks))

    def _picture(self) -> GifFrame:
        assert self._session.frame is not None
        run, views = self._session.frame.main, self._views
        main, cost = (
            views.figure_of(each).without_caption().image(1) for each in (None, views.cost)
        )
        size = main.width() + cost.width(), max(main.height(), cost.height() + _HEADING)
        image = QImage(
            *(self._pictures[0].size if self._pictures else size), QImage.Format.Format_RGBX8888
        )
        image.fill(QColor(theme().card))
        top = (size[1] - cost.height() - _HEADING) // 2
        tested = f", test {percent(run.evaluation.test)}" * (run.evaluation.test.n_rows > 0)
        font = QGuiApplication.font()
        font.setPointSizeF(1.5 * font.pointSizeF())
        with QPainter(image) as painter:
            painter.drawImage(0, 0, main)
            painter.drawImage(main.width(), top + _HEADING, cost)
            painter.setFont(font)
            painter.setPen(QColor(theme().text))
            right = f"training {percent(run.evaluation.train)}{tested}"
            words = f"Cost at step {run.snapshot.step:,}\nRight: {right}"
            painter.drawText(QRect(main.width() + 12, top, cost.width(), _HEADING), words)
        return GifFrame((image.width(), image.height()), bytes(image.constBits()))

    def _write(self, on_progress: ProgressCallback) -> None:
        write_gif(self._pictures, self._path, on_progress)

    def _written(self, _: None) -> None:
        self._end()
        self._done()

    def _failed(self, error: InputError) -> None:
        self._end()
        self._session.report_error(error)

    def _end(self) -> None:
        if not self._is_over:
            self._is_over = True
            self._session.jobs.cancel(self)
            if self._ticks:
                self._session.playback.seek(self._tick_before)
            self.close()
