"""The `logreg-lab` command."""

import argparse
import signal
import sys

from app.system_check import why_no_window

GIL_SECONDS = 0.001  # the longest that one thread keeps another waiting to run Python


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="logreg-lab", description="Watch logistic regression learn. Space trains and pauses."
    )
    parser.add_argument("data", nargs="?", metavar="DATA", help="a file, or a name such as iris")
    data = parser.parse_args().data
    if reason := why_no_window():
        print(f"logreg-lab: {reason}", file=sys.stderr)
        return 2

    # Imported only now, because importing Qt fails obscurely when a library is missing.
    from PySide6.QtWidgets import QApplication

    from app.main_window import MainWindow

    sys.setswitchinterval(GIL_SECONDS)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(sys.argv[:1])
    application.setOrganizationName("LogReg Lab")
    application.setApplicationName("LogReg Lab")
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _traceback: window.report_fault(error)
    window.show()
    if data:
        window.lab.open(data)
    return application.exec()


if __name__ == "__main__":
    sys.exit(main())
