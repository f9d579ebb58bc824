"""Pure array maths, one algorithm a file. Nothing here knows of PyAV or keeps state."""
