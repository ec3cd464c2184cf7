"""Timing by the wall clock, alike on clops and on cuda."""

import statistics
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import torch

ROUNDS = 3


def open_device(device: str, strict: bool = True) -> Any:
    """Makes it this process's accelerator, and gives its module, such as torch.cuda."""
    if device == "clops":
        import_module("clops").set_strict(strict)
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(0)
    return torch.get_device_module(device)


def seconds_a_call(call: Callable[[], Any], calls: int) -> tuple[float, float]:
    """The medians over rounds of queued calls: with the final wait, and without it."""
    whole, host = [], []
    for _ in range(ROUNDS):
        torch.accelerator.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            call()
        host.append((time.perf_counter() - start) / calls)
        torch.accelerator.synchronize()
        whole.append((time.perf_counter() - start) / calls)
    return statistics.median(whole), statistics.median(host)
