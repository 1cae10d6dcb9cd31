"""The coding exercises, by the name of the function that the student writes."""

from . import choices, comparisons, geometry, memberships, shapes, verdicts, widths

EXERCISES = (
    (geometry.EXERCISES | widths.EXERCISES | choices.EXERCISES | memberships.EXERCISES | verdicts.EXERCISES)
    | shapes.EXERCISES
    | comparisons.EXERCISES
)
