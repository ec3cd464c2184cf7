"""Runs libclops's cases in PyTorch, for regenerate_answers.py and compare_pytorch.py."""
