#!/usr/bin/env python3
"""Times the same cases in libclops and in PyTorch, in one run on one device, and compares them."""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any

from compare.command import BUILT_CLOPS, bench, chosen_device
from compare.output import check_output, write_whole
from compare.torch_cases.report import arguments_run, print_report
from compare.torch_cases.worker import Worker

BENCH_OPTIONS = ("--op", "--model", "--sample", "--device", "--max-bytes")


def require_same_device(ours: dict[str, Any], theirs: dict[str, str]) -> None:
    both_cpu = ours["type"] == "CPU" and theirs["name"] == "cpu"
    if not both_cpu and ours["name"] != theirs["name"]:
        sys.exit(
            f"compare_pytorch: libclops runs on {ours['name']} and PyTorch on {theirs['name']}; "
            "see `clops devices`, and choose one device with --device and --torch-device"
        )


def forwarded(options: argparse.Namespace) -> list[str]:
    pairs = [(name, value) for name in BENCH_OPTIONS for value in getattr(options, name)]
    return [word for pair in pairs for word in pair]


def measure(options: argparse.Namespace) -> dict[str, Any]:
    selectors = getattr(options, "--device")
    device = chosen_device(options.clops, selectors[-1] if selectors else None)
    worker = Worker("timing", options.torch_device)
    require_same_device(device, worker.device)
    start = time.monotonic()
    run = json.loads(bench(options.clops, [*options.paths, *forwarded(options)]))
    middle = time.monotonic()
    for case in run["cases"]:
        if case["status"] == "pass":
            reply = worker.ask(case["op"], arguments_run(case), case["launches"] > 0)
            case["pytorch"] = reply or {"error": "the case ended PyTorch's process"}
    worker.close()
    seconds = f"{middle - start:.0f} s in libclops, {time.monotonic() - middle:.0f} s in PyTorch"
    print(f"{len(run['cases'])} cases: {seconds}", file=sys.stderr)
    return {**run, "pytorch": worker.device}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="case files, or folders of them")
    for name in BENCH_OPTIONS:
        parser.add_argument(
            name, dest=name, action="append", default=[], metavar="VALUE", help="as in clops bench"
        )
    parser.add_argument("--torch-device", help="default: cuda if there is one, else cpu")
    parser.add_argument("--clops", type=Path, default=BUILT_CLOPS, help="the command")
    parser.add_argument("--worst", type=int, default=20, help="how many worst cases to list")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save all measurements")
    parser.add_argument("--load", type=Path, metavar="FILE", help="report on saved measurements")
    options = parser.parse_args()
    if bool(options.paths) == bool(options.load):
        parser.error("give either a PATH or --load")
    return options


def main() -> None:
    options = parse_options()
    try:
        if options.json:
            check_output(options.json, options.paths or [options.load])
        run = json.loads(options.load.read_text()) if options.load else measure(options)
        try:
            if options.json:
                write_whole(options.json, json.dumps(run, separators=(",", ":")).encode() + b"\n")
        finally:  # A full disk must not cost the measurements too.
            print_report(run, options.worst)
    except (OSError, json.JSONDecodeError) as error:
        sys.exit(f"compare_pytorch: {error}")


if __name__ == "__main__":
    main()
