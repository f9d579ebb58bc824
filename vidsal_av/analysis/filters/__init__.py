"""The built-in filters, one a file. A file's name is the filter's name in chain files."""
