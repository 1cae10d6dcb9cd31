"""What the notebooks need and an analyst does not: display settings, sliders and exercise checks."""

import gc

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib_inline.backend_inline import set_matplotlib_formats

from ..plots.style import STYLE
from .checking import check
from .sliders import slider

__all__ = ["check", "setup", "slider"]


def setup() -> None:
    """Give a notebook the course's plot style, sharp figures and three-decimal numbers."""
    plt.get_backend()  # the inline backend applies its own settings on loading, so load it first
    set_matplotlib_formats("retina")
    plt.rcParams.update(STYLE)
    gc.freeze()  # or a slider's redraw may stall while the collector walks every loaded library
    np.set_printoptions(precision=3, suppress=True, legacy="1.25")
    pd.set_option("display.precision", 3, "display.width", 110, "display.max_colwidth", 100)
