"""Validate clusters without labels. Fit, certainty, separation and stability are different evidence."""

from .centroids import cohesion, separation, sums_of_squares
from .certainty import entropy

__all__ = ["cohesion", "entropy", "separation", "sums_of_squares"]
