"""Training must not depend on the cache of compiled code."""

import numba
import pytest

from logreg_core.training.kernels.compiling import compiled


def doubled():
    def twice(x):
        return 2 * x

    return compiled()(twice)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    return tmp_path / "cache"


def test_code_runs_where_no_folder_can_be_written_to(cache):
    cache.touch()
    assert doubled()(4) == 8


def test_code_runs_when_it_cannot_be_stored(cache, monkeypatch):
    def disk_is_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.replace", disk_is_full)
    assert doubled()(4) == 8


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_made_anew(cache, damaged):
    doubled()(1)
    (file,) = cache.rglob(damaged)
    file.write_bytes(b"")
    assert doubled()(4) == 8
    again = doubled()
    assert (again(5), sum(again.stats.cache_hits.values())) == (10, 1)
