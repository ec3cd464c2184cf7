"""Runs `clops bench`, reads its results, and compares devices by them."""
