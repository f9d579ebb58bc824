"""Where to point a window in the picture, and which frames make good stills."""
