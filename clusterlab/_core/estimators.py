"""Fit and refit a user's scikit-learn style clusterer without ever changing it."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering
from sklearn.exceptions import ConvergenceWarning, DataConversionWarning
from sklearn.neighbors import KNeighborsTransformer, RadiusNeighborsTransformer
from sklearn.pipeline import Pipeline, make_pipeline

from .centres import canonical
from .checks import Table, as_distances, as_frame, as_labels, as_table, has_names
from .metrics import MatrixDistance, Metric, from_scikit_learn
from .parallel import one_thread

K_NAMES = ("n_clusters", "n_components")  # in this order: spectral clustering has both


def steps(estimator: Any) -> list[Any]:
    """The estimator alone, or each step of a Pipeline, however nested."""
    if not isinstance(estimator, Pipeline):
        return [] if estimator in (None, "passthrough") else [estimator]
    return [step for _, part in estimator.steps for step in steps(part)]


def final_step(estimator: Any) -> Any:
    """The clusterer itself, inside any Pipeline."""
    for last in steps(estimator)[-1:]:
        can_label = hasattr(last, "fit_predict") or hasattr(last, "predict")
        if can_label and hasattr(last, "get_params") and not isinstance(last, type):
            return last
    raise TypeError(f"estimator must be a scikit-learn style clusterer like KMeans(3), not {estimator!r}.")


def split(estimator: Any) -> tuple[list[Any], Any]:
    """The steps that transform the data, and the clusterer, together with any step that builds its graph."""
    front = steps(estimator)[:-1]
    clusterer = final_step(estimator)
    if front and isinstance(front[-1], KNeighborsTransformer | RadiusNeighborsTransformer):
        clusterer = make_pipeline(front.pop(), clusterer)
    return front, clusterer


def transforms(estimator: Any) -> bool:
    """Whether the estimator is a Pipeline that transforms the data before clustering it."""
    return isinstance(estimator, Pipeline) and bool(split(estimator)[0])


def _reads(estimator: Any, *names: str) -> list[str]:
    """The values of these settings in the estimator's first step, if there is an estimator."""
    return [str(getattr(first, name, "")) for first in steps(estimator)[:1] for name in names]


def takes_distances(estimator: Any) -> bool:
    """Whether the estimator's input is a square matrix of distances or similarities."""
    settings = _reads(estimator, "metric", "affinity", "kernel", "dissimilarity")
    return any(setting.startswith("precomputed") for setting in settings)


def _takes_similarities(estimator: Any) -> bool:
    return "precomputed" in _reads(estimator, "affinity", "kernel")


def own_metric(estimator: Any) -> Metric | None:
    """The distance that the clusterer itself uses; None if it reads similarities."""
    clusterer = steps(split(estimator)[1])[0]
    if takes_distances(clusterer):
        return None if _takes_similarities(clusterer) else "precomputed"
    params = clusterer.get_params()
    name = "cosine" if params.get("affinity") == "cosine" else params.get("metric") or "euclidean"
    if callable(name) and isinstance(clusterer, AgglomerativeClustering):
        return MatrixDistance(name, {})
    return from_scikit_learn(name, params.get("p"), params.get("metric_params") or {})


def _seed_params(estimator: Any) -> dict[str, Any]:
    """Each ``random_state`` in the estimator, by its full name."""
    return {name: seed for name, seed in estimator.get_params().items() if name.endswith("random_state")}


def seeded(estimator: Any, seed: int) -> Any:
    """An unfitted copy with all its seeds replaced, or every refit would repeat one random start."""
    return clone(estimator).set_params(**dict.fromkeys(_seed_params(estimator), seed))


def own_copy(estimator: Any, seed: int) -> Any:
    """An unfitted copy that keeps the user's seeds, and has ``seed`` where they set none."""
    final_step(estimator)
    unset = [name for name, own in _seed_params(estimator).items() if own is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))


def _checked(estimator: Any, X: Any, name: str = "X") -> Table:
    if _takes_similarities(estimator):
        return as_table(X, name, matrix=True)
    return as_distances(X, name) if takes_distances(estimator) else as_table(X, name)


def estimator_input(estimator: Any, X: Any) -> Any:
    """A copy of X as the estimator should get it: a Pipeline may impute, encode or pick columns by name."""
    if takes_distances(estimator) or not transforms(estimator):
        return _checked(estimator, X).values.copy()
    if sparse.issparse(X):
        return X.tocsr(copy=True)
    frame = as_frame(X)
    if frame.shape[0] == frame.shape[1] and not np.diagonal(frame).any():
        as_table(frame)  # refuses distances passed as columns
    return frame.copy() if has_names(X) else frame.to_numpy(copy=True)


def transformed(model: Any, X: Any) -> tuple[Any, Table]:
    """Fit the transforming steps in place. Returns what the clusterer gets: as it is, and checked."""
    front, clusterer = split(model)
    if not front:
        table = _checked(clusterer, X)
        return table.values, table
    data = make_pipeline(*front).fit_transform(estimator_input(model, X))
    table = _checked(clusterer, data, "The Pipeline's transformed X")
    indexed = isinstance(X, pd.DataFrame | pd.Series)
    return data, Table(table.values, X.index if indexed else table.index, table.columns, indexed)


def features(estimator: Any, X: Any, seed: int) -> Table:
    """The space that the clusterer works in: X itself, or a Pipeline's transformation of it."""
    return transformed(own_copy(estimator, seed), X)[1]


def fit_labels(model: Any, X: Any) -> np.ndarray:
    """Fit ``model`` in place and return its labels as integers, -1 for noise."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataConversionWarning)  # about booleans that we had made floats
        # k-means only warns when it cannot make K clusters; here that is a failed fit.
        warnings.filterwarnings("error", "Number of distinct clusters", ConvergenceWarning)
        try:
            labels = model.fit_predict(X) if hasattr(model, "fit_predict") else model.fit(X).predict(X)
        except ConvergenceWarning as error:
            raise ValueError("K is larger than the number of distinct rows.") from error
    labels = np.asarray(labels)
    if labels.dtype.kind in "iu" and labels.shape == X.shape[:1]:
        return labels.astype(np.int32).clip(-1)
    return as_labels(labels, pd.RangeIndex(X.shape[0]), name="The estimator's output").codes


@dataclass(frozen=True)
class OwnFit:
    """A fitted copy of the user's estimator, its ``labels``, and the ``table`` that it clustered."""

    model: Any
    labels: np.ndarray
    table: Table


def own_fit(estimator: Any, X: Any, seed: int) -> OwnFit:
    """The fit that the user's own ``fit_predict`` gives, with ``seed`` wherever they set none."""
    model = own_copy(estimator, seed)
    with one_thread():
        data, table = transformed(model, X)
        return OwnFit(model, fit_labels(split(model)[1], data.copy()), table)


def numbered(fit: OwnFit, estimator: Any) -> np.ndarray:
    """The user's own cluster numbers; if they left the seed to us, numbers in order of centroid."""
    unseeded = getattr(final_step(estimator), "random_state", 0) is None
    return canonical(fit.table.values, fit.labels) if unseeded else fit.labels
