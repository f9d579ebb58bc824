"""Trains the models that tell whether these lips make this sound."""
