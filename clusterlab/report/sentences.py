"""Say in words what the numbers support, where they conflict, and what they leave open."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np

from .._estimators import final_step
from .clustering import MIXTURE_ROWS, REFERENCE_ROWS, REFIT_ROWS

if TYPE_CHECKING:
    from .result import Report

SURE = 0.8  # a membership probability below this is doubtful
STEADY = 0.75  # and so is a row's stability, or a cluster's Jaccard, below this
FEW = 30  # with fewer rows in a cluster, the valley test rarely finds anything


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (int(n) != 1)}"


def listing(items: Iterable[Any], most: int = 6) -> str:
    words = [str(item) for item in items]
    words = [*words[: most - 1], f"{len(words) - most + 1:,} more"] if len(words) > most else words
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _noun(r: Report) -> str:
    return "component" if r.mixtures else "cluster"


def _named(r: Report, names: Any) -> str:
    return f"{_noun(r)}{'s' * (len(names) > 1)} {listing(names)}"


def _method(r: Report) -> str:
    return type(final_step(r._found.estimator)).__name__


def headline(r: Report) -> str:
    """Components first, then groups, since they are not the same thing."""
    source = "BIC chose" if r.mixtures else "Your labels give" if r._found.given else f"{_method(r)} found"
    start = f"{source} {count(r.k, _noun(r))}"
    if not r.valleys:
        return f"{start}, so there are no groups for a valley to part." if r.k == 1 else f"{start}."
    if not r.valley_found:
        return f"{start}, but no valley in the density was found between them."
    groups = r.valleys.groups
    if len(groups) == len(r.clusters):
        return f"{start}, and valleys in the density part them into {len(groups)} groups."
    joined = ", nor between ".join(listing(group) for group in groups if len(group) > 1)
    return f"{start}, but valleys in the density part only {len(groups)} groups: none was found between {_noun(r)}s {joined}."


def _space(r: Report) -> str:
    found = r._found
    if r.metric == "precomputed":
        return "as a precomputed matrix"
    if final_step(found.estimator) is not found.estimator if found.estimator is not None else False:
        return "standardised, then " * found.standardized + "as transformed by the Pipeline"
    return "standardised" if found.standardized else "as given, without scaling"


def _data(r: Report, most: int = 8) -> str:
    reasons, n = r._found.selection.row_reasons, len(r._found.points)
    text = f"{n:,} of {len(reasons):,} rows" if n < len(reasons) else count(n, "row")
    text += (
        f", {_space(r)}." if r.metric == "precomputed" else f" on {listing(r.columns, most)}, {_space(r)}."
    )
    columns = r.left_out.groupby(r.left_out.to_numpy(), sort=False)
    parts = [f"{listing(group.index, most)} ({why})" for why, group in columns]
    causes, sizes = np.unique(reasons[reasons != ""], return_counts=True)
    if len(causes):
        cause = "mostly " * (len(causes) > 1) + causes[sizes.argmax()]
        parts += [f"{count(sizes.sum(), 'row')} ({cause if 2 * sizes.max() > sizes.sum() else 'incomplete'})"]
    text += f" Left out: {'; '.join(parts)}." * bool(parts)
    noise = int((r._found.labels.codes < 0).sum())
    return text + f" Unassigned, and so not scored: {count(noise, 'row')}." * bool(noise)


def _fit(r: Report) -> str:
    assert r.mixtures
    table, best, icl = r.mixtures.table, r.mixtures.best(), r.mixtures.best("icl")
    sound = table[table["status"] == "ok"]
    rivals = sound[sound["k"] != best.k].sort_values("bic")
    text = f"On a sample of {MIXTURE_ROWS:,} rows, " if len(r._found.points) > MIXTURE_ROWS else ""
    text += f"K = {best.k}" + f" with {best.covariance_type} covariance" + " has the lowest BIC"
    if len(rivals):
        lead = rivals["bic"].iloc[0] - best.bic
        margin = f"{lead:,.0f} points ahead of" if lead > 2 else "but is within 2 points of"
        text += f", {margin} K = {rivals['k'].iloc[0]}"
    text += ". ICL agrees." if icl.k == best.k else f". ICL, which charges for overlap, prefers K = {icl.k}."
    text += " No larger K was tried, so BIC might go on to more." * r.mixtures.at_edge
    if len(sound) < len(table) / 2:
        text += f" Only {len(sound)} of the {len(table)} candidates could be fitted soundly."
    if r.mixtures.spread:
        text += f" Coarse values in {count(len(r.mixtures.spread), 'column')} were spread over their rounding step."
    return text


def _unsure(r: Report) -> np.ndarray:
    assert r._found.posteriors is not None
    return r._found.posteriors.max(axis=1) < SURE


def _certainty(r: Report) -> str:
    assert r.entropy is not None
    unsure, mean = _unsure(r), f"Mean entropy is {r.entropy.mean():.2f}"
    if not unsure.any():
        return f"{mean}, and every row belongs to its {_noun(r)} with probability {SURE} or more."
    sizes = np.bincount(r._found.labels.codes[unsure])
    top = np.argsort(-sizes, kind="stable")
    top = np.sort(top[: np.searchsorted(sizes[top].cumsum(), 0.75 * sizes.sum()) + 1])
    where = f", mainly in {_named(r, r.clusters.index[top])}" * bool(len(top) <= r.k / 2 and unsure.sum() > 4)
    return f"{mean}. The likeliest {_noun(r)} has probability below {SURE} for {count(unsure.sum(), 'row')}{where}."


def _separation(r: Report) -> str:
    assert r.silhouette
    widths, negative = r.silhouette, int((r.silhouette.values < 0).sum())
    sampled = f" in a sample of {widths.n_scored:,} rows" * bool(widths.standard_error)
    closer = f"{count(negative, 'row')} lie{'s' * (negative == 1)}" if negative else "no row lies"
    text = f"The mean silhouette is {widths.mean:.2f} ({r.metric} distance){sampled}, and {closer} closer to another {_noun(r)}."
    if not r.references:
        return text
    scores = [
        f"{ref.simulated.mean():.2f} ({kind.replace('gau', 'Gau')})" for kind, ref in r.references.items()
    ]
    cut = "cut the same way" if r._found.takes_k else "cut by k-means"
    return f"{text} For scale, data without clusters, {cut}, scores {listing(scores)}."


def _stability(r: Report) -> str:
    assert r.stability
    jaccard, failed = r.clusters["jaccard"], len(r.stability.failures)
    weak, refits = jaccard[jaccard < STEADY], f"In {len(r.stability.labelings)} refits on 80% of the rows"
    if len(r._found.points) > MIXTURE_ROWS and r.mixtures:
        refits += f" (each learnt from a sample of {REFIT_ROWS:,})"
    span = " to ".join(
        dict.fromkeys(f"{x:.2f}" for x in (weak if len(weak) else jaccard).agg(["min", "max"]))
    )
    if weak.empty:
        text = f"{refits}, every {_noun(r)} comes back (Jaccard {span})."
    elif len(weak) == len(jaccard):
        text = f"{refits}, no {_noun(r)} comes back reliably (Jaccard {span})."
    else:
        verb = "does" if len(weak) == 1 else "do"
        text = f"{refits}, {_named(r, weak.index)} {verb} not come back reliably (Jaccard {span}), unlike the rest."
    return text + f" Another {count(failed, 'refit')} failed, which may flatter this." * bool(failed)


def _conflicts(r: Report) -> str:
    """Each sentence sets one kind of evidence against another."""
    found, jaccard = [], r.clusters["jaccard"]
    joined = [group for group in r.valleys.groups if len(group) > 1] if r.valleys else []
    steady = [name for group in joined if jaccard[group].min() >= STEADY for name in group]
    if steady:
        found += [
            f"Refits reproduce {_named(r, steady)} without a valley to part them, as they would a "
            "repeatable cut through one skewed or elongated group."
        ]
    elif joined and r.mixtures:
        found += [
            "BIC counts components that no valley parts; they may only describe the shape of one group."
        ]
    alone = [group[0] for group in r.valleys.groups if len(group) == 1] if r.valleys else []
    if shaky := [name for name in alone if jaccard[name] < STEADY]:
        found += [
            f"Valleys set {_named(r, shaky)} apart, yet refits often draw other borders: try another K."
        ]
    if r.silhouette and r.references:
        ordinary = r.silhouette.mean <= max(ref.simulated.max() for ref in r.references.values())
        if ordinary and r.valley_found:
            found += ["Despite the valleys, data without clusters can score as high a silhouette."]
        elif not ordinary and r.valley_found is False:
            found += [
                "The silhouette beats both references, but skew or outliers can do that without a valley."
            ]
    if r.entropy is not None and _unsure(r).mean() > 0.2:
        found += [
            "The model fits best among those tried, yet is unsure of over a fifth of its memberships."
        ] * bool(r.mixtures)
    return " ".join(found)


def _unknown(r: Report) -> str:
    if r.k == 1:
        text = "Certainty, separation and stability are undefined for one cluster."
        return text + " Groups that overlap heavily, or hold few rows, could still be there unseen."
    text = ""
    if not r.valleys:
        text = f"The valley test was not run: {r.unavailable['valleys']}. "
    elif joined := [name for group in r.valleys.groups if len(group) > 1 for name in group]:
        smallest = r.clusters["size"][joined].min()
        few = f", least of all with only {count(smallest, 'row')} in a {_noun(r)}" * bool(smallest < FEW)
        text = f"Overlapping groups leave no valley, so finding none does not rule them out{few}. "
    return (
        text
        + "Other columns or scaling could give other groups, and only outside knowledge can say what these mean."
    )


def summary(r: Report) -> dict[str, str]:
    """The report's paragraphs, in reading order. Those with nothing to say are left out."""
    text = {"Finding": headline(r), "Data": _data(r)}
    for kind, say in dict(
        fit=_fit, certainty=_certainty, separation=_separation, stability=_stability
    ).items():
        if kind not in r.unavailable:
            text[kind.title()] = say(r)
        elif r.k > 1 or kind == "fit":
            text[kind.title()] = f"Not available: {r.unavailable[kind]}."
    text |= {"In conflict": _conflicts(r), "Unknown": _unknown(r)}
    return {heading: words for heading, words in text.items() if words}


