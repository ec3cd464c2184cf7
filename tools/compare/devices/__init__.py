"""Reads the results of `clops bench`, and compares devices by them."""
