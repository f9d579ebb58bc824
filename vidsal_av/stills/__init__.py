"""Choosing stills, and sheets of them."""
