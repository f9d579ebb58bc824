"""Gathers the pictures and their published labels into one store."""