def measures(r: Report) -> list[tuple[str, str, float, str]]:
    """The lines of the evidence table. What cannot be had is NaN, with the reason as its note."""
    n, had = len(r._found.points), {}
    if r.mixtures:
        sampled = f"; on a sample of {MIXTURE_ROWS:,} rows" * (n > MIXTURE_ROWS)
        for name in ("bic", "icl"):
            best = r.mixtures.best(name)
            had[name] = getattr(best, name), f"lowest at K = {best.k}, {best.covariance_type}{sampled}"
    if r.entropy is not None:
        had["entropy"] = r.entropy.mean(), "mean; 0 is certain, 1 an even split"
    if widths := r.silhouette:
        sampled = f"; ± {widths.standard_error:.3f}, from a sample of {widths.n_scored:,} rows"
        had["silhouette"] = widths.mean, f"mean, {r.metric} distance" + sampled * bool(widths.standard_error)
    for kind, ref in r.references.items():
        sampled = f"; like a sample of {REFERENCE_ROWS:,} rows" * (n > REFERENCE_ROWS)
        note = f"mean silhouette of {len(ref.simulated)} data sets without clusters{sampled}"
        had[f"{kind}_reference"] = ref.simulated.mean(), note
    if r.valleys:
        had["valley_p"] = (
            r.valleys.p_value,
            f"smallest of {count(len(r.valleys.pairs), 'neighbouring pair')}, adjusted",
        )
    if refits := r.stability:
        sampled = f", each learnt from a sample of {REFIT_ROWS:,} rows" * bool(
            r.mixtures and n > MIXTURE_ROWS
        )
        had["jaccard"] = refits.jaccard.min(), f"weakest cluster, {len(refits.labelings)} refits{sampled}"
        had["pac"] = (
            refits.pac,
            "share of pairs only sometimes together" + "; from sampled pairs" * refits.pac_sampled,
        )
    kinds = {"bic": "fit", "icl": "fit", "entropy": "certainty", "silhouette": "separation"}
    kinds |= {"gaussian_reference": "gaussian", "uniform_reference": "uniform", "valley_p": "valleys"}
    kinds |= {"jaccard": "stability", "pac": "stability"}
    return [
        (name, "context" if "reference" in name else kind, *(had.get(name) or (np.nan, r.unavailable[kind])))
        for name, kind in kinds.items()
    ]


