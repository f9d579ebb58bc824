"""A frame's planes, colours and orientation."""
