#!/usr/bin/env python3
"""Writes PyTorch's answers to testdata/answers/FAMILY.tsv into FAMILY.expected.jsonl."""

import argparse
import json
import os
import queue
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from compare.output import check_output, write_whole
from compare.torch_cases.report import addressing
from compare.torch_cases.worker import Worker

ROOT = Path(__file__).resolve().parents[2]
ANSWERS = ROOT / "testdata" / "answers"
SECONDS_FOR_A_CASE = 60
# cuDNN's backward call takes only the private buffers of its own forward call, which no case has.
NOT_ON_CUDA = {"aten._cudnn_rnn_backward.default"}
CRASH = "the case crashed PyTorch, or never ended"
LISTED_OF_A_KIND, LONGEST_LINE = 2, 200

Answer = dict[str, Any]


@dataclass
class Family:
    cases: Path
    output: Path
    rows: list[list[str]]  # Each case's operator, and its arguments with their data.
    answers: list[Answer] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)  # The operator of each such case.

    def stored(self) -> list[Answer]:
        lines = self.cases.with_suffix(".expected.jsonl").read_text().splitlines()
        if [json.loads(line)["op"] for line in lines] != [name for name, _ in self.rows]:
            raise ValueError(f"the stored answers to {self.cases} are stale: run on the CPU first")
        return [json.loads(line) for line in lines]

    def pass_over(self, index: int) -> Answer:
        self.not_run.append(self.rows[index][0])
        return self.stored()[index]


def rows_from(*command: Path) -> list[list[str]]:
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [line.split("\t", 2) for line in output.splitlines()]


def read_family(cases: Path, options: argparse.Namespace) -> Family:
    stored = cases.with_suffix(".expected.jsonl")
    output = options.compare / stored.name if options.compare else stored
    family = Family(cases, output, rows_from(options.build / "clops_with_data", cases))
    check_output(output, [cases, stored] if options.compare else [cases])
    if options.compare:  # Whatever can fail should fail before a GPU's time is spent.
        family.stored()
        rows_from(options.build / "clops_judge_answers", cases, stored)
    return family


def ask_pytorch(families: list[Family], options: argparse.Namespace) -> None:
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()

    def ask(family: Family, index: int) -> Answer:
        name, text = family.rows[index]
        if name in NOT_ON_CUDA and options.device != "cpu":
            return family.pass_over(index)
        worker = idle.get()
        try:
            reply = worker.ask(name, text, seconds=SECONDS_FOR_A_CASE)
        finally:
            idle.put(worker)
        if reply is None and options.compare:
            return {"op": name, "error": CRASH}
        if reply and reply.get("is_unknown") and options.compare:  # This PyTorch is older.
            return family.pass_over(index)
        if reply is None or "malformed" in reply:
            why = reply["malformed"] if reply else CRASH
            raise ValueError(f"{family.cases}: case {index + 1} ({name}): {why}")
        return reply

    with ThreadPoolExecutor(options.jobs) as threads:
        for worker in threads.map(lambda _: Worker("answers", options.device), range(options.jobs)):
            idle.put(worker)
        print("PyTorch {version} on {name}".format(**worker.device), flush=True)
        asked = [[threads.submit(ask, f, i) for i in range(len(f.rows))] for f in families]
        for family, replies in zip(families, asked, strict=True):
            family.answers = [reply.result() for reply in replies]
            lines = (json.dumps(answer, separators=(",", ":")) + "\n" for answer in family.answers)
            write_whole(family.output, "".join(lines).encode())


def difference(stored: Answer, new: Answer, misfit: str) -> tuple[str, str] | None:
    """Its kind, and the details. `misfit` is what the reference has against the new answer."""
    if new.get("error") == CRASH:
        return "crashes", "where the stored answer is " + stored.get("error", "no refusal")
    if "error" in new:
        return None if "error" in stored else ("is refused", new["error"])
    if "error" in stored:
        return "is accepted", f"the stored answer is: {stored['error']}"
    if misfit:
        return "gives other results", misfit
    for old, now in zip(addressing(stored["outputs"]), addressing(new["outputs"]), strict=False):
        if old != now:
            return "gives other strides", f"{now}, not {old}"
    return None


def report_differences(families: list[Family], options: argparse.Namespace) -> int:
    kinds = defaultdict(list)
    for family in families:
        judged = rows_from(options.build / "clops_judge_answers", family.cases, family.output)
        for row, stored, new in zip(judged, family.stored(), family.answers, strict=True):
            line, name, misfit = row
            if found := difference(stored, new, misfit):
                kinds[f"{name} {found[0]}"].append(f"  {family.cases.name}:{line}: {found[1]}")
    everything = options.compare / "differences.txt"
    full = (f"{line}\n" for kind, lines in kinds.items() for line in (kind, *lines))
    write_whole(everything, "".join(full).encode())
    for kind, lines in kinds.items():
        print(f"{kind} ({len(lines)})")
        print("\n".join(line[:LONGEST_LINE] for line in lines[:LISTED_OF_A_KIND]))
    not_run = [name for family in families for name in family.not_run]
    if not_run:
        print(f"{len(not_run)} cases cannot run there: {', '.join(sorted(set(not_run)))}")
    count = sum(map(len, kinds.values()))
    asked = sum(len(family.rows) for family in families) - len(not_run)
    print(f"{count} of {asked} answers differ; {everything} lists them all")
    return count


def report_refusals(families: list[Family]) -> None:
    for family in families:
        for number, answer in enumerate(family.answers, 1):
            if "error" in answer:
                print(f"  case {number}: PyTorch refuses {answer['op']}: {answer['error']}")
        print(f"{family.output}: {len(family.answers)} answers")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("families", nargs="*", metavar="FAMILY", help="default: all")
    add("--build", type=Path, default=ROOT / "build", help="the build folder")
    add("--device", default="cpu", help="PyTorch's; default: cpu, corrected to what CUDA gives")
    add(
        "--compare",
        type=Path,
        metavar="DIR",
        help="write the answers there, and report how they differ from the stored ones",
    )
    add("--jobs", type=int, metavar="N", help="processes; default: 1 on the CPU, else up to 8")
    options = parser.parse_args()
    options.jobs = options.jobs or (1 if options.device == "cpu" else min(os.cpu_count() or 1, 8))
    return options


def main() -> int:
    options = parse_options()
    files = [ANSWERS / f"{family}.tsv" for family in options.families]
    try:
        if options.compare:
            options.compare.mkdir(parents=True, exist_ok=True)
        families = [read_family(path, options) for path in files or sorted(ANSWERS.glob("*.tsv"))]
        ask_pytorch(families, options)
        if options.compare:
            return int(report_differences(families, options) > 0)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        print(f"regenerate_answers: {error}", file=sys.stderr)
        return 2
    report_refusals(families)
    return 0


if __name__ == "__main__":
    sys.exit(main())