def methods(r: Report) -> str:
    """What a reader needs to repeat the analysis."""
    text = [f"The analysis used {_data(r, most=1000)}"]
    if r.mixtures:
        text += [
            "Gaussian mixtures of 1 to 9 components with full, tied, diagonal and spherical covariances were "
            "compared by BIC, and each row went to its most probable component."
        ]
    elif r._found.estimator is not None:
        text += [f"The estimator was {' '.join(repr(r._found.estimator).split())}."]
    text += ["The labels were supplied."] * r._found.given
    text += [f"Silhouettes use the {r.metric} distance."] * bool(r.silhouette)
    text += [
        "The references are a Gaussian with the data's covariance and a uniform box along its principal axes."
    ] * bool(r.references)
    text += ["Neighbouring clusters were tested for a valley at the 5% level."] * bool(r.valleys)
    if r.stability:
        text += [
            f"Stability comes from {len(r.stability.labelings)} refits on subsamples of 80% of the rows, scoring "
            'a pair only in refits that drew both rows (the "represented" rule).'
        ]
    packages = [
        f"{name} {version(name)}" for name in ("clusterlab", "scikit-learn", "numpy", "scipy", "pandas")
    ]
    return " ".join([*text, f"The seed was {r.random_state}. Software: {listing(packages)}."])
