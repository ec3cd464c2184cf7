"""Any bytes as a result file of `clops bench`. What is accepted must make every report."""

import contextlib
import copy
import csv
import io
import json
import random
import sys
from pathlib import Path

import atheris

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools"))

with atheris.instrument_imports(include=["compare"]):
    from compare.devices.page import html_report
    from compare.devices.results import BadResults, parse_run
    from compare.devices.tables import csv_report, text_report
    from compare.devices.totals import Comparison

SOUND = parse_run((ROOT / "testdata/fuzz/results/bench.json").read_bytes(), "sound")
MARKUP, FORMULA = "\"'><injected>", "=injected()"
NUMBERS = [0, 1, -1, 0.5, 1e-18, 1e-300, 1e24, 1e308, 10**400, float("nan"), float("inf")]
TEXTS = ["", " ", MARKUP, FORMULA, "\ud800", "\x1b[2J\n", "a/b", "pass", "fail", "x" * 300]
OTHERS = [None, True, False, [], {}]


def places(value):
    """Each container in the document, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def change(document, choose):
    container, key = choose.choice(list(places(document)))
    way, old = choose.randrange(8), container[key]
    if way == 0:
        del container[key]
    elif way == 1 and isinstance(container, list):
        container.append(copy.deepcopy(old))
        if isinstance(old, dict):
            container[-1]["args"] = str(choose.random())
    elif way == 1:
        container[choose.choice(TEXTS)] = old
    elif way == 2:
        container[key] = choose.choice(NUMBERS + TEXTS + OTHERS)
    else:
        container[key] = choose.choice(TEXTS if isinstance(old, str) else NUMBERS)


def mutate(data, most, seed):
    """Mostly keeps the text JSON, so that mutants reach the checks and the reports."""
    choose = random.Random(seed)
    with contextlib.suppress(ValueError, IndexError, RecursionError):
        if choose.randrange(8):
            document = json.loads(data)
            change(document, choose)
            return json.dumps(document).encode()[:most]
    return atheris.Mutate(data, most)


def report(comparison):
    assert b"<injected" not in html_report(comparison).encode()
    assert b"\x1b" not in text_report(comparison).encode()
    for row in csv.reader(io.StringIO(csv_report(comparison).encode().decode())):
        assert not any(cell.startswith("=") for cell in row)


def read_and_report(data):
    with contextlib.suppress(BadResults):  # Also for runs that share no case.
        run = parse_run(data, "fuzzed")
        report(Comparison([run], []))
        report(Comparison([SOUND, run], []))


if __name__ == "__main__":
    atheris.Setup(sys.argv, read_and_report, custom_mutator=mutate)
    atheris.Fuzz()
