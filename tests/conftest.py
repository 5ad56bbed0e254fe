import os
import threading
from html import escape
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

import logreg_lab  # noqa: F401 (on Windows, it must be imported before pytest-qt imports Qt)

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def qapp(qapp_cls, tmp_path_factory):
    """The application, whose only font is ziafont's DejaVu Sans, whatever else is installed."""
    from PySide6.QtGui import QFont, QFontDatabase, QFontInfo

    fonts = Path(find_spec("ziafont").origin).with_name("fonts")
    folder = tmp_path_factory.mktemp("fontconfig")
    places = f"<dir>{escape(str(fonts))}</dir><cachedir>{escape(str(folder))}</cachedir>"
    (folder / "fonts.conf").write_text(f"<fontconfig>{places}</fontconfig>", encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:  # so that other processes have the system's fonts
        patch.setenv("FONTCONFIG_FILE", str(folder / "fonts.conf"))
        application = qapp_cls([])
        # Read here, as FreeType cannot open every path on Windows.
        QFontDatabase.addApplicationFontFromData((fonts / "DejaVuSans.ttf").read_bytes())
    application.setFont(QFont("DejaVu Sans", 9))
    assert QFontInfo(application.font()).family() == "DejaVu Sans"
    return application


@pytest.fixture(autouse=True)
def _no_thread_is_left_running():
    before = set(threading.enumerate())
    yield
    started = set(threading.enumerate()) - before
    assert {each.name for each in started} <= {"typeset_0", "polars"}  # for the whole process
