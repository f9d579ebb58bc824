"""The page on which a person checks and edits a crop path, and the index of a batch's pages."""
