"""PyTorch in a process of its own, which is replaced if a case crashes it or its CUDA context."""

import multiprocessing
from multiprocessing.connection import Connection
from typing import Any


def _serve(connection: Connection, device: str | None) -> None:
    from .timing import serve  # noqa: PLC0415 - only the child pays for importing PyTorch.

    serve(connection, device)


class Worker:
    def __init__(self, device: str | None) -> None:
        self._requested = device
        self.device = self._start()

    def _start(self) -> dict[str, str]:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._requested), daemon=True)
        self._process.start()
        theirs.close()
        try:
            return dict(self._connection.recv())
        except EOFError:
            raise ChildProcessError("PyTorch did not start") from None

    def measure(self, name: str, text: str, timed: bool) -> dict[str, Any]:
        """See timing.measure. A case that PyTorch cannot run gives {"error": why}."""
        self._connection.send((name, text, timed))
        try:
            return dict(self._connection.recv())
        except EOFError:
            self._process.join()
            self._start()
            return {"error": "the case ended PyTorch's process"}

    def close(self) -> None:
        self._connection.send(None)
        self._process.join()
