"""Joins reading, analysis, rendering and writing."""
