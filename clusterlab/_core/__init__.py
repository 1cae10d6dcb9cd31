"""Machinery that a student never needs. Nothing here imports a measure, a plot or the report."""
