"""Compare the BIC of `fit_mixtures` with that of R's mclust, candidate by candidate, on real data.

Needs Rscript with mclust, cluster and MASS, which also supply the data.
Run: python benchmarks/mixture_quality.py
"""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from clusterlab.mixtures import fit_mixtures

# The search was developed on the first group; nothing was tuned on the second.
DATA = {
    "development": {
        "iris": "iris[1:4]",
        "faithful": "faithful",
        "ruspini": "cluster::ruspini",
        "USArrests": "USArrests",
        "diabetes": "mclust::diabetes[-1]",
        "banknote": "mclust::banknote[-1]",
        "thyroid": "mclust::thyroid[-1]",
        "crabs": "MASS::crabs[4:8]",
        "galaxies": "MASS::galaxies",
        "swiss": "swiss",
        "quakes": "quakes",
        "airquality": "airquality[1:4]",
        "cats": "MASS::cats[-1]",
        "trees": "trees",
        "acidity": "mclust::acidity",
        "wdbc": "mclust::wdbc[3:8]",
        "GvHD": "{data(GvHD); GvHD.control[1:2500, ]}",
        "xclara": "cluster::xclara",
        "pluton": "cluster::pluton[1:3]",
        "Pima": "MASS::Pima.te[2:7]",
        "Boston": "MASS::Boston[c('rm', 'age', 'dis', 'lstat', 'medv')]",
        "hills": "MASS::hills",
        "mammals": "log(MASS::mammals)",
        "geyser": "MASS::geyser",
        "LifeCycleSavings": "LifeCycleSavings",
        "state": "state.x77[, 2:6]",
        "attitude": "attitude[1:4]",
        "mtcars": "mtcars[c('mpg', 'disp', 'hp', 'wt')]",
        "anorexia": "MASS::anorexia[2:3]",
        "cabbages": "MASS::cabbages[3:4]",
        "UScrime": "MASS::UScrime[c('Ed', 'Po1', 'GDP', 'Ineq')]",
        "nlschools": "MASS::nlschools[1:1200, c('lang', 'IQ', 'SES')]",
        "synth": "MASS::synth.te[1:2]",
        "Cars93": "MASS::Cars93[c('Price', 'Horsepower', 'Length', 'Weight')]",
        "fgl": "MASS::fgl[c('RI', 'Na', 'Al', 'Si', 'Ca')]",
        "rock": "rock[1:3]",
        "EuStock": "diff(log(EuStockMarkets))[1:900, ]",
        "Seatbelts": "Seatbelts[, c('drivers', 'front', 'rear', 'kms')]",
        "mcycle": "MASS::mcycle",
        "chorSub": "cluster::chorSub[, 1:5]",
        "Baudry": "{data(Baudry_etal_2010_JCGS_examples); ex4.1}",
        "judges": "USJudgeRatings[1:3]",
        "birthwt": "MASS::birthwt[c('age', 'lwt', 'bwt')]",
        "survey": "MASS::survey[c('Wr.Hnd', 'Pulse', 'Height')]",
        "Melanoma": "MASS::Melanoma[c('time', 'age', 'thickness')]",
        "UScereal": "MASS::UScereal[c('calories', 'sodium', 'carbo', 'sugars')]",
        "cpus": "log(MASS::cpus[c('syct', 'perf', 'estperf')])",
        "whiteside": "MASS::whiteside[2:3]",
        "topo": "MASS::topo",
        "attenu": "log(attenu[c('dist', 'accel')])",
        "Theoph": "Theoph[c('Time', 'conc')]",
        "precip": "precip",
        "wreath": "{data(wreath); wreath}",
        "cross": "{data(cross); cross[, 2:3]}",
        "votes": "cluster::votes.repub[, 27:31]",
        "ChickWeight": "ChickWeight[1:2]",
        "mdeaths": "cbind(mdeaths, fdeaths)",
    },
    "held out": {
        "chevron": "{data(chevron); chevron[2:3]}",
        "plantTraits": "cbind(log(cluster::plantTraits[1]), cluster::plantTraits[2])",
        "beav1": "MASS::beav1[c('time', 'temp')]",
        "beav2": "MASS::beav2[c('time', 'temp')]",
        "GAGurine": "MASS::GAGurine",
        "gilgais": "MASS::gilgais[1:6]",
        "npr1": "MASS::npr1[c('x', 'y', 'perm')]",
        "VA": "MASS::VA[c('stime', 'age', 'diag.time')]",
        "wtloss": "MASS::wtloss",
        "Insurance": "log1p(MASS::Insurance[c('Holders', 'Claims')])",
        "randu": "randu",
        "volcano": "volcano[, c(10, 25, 40, 55)]",
        "Aids2": "MASS::Aids2[1:1500, c('diag', 'age')]",
        "Sitka": "MASS::Sitka89['size']",
        "Nile": "as.numeric(Nile)",
    },
}
MCLUST = """
suppressMessages(library(mclust)); set.seed(1)
X <- na.omit(as.data.frame({expression}))
models <- if (ncol(X) == 1) c("V", "E", "V", "V") else c("VVV", "EEE", "VVI", "VII")
bic <- mclustBIC(X, 1:9, unique(models), control = emControl(tol = 1e-10), verbose = FALSE)
write.csv(X, "X.csv", row.names = FALSE)
kinds <- rep(c("full", "tied", "diag", "spherical"), each = 9)
fits <- data.frame(k = 1:9, covariance_type = kinds, mclust = -c(bic[, models]))
write.csv(fits, "bic.csv", row.names = FALSE)
"""


