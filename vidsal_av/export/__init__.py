"""A crop path for other programs."""
