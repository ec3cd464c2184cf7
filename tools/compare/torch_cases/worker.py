"""PyTorch in a process of its own, which is replaced if a case crashes it or its CUDA context."""

import contextlib
import importlib
import multiprocessing
from multiprocessing.connection import Connection
from typing import Any

# A new process is a copy of one that has imported PyTorch, and has not touched a GPU.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["torch"])


def _serve(module: str, connection: Connection, device: str | None) -> None:
    with contextlib.suppress(EOFError):  # The parent has ended.
        importlib.import_module(f".{module}", __package__).serve(connection, device)


class Worker:
    """Runs the `serve` of a module of this package, which only the child imports.

    It sends a description of the device, and then a reply to each case. A reply with "spent" is its
    last.
    """

    def __init__(self, module: str, device: str | None) -> None:
        self._module, self._requested = module, device
        self.device = self._start()

    def _start(self) -> dict[str, str]:
        self._connection, theirs = PROCESSES.Pipe()
        arguments = (self._module, theirs, self._requested)
        self._process = PROCESSES.Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        theirs.close()
        try:
            return dict(self._connection.recv())
        except EOFError:
            raise ChildProcessError("PyTorch did not start") from None

    def ask(self, *case: Any, seconds: float | None = None) -> dict[str, Any] | None:
        """The reply, or None if the case ended the process or took longer than `seconds`."""
        self._connection.send(case)
        try:
            reply = dict(self._connection.recv()) if self._connection.poll(seconds) else None
        except EOFError:
            reply = None
        if reply is None or reply.pop("spent", False):
            self.close()
            self._start()
        return reply

    def close(self) -> None:
        self._process.kill()
        self._process.join()
