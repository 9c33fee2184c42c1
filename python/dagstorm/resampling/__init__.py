"""Searches on random halves of the rows, here or on a cluster."""
