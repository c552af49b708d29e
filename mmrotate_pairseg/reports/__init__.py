"""What people read: the check of a data set, and the scores of a detector."""
