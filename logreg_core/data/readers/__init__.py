"""Bytes → cells → typed columns, with Polars."""

import sys
import threading
from contextlib import suppress
from importlib import import_module


def import_polars() -> None:
    """Import Polars safely from any thread. Call this before importing a module that uses it.

    On Windows, Polars crashes once the thread that first imported it has ended. Unless this is the
    main thread, the import therefore runs on a thread that lasts as long as the process.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if sys.platform == "win32" and not is_main and "polars" not in sys.modules:
        imported = threading.Event()

        def import_and_wait() -> None:
            with suppress(Exception):  # the import below raises it again, for the caller
                import_module("polars")
            imported.set()
            threading.Event().wait()

        threading.Thread(target=import_and_wait, name="polars", daemon=True).start()
        imported.wait()
    import_module("polars")
