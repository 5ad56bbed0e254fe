import pytest

from logreg_core import load


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and load it."""

    def read(content, **overrides):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path, **overrides)

    return read
