"""Say in words what the numbers support, where they conflict, and what they leave open."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.estimators import final_step
from ..mixtures import NEAR_TIE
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


def _sampled(r: Report) -> bool:
    return bool(r.mixtures) and len(r._found.points) > MIXTURE_ROWS


def _joined(r: Report) -> list[list[Any]]:
    """The groups that hold more than one cluster."""
    return [group for group in r.valleys.groups if len(group) > 1] if r.valleys else []


def _finding(r: Report) -> str:
    """Components first, then groups, since they are not the same thing."""
    source = "BIC chose" if r.mixtures else "Your labels give" if r._found.given else f"{_method(r)} found"
    start = f"{source} {count(r.k, _noun(r))}"
    if not r.valleys:
        alone = ": it sees no reason to split these rows" * bool(r.mixtures) + ", so no valley was sought"
        return f"{start}{alone * (r.k == 1)}."
    if not r.valley_found:
        return f"{start}, but no valley in the density was found between them: they may be one group."
    if not _joined(r):
        return f"{start}, and valleys in the density part them into {len(r.valleys.groups)} groups."
    joined = ", nor between ".join(map(listing, _joined(r)[:3])) + ", among others" * (len(_joined(r)) > 3)
    groups = f"valleys in the density part only {len(r.valleys.groups)} groups"
    return f"{start}, but {groups}: none was found between {_noun(r)}s {joined}."


def _data(r: Report, most: int = 6) -> str:
    found, reasons, n = r._found, r._found.selection.row_reasons, len(r._found.points)
    piped = found.estimator is not None and final_step(found.estimator) is not found.estimator
    space = ["standardised"] * found.standardized + ["transformed by the Pipeline"] * piped
    named = r.columns != list(range(len(r.columns)))
    text = f"{n:,} of {len(reasons):,} rows" if n < len(reasons) else count(n, "row")
    if r.metric == "precomputed":
        text += ", as a precomputed matrix."
    else:
        text += f" and {count(len(r.columns), 'column')}" + f" ({listing(r.columns, most)})" * named
        text += f", {' and '.join(space) or 'as given, without scaling'}."
    parts = [
        f"{listing(names.index, most)} ({why})"
        for why, names in r.left_out.groupby(r.left_out.array, sort=False)
    ]
    causes, sizes = np.unique(reasons[reasons != ""], return_counts=True)
    if len(causes):
        cause = "mostly: " * (len(causes) > 1) + causes[sizes.argmax()]
        parts += [f"{count(sizes.sum(), 'row')} ({cause if 2 * sizes.max() > sizes.sum() else 'incomplete'})"]
    text += f" Left out: {'; '.join(parts)}." * bool(parts)
    noise = int((found.labels.codes < 0).sum())
    return text + f" Unassigned, and so not scored: {count(noise, 'row')}." * bool(noise)


def _fit(r: Report) -> str:
    assert r.mixtures
    table, best, icl = r.mixtures.table, r.mixtures.best(), r.mixtures.best("icl")
    sound = table[table["status"] == "ok"]
    rivals = sound[sound["k"] != best.k].sort_values("bic")
    text = f"On a sample of {MIXTURE_ROWS:,} rows, " * _sampled(r)
    text += (
        f"K = {best.k} with {best.covariance_type.replace('diag', 'diagonal')} covariance has the lowest BIC"
    )
    if len(rivals):
        lead, rival = rivals["bic"].iloc[0] - best.bic, f"K = {rivals['k'].iloc[0]}"
        text += f", {lead:,.0f} points ahead of {rival}" if lead > NEAR_TIE else f", but {rival} all but ties"
    text += ". ICL agrees." if icl.k == best.k else f". ICL, which charges for overlap, prefers K = {icl.k}."
    text += " No larger K was tried, and BIC might go on to more." * r.mixtures.at_edge
    if len(sound) < len(table) / 2:
        text += f" Only {len(sound)} of the {len(table)} candidates could be fitted soundly."
    if coarse := len(r.mixtures.spread):
        text += (
            f" Tied values in {count(coarse, 'coarse column')} were spread over their rounding step first."
        )
    return text


def _certainty(r: Report) -> str:
    assert r.entropy is not None and r._found.posteriors is not None
    unsure, mean = r._found.posteriors.max(axis=1) < SURE, f"mean entropy {r.entropy.mean():.2f}"
    if not unsure.any():
        return f"Every row is assigned with probability {SURE} or more ({mean})."
    sizes = np.bincount(r._found.labels.codes[unsure])
    order = np.argsort(-sizes, kind="stable")
    most = np.sort(order[: np.searchsorted(sizes[order].cumsum(), 0.75 * sizes.sum()) + 1])
    concentrated = 2 * len(most) <= r.k and sizes.sum() > 4
    where = f", mainly in {_named(r, r.clusters.index[most])}" if concentrated else ""
    verdict = "Memberships are often unclear" if unsure.mean() > 0.2 else "Most memberships are clear"
    rows = f"{count(sizes.sum(), 'row')} {'is' if sizes.sum() == 1 else 'are'}"
    return f"{verdict} ({mean}). {rows} assigned with probability below {SURE}{where}."


def _separation(r: Report) -> str:
    assert r.silhouette
    widths, negative = r.silhouette, int((r.silhouette.values < 0).sum())
    text = f"In a sample of {widths.n_scored:,} rows, the" if widths.standard_error else "The"
    text += f" mean silhouette is {widths.mean:.2f} ({r.metric.replace('euclid', 'Euclid')} distance), and "
    text += f"{negative:,} rows lie" if negative > 1 else "1 row lies" if negative else "no row lies"
    text += f" closer to another {_noun(r)}."
    if r.references:
        scores = [f"{ref.simulated.mean():.2f} if {kind}" for kind, ref in r.references.items()]
        cut = "the same way" if r._found.takes_k else "by k-means"
        text += f" Data without clusters, cut {cut}, scores {listing(scores).replace('gauss', 'Gauss')}."
    variance = r._found.points.var()
    if (
        r.metric == "euclidean"
        and r.columns == list(variance.index)
        and variance.max() > 0.95 * variance.sum()
        and len(variance) > 1
    ):
        text += f" Unscaled, column {variance.idxmax()} all but decides the distances."
    return text


def _stability(r: Report) -> str:
    assert r.stability
    jaccard, failed = r.clusters["jaccard"], len(r.stability.failures)
    weak = jaccard[jaccard < STEADY]
    span = " to ".join(
        dict.fromkeys(f"{x:.2f}" for x in (weak if len(weak) else jaccard).agg(["min", "max"]))
    )
    text = f"Over {len(r.stability.labelings)} refits on "
    text += f"samples of {REFIT_ROWS:,} rows, " if _sampled(r) else "80% of the rows, "
    if weak.empty:
        text += f"every {_noun(r)} comes back (Jaccard {span})."
    elif len(weak) == len(jaccard):
        text += f"no {_noun(r)} comes back reliably (Jaccard {span})."
    else:
        verb = "changes" if len(weak) == 1 else "change"
        text += f"{_named(r, weak.index)} often {verb} (Jaccard {span}); the rest can be found again."
    return text + f" Another {count(failed, 'refit')} failed, which may flatter this." * bool(failed)


def _conflicts(r: Report) -> str:
    """Each sentence sets one kind of evidence against another."""
    found, jaccard, groups = [], r.clusters["jaccard"], r.valleys.groups if r.valleys else []
    if r.mixtures and _joined(r):
        agreed = r.mixtures.best("icl").k == len(groups)
        found += [f"BIC counts {r.k} where {'ICL and ' * agreed}the valleys count {len(groups)}."]
    if steady := [name for group in _joined(r) if jaccard[group].min() >= STEADY for name in group]:
        who = f"The {_noun(r)}s" if len(steady) == r.k else _named(r, steady).replace("c", "C", 1)
        found += [f"{who} are stable yet lack a valley, like a cut through one skewed or long group."]
    elif r.mixtures and _joined(r):
        found += ["The extra components may only describe a group's shape."]
    if shaky := [group[0] for group in groups if len(group) == 1 and jaccard[group[0]] < STEADY]:
        found += [f"Valleys set {_named(r, shaky)} apart, yet refits often draw other borders."]
    if r.silhouette and r.references:
        ordinary = r.silhouette.mean <= max(ref.simulated.max() for ref in r.references.values())
        if ordinary and r.valley_found:
            found += ["Despite the valleys, data without clusters can score as high a silhouette."]
        elif not ordinary and r.valley_found is False:
            found += ["The silhouette beats both references, which skew or outliers alone can achieve."]
    return " ".join(found)


def _unknown(r: Report) -> str:
    n = len(r._found.points)
    text = f"With only {n} rows, every number here is rough. " if n < FEW else ""
    if r.k == 1:
        text += "Certainty, separation and stability are undefined for one cluster."
        return text + " Groups that overlap heavily, or hold few rows, could be there unseen."
    if not r.valleys:
        text += f"The valley test was not run: {r.unavailable['valleys']}. "
    elif joined := sum(_joined(r), []):
        smallest = int(r.clusters["size"][joined].min())
        few = f", or between {_noun(r)}s as small as {count(smallest, 'row')}" * (smallest < FEW)
        text += f"A valley can be missed where groups overlap or curve{few}. "
    text += "Other columns or scales could give other groups, "
    return text + "and only outside knowledge can say what they mean."


def summary(r: Report) -> dict[str, str]:
    """The report's paragraphs, in reading order. Those with nothing to say are left out."""
    text = {"Finding": _finding(r), "Data": _data(r)}
    writers = {"fit": _fit, "certainty": _certainty, "separation": _separation, "stability": _stability}
    for kind, say in writers.items():
        if kind not in r.unavailable:
            text[kind.title()] = say(r)
        elif r.k > 1 or kind == "fit":
            text[kind.title()] = f"Not available: {r.unavailable[kind]}."
    text |= {"In conflict": _conflicts(r), "Unknown": _unknown(r)}
    return {heading: words for heading, words in text.items() if words}


