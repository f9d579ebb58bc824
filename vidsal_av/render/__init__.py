"""From a frame and what is known of it to a new frame, in its own format and depth."""
