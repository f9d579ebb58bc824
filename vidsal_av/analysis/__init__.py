"""Says what is in a video: chains of filters, and the stored analysis."""
