"""Our EM against scikit-learn's, and the search against plain EM."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.mixture import GaussianMixture

from clusterlab._core.em import climb, e_step, m_step
from clusterlab._core.gaussians import Rows
from clusterlab._core.race import Race
from clusterlab.mixtures import COVARIANCE_TYPES


def sample(d, n=300):
    rng = np.random.default_rng(d)
    return rng.normal(size=(n, d)) + rng.normal(0, 2 / np.sqrt(d), (3, d))[np.arange(n) % 3], rng


def as_sklearn(covariances, kind):
    if kind == "spherical":
        return covariances[:, 0]
    return covariances[0] if kind == "tied" else covariances


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("d", [1, 4, 30])  # 30 is too wide for products
@pytest.mark.parametrize("kind", COVARIANCE_TYPES)
def test_each_start_in_a_batch_equals_gaussian_mixture(kind, d):
    X, rng = sample(d)
    rows = Rows(X, kind)
    fit = start = m_step(rows, rng.dirichlet([0.3] * 3, (2, len(X))).mT)
    for _ in range(15):
        fit = m_step(rows, e_step(rows, fit)[1])
    log_density, tau = e_step(rows, fit)
    for i in range(2):
        covariances = as_sklearn(start.covariances[i], kind)
        theirs = GaussianMixture(
            3,
            covariance_type=kind,
            tol=0,
            reg_covar=0,
            max_iter=15,
            weights_init=start.weights[i],
            means_init=start.means[i],
            precisions_init=1 / covariances if rows.diagonal else np.linalg.inv(covariances),
        ).fit(X)
        pairs = [
            (fit.weights[i], theirs.weights_),
            (fit.means[i], theirs.means_),
            (as_sklearn(fit.covariances[i], kind), theirs.covariances_),
            (log_density[i], theirs.score_samples(X)),
            (tau[i].T, theirs.predict_proba(X)),
        ]
        for ours, expected in pairs:
            assert_allclose(ours, expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("d", [2, 30])
@pytest.mark.parametrize("kind", COVARIANCE_TYPES)
def test_tight_components_keep_their_digits(kind, d):
    noise = 1e-8 * np.random.default_rng(0).normal(size=(2, 100, d))
    rows = Rows(np.vstack([noise[0] - 1, noise[1] + 1]), kind)
    tau = np.eye(2).repeat(100, axis=1)[None]
    near_zero = Rows(np.vstack(noise), kind)
    fit, expected = m_step(rows, tau), m_step(near_zero, tau)
    assert_allclose(fit.covariances, expected.covariances, rtol=0, atol=1e-22)
    alone = np.log(e_step(near_zero, expected)[1][tau > 0]) + e_step(near_zero, expected)[0][0]
    assert_allclose(e_step(rows, fit)[0][0], alone, atol=1e-4)


@pytest.mark.parametrize("kind", COVARIANCE_TYPES)
def test_momentum_ends_where_plain_em_stands_still(kind):
    X, _ = sample(4)
    rows = Rows(X, kind)
    fit, loglik, tau = climb(rows, np.eye(3)[:, np.arange(300) % 3][None], 5000, 1e-11)
    assert_allclose(m_step(rows, tau).means, fit.means, atol=1e-4)
    assert_allclose(e_step(rows, m_step(rows, tau))[0].sum(), loglik, atol=1e-6)


def test_moves_mend_a_start_that_em_alone_cannot():
    rng = np.random.default_rng(0)
    group = np.arange(4).repeat(50)
    rows = Rows((rng.normal(size=200) + 20 * group)[:, None] - 30, "full")
    stuck = np.array([0, 1, 2, 2, 3, 3, 3, 3]).repeat(25)  # one group is cut, and two are joined
    stuck[:50] = rows.Z[:50, 0] > -30
    right = climb(rows, np.eye(4)[:, group][None], 100, 0.01)[1][0]
    assert climb(rows, np.eye(4)[:, stuck][None], 100, 0.01)[1][0] < right - 100
    assert Race(rows, 4, np.zeros(1), rng).run([stuck]).loglik == pytest.approx(right, abs=0.01)
