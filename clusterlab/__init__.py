"""Validate clusters without labels. Fit, certainty, separation and stability are different evidence."""

from importlib import import_module
from types import ModuleType

from . import datasets
from .centroids import cohesion, separation, sums_of_squares
from .certainty import entropy
from .consensus import coclustering
from .mixtures import fit_mixtures
from .references import gap_statistic, null_reference, reference_sample
from .report import validate
from .resampling import stability
from .silhouettes import silhouette
from .sweep import kmeans, sweep_k
from .valleys import valley_test

__all__ = [
    "coclustering",
    "cohesion",
    "datasets",
    "entropy",
    "fit_mixtures",
    "gap_statistic",
    "kmeans",
    "null_reference",
    "reference_sample",
    "separation",
    "silhouette",
    "stability",
    "sums_of_squares",
    "sweep_k",
    "validate",
    "valley_test",
]


def __getattr__(name: str) -> ModuleType:
    """``clusterlab.plots`` loads Matplotlib, so it is imported on first use."""
    if name == "plots":
        return import_module(".plots", __name__)
    raise AttributeError(f"module 'clusterlab' has no attribute {name!r}")
