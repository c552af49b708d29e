"""What an image's numbers are, and how they become what the models were trained on."""

RADIOMETRIES = ("optical", "amplitude", "power", "decibels")