def from_r(expression: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A data set and mclust's BIC for each candidate that it could fit, with lower being better."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "fit.R").write_text(MCLUST.format(expression=expression))
        subprocess.run(["Rscript", "fit.R"], cwd=folder, check=True)
        return pd.read_csv(Path(folder, "X.csv")), pd.read_csv(Path(folder, "bic.csv")).dropna()


def compare(X: pd.DataFrame, mclust: pd.DataFrame) -> dict[str, object]:
    """Candidates with K > 1 only. One that has no sound fit here counts as behind."""
    mixtures = fit_mixtures(X, n_jobs=1)
    both = mclust.merge(mixtures.table).query("k > 1")
    excess = (both["bic"] - both["mclust"]).where(both["status"] == "ok")
    best, theirs = mixtures.best(), mclust.loc[mclust["mclust"].idxmin()]
    return {
        "fits": len(both),
        "within 1": (excess <= 1).sum(),
        "ahead by 1": (excess < -1).sum(),
        "fits, K<=6": (both["k"] <= 6).sum(),
        "within 1, K<=6": (excess[both["k"] <= 6] <= 1).sum(),
        "best - mclust's": round(best.bic - theirs["mclust"], 1),
        "choice": f"{best.k} {best.covariance_type}",
        "mclust's": f"{theirs['k']} {theirs['covariance_type']}",
        "same values": not (mixtures.spread or mixtures.n_copies),
    }


def report(group: str, results: dict[str, dict[str, object]]) -> None:
    table = pd.DataFrame(results.values(), index=list(results))
    print(f"\n{group}\n{table.to_string()}")
    table = table[table["same values"]]  # BICs of different values cannot be compared
    total, close = table.sum(numeric_only=True), (table["best - mclust's"] <= 2).sum()
    print(
        f"Within 1 of mclust or lower: {total['within 1'] / total['fits']:.1%} of {total['fits']:.0f} fits; "
        f"for K <= 6, {total['within 1, K<=6'] / total['fits, K<=6']:.1%} of {total['fits, K<=6']:.0f}. "
        f"Best model within 2 or lower: {close} of {len(table)} data sets."
    )


if __name__ == "__main__":
    for group, sets in DATA.items():
        report(group, {name: compare(*from_r(expression)) for name, expression in sets.items()})
