"""Label files of every supported format, read into one record type."""
