"""Every benchmark, each in a process of its own: python -m tests.benchmarks [NAME ...]"""

import os
import subprocess
import sys

ALL = (
    "steps",
    "exact",
    "calls",
    "reading",
    "formats",
    "encodings",
    "commands",
    "summary",
    "launch",
    "frames",
    "digits",
    "gestures",
    "big_window",
    "explain",
)

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile its modules
failed = False
for name in sys.argv[1:] or ALL:
    print(f"\n## {name}\n", flush=True)
    failed |= subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"]).returncode != 0
sys.exit(failed)
