"""Pixels in and pictures out, shared by training and inference."""
