"""The light and dark colours, and the style sheet made from them."""

import re
from dataclasses import asdict, dataclass, replace
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontInfo, QGuiApplication, QPalette
from PySide6.QtWidgets import QWidget

from logreg_core.plotting import CLASS_COLOURS, LIGHT_COLOURS, REST_COLOUR, SERIES_COLOURS

CHOICES = ("System", "Light", "Dark")


@dataclass(frozen=True)
class Theme:
    """The colours of the window and its plots, with the zoom of presentation mode."""

    window: str
    card: str
    field: str
    border: str
    grid: str
    text: str
    muted: str
    accent: str  # for lines and text
    button: str  # behind white text
    tint: str
    tint_border: str
    danger: str
    danger_tint: str
    success: str
    success_tint: str
    warning: str
    warning_tint: str
    classes: tuple[str, ...]
    region_opacity: float
    hatches_regions: bool
    rest: str
    series: tuple[str, ...]  # for lines that stand for something other than a class
    runs: tuple[str, ...]  # for pinned runs, and unlike the first classes
    zoom: float = 1.0
    is_presenting: bool = False

    @property
    def boldness(self) -> float:
        """The factor by which lines are thickened, in addition to the zoom."""
        return 1.4 if self.is_presenting else 1.0


_CHART_COLOURS: dict[str, Any] = LIGHT_COLOURS
LIGHT = Theme(
    series=SERIES_COLOURS,
    window="#f3f5f8",
    field="#ffffff",
    button="#2563eb",
    tint="#e9f0ff",
    tint_border="#bfd2fb",
    danger_tint="#fde7e5",
    success="#15803d",
    success_tint="#e6f6ec",
    warning="#d9a013",
    warning_tint="#fff6dd",
    classes=CLASS_COLOURS,
    region_opacity=0.34,
    hatches_regions=False,
    rest=REST_COLOUR,
    runs=("#d6249f", "#5f3dc4", "#e8590c", "#0b93ad", "#7a4a22", "#6b8e00", "#64748b"),
    **_CHART_COLOURS,
)
DARK = Theme(
    window="#12161c",
    card="#1b212a",
    field="#242c37",
    border="#374150",
    grid="#272f3b",
    text="#e7ebf1",
    muted="#9ba6b6",
    accent="#74a5ff",
    button="#2f6df0",
    tint="#1f2e4b",
    tint_border="#34507f",
    danger="#ff7169",
    danger_tint="#46242a",
    success="#4ade80",
    success_tint="#17332a",
    warning="#a67c16",
    warning_tint="#39301a",
    classes=(
        "#3f9fe0",
        "#f2b024",
        "#22bf91",
        "#e08fbd",
        "#a5dcfa",
        "#f07a2b",
        "#f0e442",
        "#ab93ff",
        "#c99a6b",
        "#ff6f9f",
        "#d5dde8",
    ),
    region_opacity=0.9,
    hatches_regions=True,
    rest="#929cab",
    series=("#74a5ff", "#f59550", "#3fd0bd", "#c79bff", "#ff86b4", "#d8cb4a", "#b4bfce"),
    runs=("#ff7ad9", "#a995ff", "#ff8a4c", "#4fd8f0", "#d9b38c", "#c3e04a", "#a8b4c6"),
)
_current = LIGHT


def theme() -> Theme:
    """The current theme."""
    return _current


def icon_path(name: str) -> str:
    """The path of a bundled icon, with forward slashes as style sheets need."""
    return Path(str(files("logreg_assets") / "icons" / name)).as_posix()


def apply_theme(
    window: QWidget, choice: str, zoom: float = 1.0, is_presenting: bool = False
) -> None:
    """Make one of `CHOICES` the current theme, and set the palette and style sheet from it."""
    global _current
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _current = DARK if choice == "Dark" or (choice == "System" and system_is_dark) else LIGHT
    _current = replace(_current, zoom=zoom, is_presenting=is_presenting)

    palette = QPalette(QColor(_current.field), QColor(_current.card))
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText), _current.text),
        ((role.Base, role.AlternateBase), _current.card),
        ((role.PlaceholderText,), _current.muted),
        ((role.Highlight,), _current.tint_border),
        ((role.Accent, role.Link), _current.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    QGuiApplication.setPalette(palette)
    sheet = (files("logreg_assets") / "style.qss").read_text(encoding="utf-8")
    if zoom != 1:
        sheet = re.sub(r"(\d+)px", lambda size: f"{int(int(size[1]) * zoom)}px", sheet)
        sheet = f"QWidget {{ font-size: 100%; }}\n{sheet}"
    # Qt has no relative font sizes, and the system's font is 9 points on Windows but 13 on a Mac.
    points = zoom * QFontInfo(QGuiApplication.font()).pointSizeF()
    sheet = re.sub(
        r"(?<=font-size: )(\d+)%", lambda size: f"{int(size[1]) * points / 100:.1f}pt", sheet
    )
    # Qt draws square corners if a radius is over half the size, so these follow the rounded sizes.
    handle, indicator = int(10 * zoom) + 2 * int(2 * zoom), int(12 * zoom) + 2 * int(zoom)
    sizes = {
        "handle_radius": f"{handle // 2}px",
        "handle_margin": f"{(int(4 * zoom) - handle) // 2}px",
        "indicator_radius": f"{indicator // 2}px",
    }
    window.setStyleSheet(Template(sheet).substitute(asdict(_current) | sizes, icons=icon_path("")))
