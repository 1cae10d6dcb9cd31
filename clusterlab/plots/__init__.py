"""One function a picture. Each takes a result and ``ax=None``, and returns the axes."""

from .curves import gap, mixtures, null_reference, sweep
from .panel import evidence
from .points import clusters, cohesion, components, separation, shaded
from .rows import coclustering, entropy, jaccard, silhouette
from .style import ALERT, COLORS, GREY, INK, panels
from .valleys import valley
