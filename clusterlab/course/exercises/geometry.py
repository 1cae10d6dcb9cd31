"""Exercises on centroids (lessons 01 and 02)."""

from .base import Exercise

EXERCISES: dict[str, Exercise] = {}
