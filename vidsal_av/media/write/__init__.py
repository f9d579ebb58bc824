"""From frames and packets to files that appear whole."""
