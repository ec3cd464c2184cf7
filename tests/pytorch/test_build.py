"""The C++ half follows the PyTorch that is installed."""

import shutil

import pytest
import torch

from clops import _build


@pytest.fixture
def loaded(monkeypatch, tmp_path):
    """The binaries that would be loaded, from a copy of the cache and with no working compiler."""
    shutil.copytree(_build._cache_folder(tmp_path), tmp_path / "clops-pytorch")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("CXX", "false")
    binaries = []
    monkeypatch.setattr(torch.ops, "load_library", binaries.append)
    _build.load()
    assert len(binaries) == 1
    return binaries


def test_another_pytorch_gets_another_build(loaded, monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.99.0")
    with pytest.raises(ImportError, match=r"cannot be built for PyTorch 2\.99\.0"):
        _build.load()
    assert len(loaded) == 1


def test_a_damaged_build_is_not_loaded(loaded, monkeypatch):
    loaded[0].write_bytes(loaded[0].read_bytes()[:5000])
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(ImportError, match=r"Install a C\+\+20 compiler"):
        _build.load()
    assert len(loaded) == 1
