"""Decides what to show: from observations, never pixels, to a crop path."""
