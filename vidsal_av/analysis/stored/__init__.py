"""The stored analysis: maps as gray FFV1 in Matroska, with the facts in a tag and the signals in an attachment."""
