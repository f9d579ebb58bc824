"""Analyses a long video in pieces, which other processes or machines can take, and joins them again."""
