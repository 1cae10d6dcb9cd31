"""The coding exercises, by the name of the function that the student writes."""

from . import choices, geometry, memberships, verdicts, widths

EXERCISES = (
    geometry.EXERCISES | widths.EXERCISES | choices.EXERCISES | memberships.EXERCISES | verdicts.EXERCISES
)
