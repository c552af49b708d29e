"""Average precision and its relatives, for any detector's boxes."""
