"""Scoring chains on labelled clips, and fitting the integrator to them."""
