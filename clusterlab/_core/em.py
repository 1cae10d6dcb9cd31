"""Expectation-maximisation (EM) for Gaussian mixtures, run for many starts at once.

The posteriors ``tau`` have shape starts x components x rows.
"""

import numpy as np

from .gaussians import Fit, Rows

FAINTEST = -80.0  # the log of the smallest posterior: exp is slow near underflow, and no size may be 0
MOMENTUM = 0.9  # the most; below 1, so that an overshoot dies away


def e_step(rows: Rows, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """Each row's log density, and its posterior probabilities by Bayes' rule."""
    log_joint = rows.log_joint(fit)  # log of weight x Gaussian density
    top = log_joint.max(axis=1, keepdims=True)
    log_joint -= top  # so that exp cannot overflow
    joint = np.exp(np.maximum(log_joint, FAINTEST, out=log_joint), out=log_joint)
    density = joint.sum(axis=1, keepdims=True)
    return (top + np.log(density))[:, 0], joint / density


def m_step(rows: Rows, tau: np.ndarray) -> Fit:
    """Each component's weight, mean and covariance, with the rows weighted by their posteriors."""
    sizes, means, covariances = rows.moments(tau)
    weights = sizes / sizes.sum(axis=1, keepdims=True)
    if rows.kind == "tied":
        covariances = np.einsum("sk,skij->sij", weights, covariances)[:, None]
    if rows.kind == "spherical":
        covariances[:] = covariances.mean(axis=2, keepdims=True)
    return Fit(weights, means, covariances)


def climb(rows: Rows, tau: np.ndarray, steps: int, tolerance: float) -> tuple[Fit, np.ndarray, np.ndarray]:
    """Alternate the two steps until no start gains ``tolerance``. Gives fits, log-likelihoods and tau.

    Plain EM crawls where components overlap. So while a start is climbing, its next M step looks a little
    further along the way that its posteriors last moved (Nesterov's momentum).
    """
    ahead = tau
    loglik = np.full(len(tau), -np.inf)
    for step in range(steps):
        before, tau_before = loglik, tau
        fit = m_step(rows, ahead)
        log_density, tau = e_step(rows, fit)
        loglik = log_density.sum(axis=1)
        if abs(loglik - before).max() < tolerance:
            break
        momentum = (loglik > before) * min(step / (step + 3), MOMENTUM)
        ahead = tau - tau_before
        ahead *= momentum[:, None, None]
        ahead += tau
        np.maximum(ahead, np.exp(FAINTEST), out=ahead)
    return fit, loglik, tau
