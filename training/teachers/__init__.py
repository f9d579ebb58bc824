"""Large public models that label training data. None of them ships."""
