#!/usr/bin/env python3
"""Times whole f16 training steps by the wall clock, on clops and on cuda.

Needs the clops package, torchvision and transformers. Each figure comes from a process of its own,
since PyTorch has one accelerator at a time.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

BATCHES = {"resnet50": 64, "bert": 16}
PRECISIONS = ("half", "autocast")
# The careful cuda user adds channels-last and cudnn.benchmark, which only convolutions notice.
SETUPS = ("clops", "clops-careful", "cuda", "cuda-careful")
WARM_STEPS, ROUNDS = 3, 5


def resnet50(batch: int) -> tuple[Any, dict[str, Any]]:
    import torchvision  # noqa: PLC0415

    inputs = {"x": torch.randn(batch, 3, 224, 224), "labels": torch.randint(1000, [batch])}
    return torchvision.models.resnet50(), inputs


def bert(batch: int) -> tuple[Any, dict[str, Any]]:
    import transformers  # noqa: PLC0415

    config = transformers.BertConfig()
    tokens = torch.randint(config.vocab_size, [batch, 128])
    return transformers.BertForMaskedLM(config), {"input_ids": tokens, "labels": tokens}


def make_step(name: str, batch: int, precision: str, setup: str) -> Callable[[], Any]:
    """Forward, backward and the optimiser: all in f16, or in f32 under autocast with a scaler."""
    device, is_mixed = setup.removesuffix("-careful"), precision == "autocast"
    dtype = torch.float32 if is_mixed else torch.float16
    torch.manual_seed(0)
    model, inputs = {"resnet50": resnet50, "bert": bert}[name](batch)
    model.to(device, dtype).train()
    inputs = {key: value.to(device) for key, value in inputs.items()}
    if name == "bert":
        optimiser = torch.optim.AdamW(model.parameters(), lr=1e-5, eps=1e-8 if is_mixed else 1e-3)
    else:
        optimiser = torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.9)
        inputs["x"] = inputs["x"].to(dtype)
        if setup != device:
            torch.backends.cudnn.benchmark = True
            model.to(memory_format=torch.channels_last)
            inputs["x"] = inputs["x"].contiguous(memory_format=torch.channels_last)
    scaler = torch.amp.GradScaler(device, init_scale=256, enabled=is_mixed)

    def step() -> Any:
        optimiser.zero_grad()
        with torch.autocast(device, torch.float16, enabled=is_mixed):
            if name == "bert":
                loss = model(**inputs).loss
            else:
                loss = torch.nn.functional.cross_entropy(model(inputs["x"]), inputs["labels"])
        scaler.scale(loss).backward()
        scaler.step(optimiser)
        scaler.update()
        return loss

    return step


def measure(step: Callable[[], Any], steps: int) -> dict[str, float]:
    """The median over rounds of a step's milliseconds, and of those before the final wait."""
    for _ in range(WARM_STEPS):
        step()
    whole, host = [], []
    for _ in range(ROUNDS):
        torch.accelerator.synchronize()
        start = time.perf_counter()
        for _ in range(steps):
            loss = step()
        host.append((time.perf_counter() - start) * 1e3 / steps)
        torch.accelerator.synchronize()
        whole.append((time.perf_counter() - start) * 1e3 / steps)
    return {"ms": statistics.median(whole), "host_ms": statistics.median(host), "loss": loss.item()}


def write_profile(step: Callable[[], Any], stem: Path) -> None:
    """One step's trace, and its host and device time by operator."""
    with torch.clops.record(f"{stem}_training.txt"), torch.clops.profile() as launches:
        step()
    with torch.autograd.profiler.profile() as host:
        step()
    counts = Counter((launch.operator, launch.kernel) for launch in launches)
    times: Counter[tuple[str, str]] = Counter()
    for operator, kernel, nanoseconds in launches:
        times[operator, kernel] += nanoseconds
    lines = [f"Device: {times.total() / 1e6:.2f} ms in {len(launches)} launches"]
    for key, total in times.most_common():
        lines.append(f"{total / 1e6:9.3f} ms {counts[key]:5} {' '.join(key)}")
    table = host.key_averages().table(sort_by="self_cpu_time_total", row_limit=40)
    Path(f"{stem}.profile").write_text("\n".join([*lines, "", "Host:", table]))


def run_one(options: argparse.Namespace) -> None:
    (name,), (precision,), (setup,) = options.models, options.precisions, options.setups
    if setup.startswith("clops"):
        import clops  # noqa: PLC0415

        clops.set_strict()
    step = make_step(name, options.batch or BATCHES[name], precision, setup)
    figures = measure(step, options.steps)
    if options.profile and setup.startswith("clops"):
        options.profile.mkdir(parents=True, exist_ok=True)
        write_profile(step, options.profile / f"{name}-{precision}-{setup}")
    print(json.dumps({**figures, "device": torch.get_device_module().get_device_name()}))


def run_all(options: argparse.Namespace) -> int:
    environment = {**os.environ, "CLOPS_PROFILE": "1" if options.profile else "0"}
    failures = 0
    print("model     precision setup            ms  host ms    loss  device")
    for name, precision in itertools.product(options.models, options.precisions):
        times = {}
        for setup in options.setups:
            if name == "bert" and setup.endswith("-careful"):
                continue
            chosen = ["--alone", "--models", name, "--precisions", precision, "--setups", setup]
            command = [sys.executable, *sys.argv, *chosen]
            done = subprocess.run(command, stdout=subprocess.PIPE, env=environment, check=False)
            print(f"{name:9} {precision:9} {setup:13}", end="")
            if done.returncode != 0:
                print(" failed", flush=True)
                failures += 1
                continue
            figures = json.loads(done.stdout.splitlines()[-1])
            times[setup] = figures["ms"]
            print("{ms:6.1f} {host_ms:8.1f} {loss:7.3f}  {device}".format(**figures), flush=True)
        for ours, theirs in itertools.product(times, times):
            if ours.startswith("clops") and theirs.startswith("cuda"):
                print(f"  {ours} has {times[theirs] / times[ours]:.2f} times the speed of {theirs}")
    return min(failures, 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=BATCHES, default=list(BATCHES))
    parser.add_argument("--precisions", nargs="+", choices=PRECISIONS, default=PRECISIONS)
    parser.add_argument("--setups", nargs="+", choices=SETUPS, default=SETUPS)
    parser.add_argument("--batch", type=int, help="default: 64 for resnet50, 16 for bert")
    parser.add_argument("--steps", type=int, default=10, help=f"in each of {ROUNDS} rounds")
    parser.add_argument("--profile", type=Path, help="a folder for traces and times by operator")
    parser.add_argument("--alone", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.steps < 1:
        parser.error("--steps must be at least 1")
    if options.alone:
        run_one(options)
        return 0
    return run_all(options)


if __name__ == "__main__":
    sys.exit(main())
