"""The arithmetic of EM: the densities and weighted moments of many Gaussians at once.

With each row's products x_i x_j computed once, either is a single matrix product. That form subtracts
squared means, so a component too tight to keep its digits is computed again from its own residuals.
"""

from typing import NamedTuple

import numpy as np

TIGHT = 1e6  # a squared mean this many times the variance costs six of the sixteen digits
MOST_PRODUCTS = 20_000_000  # 160 MB
WIDEST_PRODUCTS = 24  # columns; with more, products are no faster than residuals
RIDGE = 1e-14  # just over rounding error: enough to invert a collapsed covariance, too little to blur any


class Fit(NamedTuple):
    """Mixtures with K components in d columns, one for each start."""

    weights: np.ndarray  # starts x K
    means: np.ndarray  # starts x K x d
    covariances: np.ndarray  # starts x K x d x d; one matrix for all if tied; only the diagonals if diagonal

    def ordered(self) -> "Fit":
        """One start's fit, with its components in the order of their means."""
        order = np.lexsort(self.means[0].round(9).T[::-1])
        return Fit(*(part[:, order] if part.shape[1] > 1 else part for part in self))


def diagonals(matrices: np.ndarray) -> np.ndarray:
    """The diagonals, as a view that can be written to."""
    return np.einsum("...ii->...i", matrices)


class Rows:
    """Centred and scaled rows, ready for Gaussians of one covariance type."""

    def __init__(self, Z: np.ndarray, kind: str) -> None:
        n, d = Z.shape
        self.Z, self.kind = Z, kind
        self.diagonal = kind in ("diag", "spherical")
        self.has_products = self.diagonal or (d <= WIDEST_PRODUCTS and n * d * d <= MOST_PRODUCTS)
        columns = np.ascontiguousarray(Z.T)
        terms = [np.ones(n), columns]
        if self.diagonal:
            terms.append(columns**2)
        elif self.has_products:
            terms.extend(columns[:, None] * columns)
        self.terms = np.vstack(terms)

    def log_joint(self, fit: Fit) -> np.ndarray:
        """The log of each component's weight times its density at each row: starts x K x n."""
        weights, means, covariances = fit
        starts, k, d = means.shape
        if self.diagonal:
            precisions = 1 / covariances
            log_det = np.log(covariances).sum(axis=2)
            pull = precisions * means
            sharpness = precisions
        else:
            precisions = np.linalg.inv(covariances)
            log_det = np.linalg.slogdet(covariances)[1]
            precisions = np.broadcast_to(precisions, (starts, k, d, d))
            pull = np.einsum("skij,skj->ski", precisions, means)
            sharpness = diagonals(precisions)
        peak = np.log(weights) - (log_det + d * np.log(2 * np.pi)) / 2
        # -(x - m)' P (x - m) / 2 = -m' P m / 2 + (P m)' x - x' P x / 2
        factors = [(peak - np.vecdot(pull, means) / 2)[..., None], pull]
        if self.has_products:
            factors.append(precisions.reshape(starts, k, -1) / -2)
        result = (np.concatenate(factors, axis=2).reshape(starts * k, -1) @ self.terms).reshape(starts, k, -1)
        redo = (means**2 * sharpness > TIGHT).any(axis=2)
        if self.kind == "tied" and not self.has_products:
            result -= np.vecdot(self.Z @ precisions[:, :1], self.Z) / 2
        elif not self.has_products:
            redo[:] = True
        for at in zip(*redo.nonzero(), strict=True):
            residuals = self.Z - means[at]
            pulled = residuals * precisions[at] if self.diagonal else residuals @ precisions[at]
            result[at] = peak[at] - np.vecdot(pulled, residuals) / 2
        return result

    def moments(self, tau: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The size, mean and covariance of the rows under each component's weights."""
        starts, k, n = tau.shape
        d = self.Z.shape[1]
        sums = (tau.reshape(-1, n) @ self.terms.T).reshape(starts, k, -1)
        sizes = sums[..., 0]
        averages = sums[..., 1:] / sums[..., :1]
        means, products = averages[..., :d], averages[..., d:]
        if self.diagonal:
            covariances = products - means**2
        elif self.has_products:
            covariances = products.reshape(starts, k, d, d) - means[..., None] * means[:, :, None]
        else:
            if self.kind == "tied":  # all components at the price of one, unless that costs too many digits
                residuals = tau.sum(axis=1)[..., None] * self.Z - tau.mT @ means
                pooled = (self.Z.T @ residuals)[:, None] / n
                if (means**2 < TIGHT * diagonals(pooled)).all():
                    return sizes, means, pooled * (1 + RIDGE * np.eye(d))
            covariances = np.zeros((starts, k, d, d))  # so that all count as tight
        variances = covariances if self.diagonal else diagonals(covariances)
        subtracted = means**2
        redo = (subtracted >= TIGHT * variances).any(axis=2)
        for at in zip(*redo.nonzero(), strict=True):
            subtracted[at] = 0
            residuals = (self.Z - means[at]) * np.sqrt(tau[at] / sizes[at])[:, None]
            covariances[at] = (residuals**2).sum(axis=0) if self.diagonal else residuals.T @ residuals
        variances += RIDGE * (variances + subtracted + RIDGE**2)
        return sizes, means, covariances
