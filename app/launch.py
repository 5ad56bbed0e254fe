"""The `logreg-lab` command."""

import argparse
import gc
import os
import signal
import sys
from pathlib import Path
from types import TracebackType

from .system_check import why_no_window

_PLOTS = ["boundary", "all-pairs", "sigmoid", "landscape", "cost", "roc"]
_PLOTS += ["projection", "odds", "likelihood", "updates", "learning-curve", "small-multiples"]
_PLOTS += ["cost-surface", "probability-surface", "squared-error", "calibration", "digits"]
_PLOTS += ["overview", "coefficients", "effects", "performance", "diagnostics", "penalty-path"]
_PLOTS += ["compare", "prediction"]


def configure_process() -> None:
    """Set the thread switch interval, garbage collection and Polars' allocator for a GUI."""
    sys.setswitchinterval(0.001)  # the longest that one thread keeps another waiting to run Python
    gc.disable()  # the window runs the collector itself, and it would only slow the imports
    # Otherwise Polars' allocator keeps a parsed file's memory while the model matrix is built.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:100,muzzy_decay_ms:0")


def main() -> int:
    """Open the window, or export a picture without one, and return the exit status."""
    parser = argparse.ArgumentParser(
        prog="logreg-lab", description="Watch logistic regression learn. Space trains and pauses."
    )
    parser.add_argument(
        "data", nargs="?", metavar="DATA", help="a table, a .logreg file, or a name such as iris"
    )
    parser.add_argument(
        "--export",
        metavar="OUT.png|svg|pdf|gif|html",
        type=Path,
        help="write this, and open no window",
    )
    parser.add_argument("--target", metavar="COL", help="the class column of a table")
    parser.add_argument("--cut", metavar="N", type=float, help="cut a number column in two")
    parser.add_argument("--view", choices=_PLOTS, help="the plot to export")
    parser.add_argument("--lesson", metavar="N", type=int, help="the built-in lesson to export")
    parser.add_argument("--force", action="store_true", help="replace OUT if it exists")
    parsed = parser.parse_args()
    if parsed.lesson is not None and (parsed.data or parsed.view or not parsed.export):
        parser.error("--lesson needs --export OUT.html, and takes no DATA or --view")
    if parsed.export:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if reason := why_no_window():
        print(f"logreg-lab: {reason}", file=sys.stderr)
        return 2

    configure_process()
    # Imported only now, because importing Qt fails obscurely when a library is missing.
    from PySide6.QtWidgets import QApplication

    from logreg_core.formatting import use_utf8_output

    from .main_window import MainWindow

    use_utf8_output()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(sys.argv[:1])
    application.setOrganizationName("LogReg Lab")
    application.setApplicationName("LogReg Lab")
    if parsed.export:
        return _export(parsed)
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _traceback: window.report_fault(error)
    window.show()
    if parsed.data:
        window.files.open(parsed.data, parsed.target, parsed.cut)
    return application.exec()


def _export(parsed: argparse.Namespace) -> int:
    from PySide6.QtCore import qInstallMessageHandler

    from logreg_core.errors import InputError
    from logreg_core.formatting import printable

    from .headless import export

    def fail(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        os._exit(1)  # Qt would carry on, and nobody is there to see why the picture never comes

    sys.excepthook = fail
    qInstallMessageHandler(lambda *_: None)  # hides Qt's warnings about having no screen
    if sys.platform == "win32":
        _load_windows_fonts()
    try:
        export(
            parsed.data,
            parsed.export,
            parsed.view,
            parsed.force,
            parsed.target,
            parsed.cut,
            parsed.lesson,
        )
    except InputError as error:
        print(f"logreg-lab: {printable(str(error))}", file=sys.stderr)
        return 2
    return 0


def _load_windows_fonts() -> None:
    """Give the offscreen platform the system's fonts. It finds none by itself, and draws boxes."""
    from PySide6.QtGui import QFont, QFontDatabase

    folder = Path(os.environ["SYSTEMROOT"], "Fonts")
    os.environ.setdefault("QT_QPA_FONTDIR", str(folder))
    for collection in folder.glob("*.ttc"):  # Qt passes over these, which hold Chinese and Japanese
        QFontDatabase.addApplicationFont(str(collection))
    QFont.insertSubstitutions("Sans Serif", ["Segoe UI", "Arial", "DejaVu Sans"])
    QFont.insertSubstitutions("monospace", ["Consolas", "Courier New", "DejaVu Sans Mono"])


if __name__ == "__main__":
    sys.exit(main())
