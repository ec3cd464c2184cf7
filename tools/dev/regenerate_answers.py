#!/usr/bin/env python3
"""Writes PyTorch's answers to testdata/answers/FAMILY.tsv into FAMILY.expected.jsonl."""

import argparse
import json
import subprocess
import sys
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from compare.torch_cases.answers import answer
from compare.torch_cases.notation import NotationError

ROOT = Path(__file__).resolve().parents[2]
ANSWERS = ROOT / "testdata" / "answers"


def regenerate(cases: Path, build: Path, device: str) -> None:
    # Tensors without data= get the contents that the library's tests will give them.
    filled = subprocess.run(
        [build / "clops_with_data", cases], stdout=subprocess.PIPE, text=True, check=True
    )
    answers = []
    for number, row in enumerate(filled.stdout.splitlines(), 1):
        name, _, text = row.partition("\t")
        try:
            answers.append(answer(name, text, device))
        except NotationError as error:
            sys.exit(f"{cases}: case {number} ({name}): {error}")
        if "error" in answers[-1]:
            print(f"  case {number}: PyTorch refuses {name}: {answers[-1]['error']}")
    expected = cases.with_suffix(".expected.jsonl")
    expected.write_text("".join(json.dumps(a, separators=(",", ":")) + "\n" for a in answers))
    print(f"{expected}: {len(answers)} answers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help="default: all")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument(
        "--device",
        default="cpu",
        help="PyTorch's device (default: cpu, corrected to what CUDA gives); on cuda, a case with "
        "an index out of range ends the run",
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # Edge cases draw many, on purpose.
    files = [ANSWERS / f"{family}.tsv" for family in options.families]
    try:
        for cases in files or sorted(ANSWERS.glob("*.tsv")):
            regenerate(cases, options.build, options.device)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"regenerate_answers: {error}")


if __name__ == "__main__":
    main()
