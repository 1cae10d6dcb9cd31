"""Exercises on choosing K and a distance (lessons 04 and 05)."""

from .base import Exercise

EXERCISES: dict[str, Exercise] = {}
