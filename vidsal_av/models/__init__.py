"""The learned models, and the code that runs them."""
