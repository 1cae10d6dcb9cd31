"""Exercises on mixtures, entropy and co-clustering (lessons 06 to 08)."""

from .base import Exercise

EXERCISES: dict[str, Exercise] = {}
