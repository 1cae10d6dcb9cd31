import pytest

from clusterlab.report import evidence


@pytest.fixture(autouse=True)
def fewer_refits(monkeypatch):
    monkeypatch.setattr(evidence, "MOST_REFITS", 8)
    monkeypatch.setattr(evidence, "N_REFERENCES", 2)
