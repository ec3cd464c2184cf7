"""Waits for the devices when the process ends, and fails it if they have an error to report."""

import atexit
import multiprocessing.util
import os
import sys

import torch

LAST = -1000


def _finish_worker() -> None:
    try:
        torch.ops.clops.finish_queues()
    except RuntimeError as error:
        sys.stdout.flush()
        print(error, file=sys.stderr, flush=True)
        os._exit(1)


def _watch_worker(_: object = None) -> None:
    """A forked worker of `multiprocessing` ends by `os._exit`, which runs no exit handler."""
    multiprocessing.util.Finalize(None, _finish_worker, exitpriority=LAST)


def register() -> None:
    atexit.register(torch.ops.clops.finish_queues)
    multiprocessing.util.register_after_fork(torch, _watch_worker)
    if multiprocessing.parent_process():
        _watch_worker()
