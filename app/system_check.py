"""The system libraries that Qt needs. Without them, Qt aborts and blames the wrong library.

This uses only the standard library, because run.py calls it before anything is installed.
"""

import ctypes
import os
import sys
from contextlib import suppress

_SEARCH_ONLY_SYSTEM32 = 0x800  # LOAD_LIBRARY_SEARCH_SYSTEM32
# Library → the Debian and Ubuntu package that holds it.
_FOR_QT = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def load_system_icu() -> None:
    """On Windows, load the system's ICU, which Qt then uses in place of Anaconda's.

    Both are called icuuc.dll, but Anaconda's functions have other names, so Qt cannot load with it.
    """
    if sys.platform == "win32":
        with suppress(OSError):  # Qt's own error then says what is missing
            ctypes.WinDLL("icuuc.dll", winmode=_SEARCH_ONLY_SYSTEM32)


def missing_libraries() -> dict[str, str]:
    """The libraries that Qt needs on this display and cannot load, each with its Debian package."""
    needed = _FOR_QT | _FOR_X11 if _uses_x11() else _FOR_QT
    if sys.platform != "linux":
        return {}
    return {library: package for library, package in needed.items() if not _can_load(library)}


def describe_missing(missing: dict[str, str]) -> str:
    """A message that names the missing libraries and the command that installs them."""
    return (
        f"Qt needs system libraries that are not installed: {', '.join(missing)}. "
        f"On Debian or Ubuntu: sudo apt-get install {' '.join(missing.values())}"
    )


def why_no_window() -> str | None:
    """The reason that a window cannot open here, if there is one."""
    no_screen = "There is no screen to open a window on: {}. `logreg fit` needs none."
    display = os.environ.get("DISPLAY")
    if _uses_x11() and not display:
        return no_screen.format("DISPLAY is not set")
    if missing := missing_libraries():
        return describe_missing(missing)
    if _uses_x11() and not _display_answers():
        return no_screen.format(f"display {display} does not answer")
    return None


def _uses_x11() -> bool:
    default = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    return sys.platform == "linux" and (os.environ.get("QT_QPA_PLATFORM") or default) == "xcb"


def _can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server resets when its last client leaves, which could turn Qt away.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
