"""From a table to a validation report in one call (lesson 12)."""

from .assess import validate
from .result import Report

__all__ = ["Report", "validate"]
