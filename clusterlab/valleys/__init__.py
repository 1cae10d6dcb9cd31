"""The valley test: does the density drop between neighbouring clusters? (lesson 11)

The procedure is this package's own. Read it in this order:

- ``windows`` opens with the formula, and counts the rows in three windows;
- ``straight_look`` and ``path_look`` choose where to put the windows;
- ``joining`` weighs those looks, and joins the clusters that no valley parts;
- ``verdicts`` is ``valley_test`` itself.
"""

from .verdicts import Valleys, valley_test

__all__ = ["Valleys", "valley_test"]
