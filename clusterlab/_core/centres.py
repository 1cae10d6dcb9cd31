"""Centroids that keep their digits, and the order in which clusters are numbered."""

import numpy as np
from scipy import sparse


def centre(X: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centroids, and each assigned row minus its own centroid. ``codes`` run from 0 without gaps."""
    X, codes = X[codes >= 0], codes[codes >= 0]
    _, first, sizes = np.unique(codes, return_index=True, return_counts=True)
    # Measuring from one of the cluster's own rows keeps the digits of a tight, far-away cluster.
    offsets = X - X[first][codes]
    members = sparse.csc_array((np.ones(len(X)), codes, np.arange(len(X) + 1)))
    means = members @ offsets / sizes[:, None]
    return X[first] + means, offsets - means[codes]


def canonical(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Renumber clusters from 0 by their centroids, first column first. Negative labels become -1."""
    codes = np.full(len(labels), -1)
    assigned = labels >= 0
    if assigned.any():
        codes[assigned] = np.unique(labels[assigned], return_inverse=True)[1]
        codes[assigned] = np.lexsort(centre(X, codes)[0].T[::-1]).argsort()[codes[assigned]]
    return codes
