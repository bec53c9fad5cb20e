import sys
from pathlib import Path

import pytest
from cli.conftest import shell  # noqa: F401

sys.path.insert(0, str(Path(__file__).parent))


@pytest.fixture
def small_batches(monkeypatch):
    """About three short documents in each commit."""
    monkeypatch.setattr("wenmai.library.batches.SEGMENT_WEIGHT", 320)
    monkeypatch.setattr("wenmai.library.batches.GROWTH", 1)
