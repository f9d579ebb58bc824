"""PyAV in and out: timing, orientation, colour, the other streams, and atomic writing."""
