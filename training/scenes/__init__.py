"""Turns labelled pictures into what the network meets in video."""
