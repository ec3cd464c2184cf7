"""Holds runs against each other: on the cases that all of them have, and never past a failure."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..families import family_of
from .results import BadResults, Case, CaseKey, Run, Timing

# A case further past its limit did not touch all the bytes that it is charged with, as in a gather.
MOST_SHARE = 1.1

Weights = dict[CaseKey, float]


@dataclass(frozen=True)
class Total:
    """One device on a group of cases. With a failed case it has neither a time nor a share."""

    failed: int
    us: float | None = None
    share: float | None = None


@dataclass(frozen=True)
class Row:
    name: str
    case_count: int  # That all runs have.
    left_out: int  # That only some have.
    totals: list[Total]  # One for each run.

    def slowdown(self, total: Total) -> float | None:
        """Against the fastest device, if there is another to compare with."""
        times = [each.us for each in self.totals if each.us]
        return total.us / min(times) if total.us and len(times) > 1 else None


def family(op: str) -> str:
    return family_of(op) if "." in op else "unknown"


def has_share(timing: Timing) -> bool:
    return timing.us > 0 and timing.of_limit <= MOST_SHARE


def _labels(runs: list[Run]) -> list[str]:
    """Each device's name, and as much more as tells it from the others."""
    labels = []
    for run in runs:
        twins = [other for other in runs if other.device.name == run.device.name]
        marks = []
        if any(_runtime(twin) != _runtime(run) for twin in twins):
            marks.append(_runtime(run))
        if run.environment.get("CLOPS_PORTABLE", "0") != "0":
            marks.append("portable")
        if run.tuning:
            marks.append("tuned")
        labels.append(", ".join([run.device.name, *marks]))
    if max(Counter(labels).values()) == 1:
        return labels
    return [f"{label} #{number}" for number, label in enumerate(labels, 1)]


def _runtime(run: Run) -> str:
    return run.device.platform.partition(",")[0]


class Comparison:
    def __init__(self, runs: list[Run], losses: Sequence[str] = ()) -> None:
        """`losses` has a sentence for each device that gave no results."""
        self.runs = runs
        self.losses = losses
        self.labels = _labels(runs)
        self.keys = [key for key in runs[0].cases if all(key in run.cases for run in runs)]
        if not self.keys:
            counts = ", ".join(f"{run.source} has {len(run.cases)}" for run in runs)
            raise BadResults(
                f"no case is in all of the results ({counts}): "
                "run each device on the same cases, with the same --max-bytes"
            )
        self._shared = set(self.keys)
        families: dict[str, Weights] = defaultdict(dict)
        models: dict[str, Weights] = defaultdict(dict)
        for run in runs:
            for key, case in run.cases.items():
                families[family(case.op)][key] = 1
                for model, calls in case.models.items():  # All devices get the same weights.
                    models[model].setdefault(key, calls)
        self.overall = self._row("all", {key: 1 for run in runs for key in run.cases})
        self.families = self._rows(families)
        self.models = self._rows(models)

    def cases(self, run: Run) -> list[Case]:
        return [run.cases[key] for key in self.keys]

    def timed(self, run: Run) -> list[tuple[Case, Timing]]:
        """The shared cases that passed and launched a kernel."""
        return [(case, case.timing) for case in self.cases(run) if case.timing and case.timing.us]

    def case_row(self, key: CaseKey) -> Row:
        case = self.runs[0].cases[key]
        return self._row(f"{case.op} {case.args}", {key: 1})

    def slowest(self, run: Run, count: int) -> list[Row]:
        times = {key: timing.us for key in self.keys if (timing := run.cases[key].timing)}
        longest = sorted(times, key=lambda key: -times[key])[:count]
        return [self.case_row(key) for key in longest if times[key]]

    def failures(self) -> list[tuple[str, Case]]:
        """With the device's label. Those outside the shared cases count too."""
        labelled = zip(self.labels, self.runs, strict=True)
        return [(label, c) for label, run in labelled for c in run.cases.values() if not c.timing]

    def caveats(self) -> list[str]:
        """What a reader must know before quoting a figure."""
        notes = [*self.losses]
        if failed := len(self.failures()):
            notes.append(f"Failed cases: {failed}. No total that would hold one is given.")
        if self.overall.left_out:
            notes.append(f"Cases left out, as not every device ran them: {self.overall.left_out}.")
        if shrunk := sum(case.is_shrunk for case in self.cases(self.runs[0])):
            notes.append(f"{shrunk} of {len(self.keys)} cases were shrunk, alike on every device.")
        for label, run in zip(self.labels, self.runs, strict=True):
            if not run.is_checked:
                notes.append(f"Values were not checked on {label}: a wrong result would not show.")
        if len(versions := {run.version for run in self.runs}) > 1:
            notes.append(f"The runs differ in their libclops: {', '.join(sorted(versions))}.")
        return notes

    def _rows(self, groups: dict[str, Weights]) -> list[Row]:
        rows = [self._row(name, weights) for name, weights in groups.items()]
        return sorted(
            (row for row in rows if row.case_count),
            key=lambda row: (-(row.totals[0].us or 0), row.name),
        )

    def _row(self, name: str, weights: Weights) -> Row:
        shared = sum(key in self._shared for key in weights)
        totals = [self._total(run, weights) for run in self.runs]
        return Row(name, shared, len(weights) - shared, totals)

    def _total(self, run: Run, weights: Weights) -> Total:
        if failed := sum(key in run.cases and not run.cases[key].timing for key in weights):
            return Total(failed)
        us = judged_us = least_us = 0.0
        for key, calls in weights.items():
            if key in self._shared and (timing := run.cases[key].timing):
                us += calls * timing.us
                if has_share(timing):
                    judged_us += calls * timing.us
                    least_us += calls * timing.us * min(timing.of_limit, 1)
        return Total(0, us, least_us / judged_us if judged_us else None)
