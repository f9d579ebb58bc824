"""File to file: one job a command. A job is its options, so it can be checked, compared and sent to a worker."""
