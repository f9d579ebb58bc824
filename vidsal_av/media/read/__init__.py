"""From a file, pipe, URL or device to frames, sound and packets."""
