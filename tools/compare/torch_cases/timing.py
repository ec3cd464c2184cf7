"""Times cases in PyTorch the way that `clops bench` times them in libclops."""

import statistics
import time
import warnings
from multiprocessing.connection import Connection
from typing import Any

import torch

from .call import REFUSALS, Call, first_line, flatten, layout, read_call
from .contents import with_contents
from .notation import NotationError

REPETITIONS = 5
FLUSH_BYTES = 256 << 20
CPU_FLUSH_BYTES = 32 << 20
# Flushes queued ahead of the first repetition, tried in turn until the host stays ahead.
HEAD_STARTS = (2, 8, 32)


class CudaTimer:
    def __init__(self, device: str) -> None:
        if torch.device(device).index is not None:
            torch.cuda.set_device(device)
        self.name = torch.cuda.get_device_name()
        self.flush = torch.empty(FLUSH_BYTES, dtype=torch.uint8, device=device)
        self.events: list[list[Any]] = [
            [torch.cuda.Event(enable_timing=True) for _ in ("start", "end")]
            for _ in range(REPETITIONS)
        ]

    def time(self, call: Call) -> dict[str, Any]:
        # A call that waits for the device, such as nonzero, lets no head start hide the host.
        ahead = any(self._queue(call, flushes) for flushes in HEAD_STARTS)
        times = [start.elapsed_time(end) * 1e3 for start, end in self.events]
        return {"us": statistics.median(times), "host_shows": not ahead}

    def _queue(self, call: Call, head_start: int) -> bool:
        """Runs the repetitions. True if each was wholly queued before the device reached it."""
        for _ in range(head_start):
            self.flush.zero_()
        ahead = True
        for start, end in self.events:
            self.flush.zero_()
            start.record()
            call.run()
            end.record()
            ahead = ahead and not start.query()
        self.synchronize()
        return ahead

    def synchronize(self) -> None:
        torch.cuda.synchronize()


class CpuTimer:
    name = "cpu"

    def __init__(self) -> None:
        self.flush = torch.empty(CPU_FLUSH_BYTES, dtype=torch.uint8)

    def time(self, call: Call) -> dict[str, Any]:
        times = []
        for _ in range(REPETITIONS):
            self.flush.zero_()
            start = time.perf_counter()
            call.run()
            times.append((time.perf_counter() - start) * 1e6)
        return {"us": statistics.median(times)}

    def synchronize(self) -> None:
        """Calls on the CPU have finished when they return."""


def measure(
    timer: CudaTimer | CpuTimer, device: str, name: str, text: str, timed: bool
) -> dict[str, Any]:
    """The layouts of a case's results and, if `timed`, its time."""
    call = with_contents(read_call(name, text, device), device)
    results = flatten(call.run())  # This is also the warm-up.
    outcome: dict[str, Any] = {"results": [None if r is None else layout(r) for r in results]}
    # Only the first counts, since attention also returns its seeds, which are on the host.
    if any(r is not None and r.device.type != timer.flush.device.type for r in results[:1]):
        return {"error": "the result goes to the host, where libclops keeps it on the device"}
    del results  # The timed calls reuse this memory.
    if timed:
        outcome |= timer.time(call)
    timer.synchronize()
    return outcome


def serve(connection: Connection, device: str | None) -> None:
    """Sends a description of the device, then measures each case that comes."""
    warnings.simplefilter("ignore", UserWarning)
    torch.manual_seed(0)
    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    timer = CpuTimer() if device == "cpu" else CudaTimer(device)
    connection.send({"name": timer.name, "version": str(torch.__version__)})
    while True:
        case = connection.recv()
        try:
            connection.send(measure(timer, device, *case))
        except (*REFUSALS, NotationError) as error:
            timer.synchronize()  # If the error spoilt the CUDA context, this ends the process.
            connection.send({"error": first_line(error)})
