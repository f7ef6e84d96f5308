import pytest

from lab import acting


@pytest.fixture
def play(monkeypatch, tmp_path):
    return acting.play(monkeypatch, tmp_path)
