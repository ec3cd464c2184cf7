#!/usr/bin/env python3
"""Times the same cases in libclops and in PyTorch, in one run on one device, and compares them."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from torch_cases.report import arguments_run, print_report
from torch_cases.worker import Worker

ROOT = Path(__file__).resolve().parent.parent
BENCH_OPTIONS = ("--op", "--sample", "--device", "--max-bytes")
# Timing this names the device without launching anything.
PROBE_CASE = "aten._unsafe_view.default\t((T([1], f32), [1]), {})\n"


def bench(clops: Path, arguments: list[str], standard_input: str | None = None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "bench.json"
        command = [str(clops), "bench", *arguments, "--json", str(output)]
        status = subprocess.run(
            command, input=standard_input, text=True, stdout=subprocess.DEVNULL, check=False
        ).returncode
        # Status 1 means that some cases did not run, and the report counts those.
        if status not in (0, 1) or not output.exists():
            raise ChildProcessError(f"clops bench ended with status {status}")
        return dict(json.loads(output.read_text()))


def require_same_device(ours: dict[str, Any], theirs: dict[str, str]) -> None:
    both_cpu = ours["type"].lower() == "cpu" and theirs["name"] == "cpu"
    if not both_cpu and ours["name"] != theirs["name"]:
        sys.exit(
            f"compare_pytorch: libclops runs on {ours['name']} and PyTorch on {theirs['name']}; "
            "see `clops devices`, and choose one device with --device and --torch-device"
        )


def forwarded(options: argparse.Namespace, *names: str) -> list[str]:
    return [word for name in names for value in getattr(options, name) for word in (name, value)]


def measure(options: argparse.Namespace) -> dict[str, Any]:
    worker = Worker(options.torch_device)
    selector = forwarded(options, "--device")
    require_same_device(bench(options.clops, ["-", *selector], PROBE_CASE)["device"], worker.device)
    start = time.monotonic()
    run = bench(options.clops, [*options.paths, *forwarded(options, *BENCH_OPTIONS)])
    middle = time.monotonic()
    for case in run["cases"]:
        if case["status"] == "pass":
            case["pytorch"] = worker.measure(case["op"], arguments_run(case), case["launches"] > 0)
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
    parser.add_argument("--clops", type=Path, default=ROOT / "build" / "clops", help="the command")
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
        run = json.loads(options.load.read_text()) if options.load else measure(options)
        if options.json:
            options.json.write_text(json.dumps(run, separators=(",", ":")) + "\n")
    except (OSError, json.JSONDecodeError) as error:
        sys.exit(f"compare_pytorch: {error}")
    print_report(run, options.worst)


if __name__ == "__main__":
    main()