def measures(r: Report) -> list[tuple[Any, ...]]:
    """The lines of the evidence table. What cannot be had is NaN, with the reason as its note."""
    had = {}
    if r.mixtures:
        for name in ("bic", "icl"):
            best, sampled = r.mixtures.best(name), f"; on a sample of {MIXTURE_ROWS:,} rows" * _sampled(r)
            had[name] = getattr(best, name), f"lowest at K = {best.k}, {best.covariance_type}{sampled}"
    if r.entropy is not None:
        had["entropy"] = r.entropy.mean(), "mean; 0 is certain, 1 an even split"
    if widths := r.silhouette:
        sampled = f"; ± {widths.standard_error:.3f}, from a sample of {widths.n_scored:,} rows"
        had["silhouette"] = widths.mean, f"mean, {r.metric} distance" + sampled * bool(widths.standard_error)
    for kind, ref in r.references.items():
        sampled = f"; like a sample of {REFERENCE_ROWS:,} rows" * (len(r._found.points) > REFERENCE_ROWS)
        note = f"mean silhouette of {len(ref.simulated)} data sets without clusters{sampled}"
        had[f"{kind}_reference"] = ref.simulated.mean(), note
    if r.valleys:
        pairs = count(len(r.valleys.pairs), "neighbouring pair")
        had["valley_p"] = r.valleys.p_value, f"smallest of {pairs}, adjusted"
    if refits := r.stability:
        sampled = f" on samples of {REFIT_ROWS:,} rows" * _sampled(r)
        had["jaccard"] = refits.jaccard.min(), f"weakest cluster, {len(refits.labelings)} refits{sampled}"
        sampled = "; from sampled pairs" * refits.pac_sampled
        had["pac"] = refits.pac, f"share of pairs only sometimes together{sampled}"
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
            f"Gaussian mixtures of 1 to {r.mixtures.table['k'].max()} components, with full, tied, diagonal "
            "and spherical covariances, were compared by BIC"
            + f" on a sample of {MIXTURE_ROWS:,} rows" * _sampled(r)
            + ". Each row went to its most probable component."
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
            f"Stability comes from {len(r.stability.labelings)} refits on subsamples of 80% of the rows"
            + f", each learnt from {REFIT_ROWS:,} of them" * _sampled(r)
            + '. A pair counts only in refits that drew both rows (the "represented" rule).'
        ]
    packages = [
        f"{name} {version(name)}" for name in ("clusterlab", "scikit-learn", "numpy", "scipy", "pandas")
    ]
    return " ".join([*text, f"The seed was {r.random_state}. Software: {listing(packages)}."])
