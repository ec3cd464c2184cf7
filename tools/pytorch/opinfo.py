#!/usr/bin/env python3
"""Runs PyTorch's OpInfo samples on the device, and compares what they do with the CPU.

Needs the clops package and expecttest. Samples run in a worker process, so that a crash or a hang
fails one sample and the run goes on. docs/backend.md says what is compared, and how.
"""

import argparse
import contextlib
import json
import multiprocessing
import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

PATIENCE_SECONDS = 300
DTYPES = ("float32", "float16", "bfloat16", "int64")
FORMS = ("forward", "backward", "in place", "out")

# The OpInfo, the dtype, the sample's number, its layout and the form of the call.
Key = tuple[str, str, int, str, str]


def work(options: argparse.Namespace, done: set[Key], pipe: Connection) -> None:
    """Sends each sample's key, then its status and reason, and at the end None."""
    from opinfo_samples import describe, trials  # noqa: PLC0415 - only workers load PyTorch.

    warnings.simplefilter("ignore")
    print(describe(), flush=True)
    for key, trial in trials(options.op, options.dtypes, options.share, options.least, options.all):
        if key not in done and key[-1] in options.forms:
            pipe.send(key)
            pipe.send(trial())
    pipe.send(None)


def verdicts(options: argparse.Namespace) -> Iterator[tuple[Key, str, str]]:
    """Each sample with its status (pass, fail, crash, lack or skip) and a reason."""
    done: set[Key] = set()
    while True:
        ours, theirs = multiprocessing.Pipe(duplex=False)
        worker = multiprocessing.Process(target=work, args=(options, done, theirs), daemon=True)
        worker.start()
        theirs.close()
        key = None
        try:
            while key := ours.recv():
                done.add(key)
                if not ours.poll(PATIENCE_SECONDS):
                    worker.kill()
                status, reason = ours.recv()
                yield key, status, reason
                key = None
            worker.join()
            if worker.exitcode == 0:
                return
        except EOFError:
            worker.join()
        if key is None:
            sys.exit(f"the worker ended with status {worker.exitcode} outside any sample")
        yield key, "crash", f"the process ended with status {worker.exitcode}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--op", nargs="+", default=["*"], metavar="GLOB", help="names of OpInfos")
    parser.add_argument("--dtypes", nargs="+", choices=[*DTYPES, "complex64"], default=DTYPES)
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=FORMS)
    parser.add_argument("--share", type=float, default=1, help="run this share of the samples")
    parser.add_argument("--least", type=int, default=0, help="but this many of each form")
    parser.add_argument("--all", action="store_true", help="not only the library's operators")
    parser.add_argument("--require", type=float, default=99.5, help="the percentage to pass")
    parser.add_argument("--log", type=Path, default=os.devnull, help="gets failures as JSON lines")
    options = parser.parse_args()

    statuses: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    reasons: dict[str, str] = {}
    lacking: Counter[str] = Counter()
    names = set()
    is_complete = False
    with options.log.open("w", buffering=1) as log, contextlib.suppress(KeyboardInterrupt):
        for key, status, reason in verdicts(options):
            statuses[status] += 1
            names.add(key[0])
            if status == "lack":
                lacking[reason] += 1
            if status in ("fail", "crash"):
                print(json.dumps([*key, status, reason]), file=log)
                failures[key[0]] += 1
                reasons.setdefault(key[0], f"{' '.join(map(str, key[1:]))}: {reason}")
        is_complete = True
    if not is_complete:
        print("Interrupted. These are the figures so far.")
    for name, count in failures.most_common():
        print(f"{count:5} {name}, such as {reasons[name]}")
    for name, count in lacking.most_common():
        print(f"{count:5} not counted: they are right, but {name} ran on the CPU")
    counted = statuses["pass"] + statuses["fail"] + statuses["crash"]
    if counted == 0:
        sys.exit("no sample was chosen")
    rate = 100 * statuses["pass"] / counted
    print(
        f"{statuses['pass']} of {counted} samples of {len(names)} OpInfos pass ({rate:.2f}%), and "
        f"{statuses['crash']} crashed. The CPU could not answer {statuses['skip']} more."
    )
    return int(rate < options.require or statuses["crash"] > 0 or not is_complete)


if __name__ == "__main__":
    sys.exit(main())
