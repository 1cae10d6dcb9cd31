"""nbval cannot see pictures, so these check the numbers that are drawn."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose
from sklearn.cluster import DBSCAN, KMeans

import clusterlab as cl
from clusterlab import plots
from clusterlab.plots.style import FALLBACKS

X, LABELS = cl.datasets.blobs([[0, 0], [4, 0], [20, 5]], n=30)


def test_clusters_draws_each_row_once_in_its_cluster_s_colour():
    ax = plots.clusters(X, LABELS)
    for k, dots in enumerate(ax.collections):
        assert_allclose(dots.get_offsets(), X[k == LABELS])
        assert_allclose(dots.get_facecolor()[0], plt.matplotlib.colors.to_rgba(plots.COLORS[k]))


def test_spokes_end_at_centroids_and_the_closest_pair_is_joined():
    centroids = np.array([X[k == LABELS].mean(axis=0) for k in range(3)])
    spokes = np.array(plots.cohesion(X, LABELS).collections[-1].get_segments())
    assert_allclose(spokes, np.stack([X, centroids[LABELS]], axis=1))
    assert_allclose(plots.separation(X, LABELS).lines[0].get_xydata(), centroids[:2])


def test_shading_follows_the_rows():
    dots = plots.shaded(X, X[:, 0] / 30, "x").collections[0]
    assert_allclose(dots.get_array(), dots.get_offsets()[:, 0] / 30)


def test_the_silhouette_axis_is_never_clipped():
    result = cl.silhouette([0, 9, 0, 0.1], [0, 0, 1, 1])
    ax = plots.silhouette(result)
    drawn = np.concatenate([shape.get_paths()[0].vertices[:, 0] for shape in ax.collections])
    assert set(drawn) == {0, *result.values}
    assert ax.get_xlim()[0] < result.values.min() < -0.9
    assert ax.lines[-1].get_xdata()[0] == result.mean


def test_curves_show_the_table_and_ring_the_choice():
    sweep, gap = cl.sweep_k(X, range(1, 5)), cl.gap_statistic(X, [1, 2, 3], n_references=3)
    mixtures = cl.fit_mixtures(X, [1, 2, 3], covariance_types=["tied"])
    for ax, values, k in [
        (plots.sweep(sweep), sweep.table["silhouette"], sweep.silhouette_k),
        (plots.sweep(sweep, "wss"), sweep.table["wss"], sweep.elbow_k),
        (plots.gap(gap), gap.table["gap"], gap.k),
        (plots.mixtures(mixtures, "icl"), mixtures.table["icl"], mixtures.best("icl").k),
    ]:
        assert_allclose(np.asarray(ax.lines[0].get_ydata(), dtype=float), values)
        assert ax.lines[-1].get_xdata()[0] == k


def test_ellipses_lie_two_standard_deviations_out():
    model = cl.fit_mixtures(X, [1], covariance_types=["full"]).best()
    ellipse = plots.components(model).patches[0]
    edge = ellipse.get_patch_transform().transform([[1, 0], [0, 1], [0.6, 0.8]]) - model.means[0]
    assert_allclose((edge @ np.linalg.inv(model.covariances[0]) * edge).sum(axis=1), 4)


def test_ellipses_need_two_columns():
    with pytest.raises(ValueError, match="two columns"):
        plots.components(cl.fit_mixtures([0, 1, 3, 7, 12], [1]).best())


def test_histograms_count_every_value():
    counts = plots.entropy([0, 0, 0.5, 1]).patches[0].get_data().values
    assert counts[[0, 10, 19]].tolist() == [2, 1, 1]
    result = cl.null_reference(X, np.std, reference="uniform", n_references=20)
    ax = plots.null_reference(result)
    assert sum(bar.get_height() for bar in ax.patches) == 20 and ax.lines[0].get_xdata()[0] == result.observed


def test_the_heat_map_is_ordered_and_states_its_subset():
    result = cl.stability(np.tile([0, 9], 400), KMeans(2), n_resamples=40)
    ax = plots.coclustering(result)
    C = ax.images[-1].get_array()
    assert C.shape == (600, 600) and "600 random rows of 800" in ax.get_xlabel()
    assert C[:250, :250].min() == 1 and C[:250, -250:].max() == 0
    assert [bar.get_width() for bar in plots.jaccard(result).patches] == [1, 1]


def draw_everything_named(text):
    """Every plot that shows a user's words, on the user's own axes and on ours. Returns the figures."""
    frame, labels = pd.DataFrame(X, columns=[text, "y"]), np.array([text, "b", "c"])[LABELS]
    figure, grid = plt.subplots(1, 5)

    def reference(X, rng):
        return X

    reference.__name__ = text
    plots.clusters(frame, labels, legend=True, ax=grid[0])
    plots.shaded(frame, X[:, 0], text, ax=grid[1])
    plots.silhouette(cl.silhouette(frame, labels), ax=grid[2])
    plots.jaccard(cl.stability(frame, KMeans(3), labels=labels, n_resamples=2), ax=grid[3])
    plots.null_reference(cl.null_reference(X, np.std, reference=reference, n_references=2), text, ax=grid[4])
    return figure, plots.evidence(text, text, text, text, title=text)[0].figure


NO_CJK = pytest.mark.skipif("Noto Sans CJK JP" not in FALLBACKS, reason="needs a Japanese font")


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize(
    "text", [r"$\nonsense{$", "$5 to $9", "_hidden", "<b>x</b>", "a, b", pytest.param("東京", marks=NO_CJK)]
)
def test_users_text_stays_text(text, caplog):
    shown = []
    for figure in draw_everything_named(text):
        figure.canvas.draw()
        shown += [part.get_text().replace(r"\$", "$") for part in figure.findobj(Text) if part.get_visible()]
    assert shown.count(text) == 7 + 5 and f"{text} references" in shown
    assert not caplog.records


def test_other_kinds_of_table_name_the_axes():
    assert plots.clusters(pl.DataFrame({"a": X[:, 0], "b": X[:, 1]})).get_ylabel() == "b"
    levels = pd.DataFrame(X, columns=pd.MultiIndex.from_product([["size"], ["x", "y"]]))
    assert plots.clusters(levels).get_xlabel() == "size / x"


def test_a_series_is_matched_to_the_rows_as_in_the_measures():
    frame = pd.DataFrame(X)
    shuffled = frame.sample(frac=1, random_state=0)
    dots = plots.shaded(shuffled, frame[0], "x").collections[0]
    assert_allclose(dots.get_array(), dots.get_offsets()[:, 0])
    with pytest.raises(ValueError, match="ambiguous"):
        plots.shaded(shuffled, pd.Series(X[:, 0]), "x")
    refits = cl.stability(shuffled, KMeans(3, n_init=5), n_resamples=2, resampling="none")
    C = plots.coclustering(refits, pd.Series(LABELS, name="group")).images[-1].get_array()
    assert C[-30:, -30:].min() == 1


def test_a_sweep_of_another_setting_is_named_on_its_axis():
    result = cl.sweep_k(X, [0.8, 1, 3], estimator=DBSCAN(), k_param="eps")
    ax = plots.sweep(result)
    assert ax.get_xlabel() == "eps" and ax.lines[-1].get_xdata()[0] == result.silhouette_k


def test_plots_leave_the_user_s_settings_alone():
    before = dict(plt.rcParams)
    plots.clusters(X[:, 0])
    assert dict(plt.rcParams) == before


@pytest.mark.parametrize(("height", "named"), [(4.4, 15), (2.5, 8)])
def test_clusters_are_named_as_far_as_there_is_room(height, named):
    X, labels = cl.datasets.blobs(range(0, 150, 10), n=4)
    ax = plots.silhouette(cl.silhouette(X, labels), ax=plots.panels(1, "", height=height))
    assert len(ax.get_yticklabels()) == named


def test_long_names_are_not_shortened_into_one():
    names = [f"Customers in the {region} with a high income" for region in ("north", "south")]
    ax = plots.silhouette(cl.silhouette([0, 1, 10, 11], np.repeat(names, 2)))
    assert [tick.get_text() for tick in ax.get_yticklabels()] == names
