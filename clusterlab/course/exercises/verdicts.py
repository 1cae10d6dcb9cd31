"""Exercises on weighing the evidence (lessons 09 to 12)."""

from .base import Exercise

EXERCISES: dict[str, Exercise] = {}
