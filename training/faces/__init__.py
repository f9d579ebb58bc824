"""Trains the face reader."""
