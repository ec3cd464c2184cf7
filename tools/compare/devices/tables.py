"""A comparison as text for the terminal, and as CSV."""

import csv
import io

from .totals import Comparison, Row, Total
from .wording import figure, outcome, percent

MOST_FAILURES_LISTED = 10
CSV_COLUMNS = ("level", "name", "device", "checked", "cases", "left_out", "failed", "us", "share")


def _cell(row: Row, total: Total) -> str:
    slowdown = row.slowdown(total)
    ratio = f"{figure(slowdown)}x" if slowdown else ""
    return f"{outcome(total)} {ratio:>7} {'' if total.share is None else percent(total.share):>5}"


def _aligned(lines: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip()
        for line in lines
    ]


def text_report(comparison: Comparison) -> str:
    tags = [f"[{number}]" for number in range(1, len(comparison.runs) + 1)]
    lines = [f"{tag} {label}" for tag, label in zip(tags, comparison.labels, strict=True)]
    groups = {"family": [*comparison.families, comparison.overall], "model": comparison.models}
    for title, rows in groups.items():
        table = [[title, "cases", *(f"{tag} time {'ratio':>7} limit" for tag in tags)]]
        table += [[r.name, str(r.case_count), *(_cell(r, t) for t in r.totals)] for r in rows]
        if rows:
            lines += ["", *_aligned(table)]
    lines += ["", "A ratio is to the fastest device; limit is the share of a device's own limit."]
    lines += comparison.caveats()
    for label, case in comparison.failures()[:MOST_FAILURES_LISTED]:
        lines.append(f"{case.status} on {label}: {case.op} {case.args[:200]}: {case.message}")
    return "\n".join(lines) + "\n"


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that begins like a formula, even in quotes."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@\uff1d\uff0b\uff0d\uff20")) else cell


def csv_report(comparison: Comparison) -> str:
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(CSV_COLUMNS)
    levels = {
        "all": [comparison.overall],
        "family": comparison.families,
        "model": comparison.models,
        "case": [comparison.case_row(key) for key in comparison.keys],
    }
    for level, rows in levels.items():
        for row in rows:
            for run, label, total in zip(
                comparison.runs, comparison.labels, row.totals, strict=True
            ):
                names = [level, _as_text(row.name), _as_text(label), int(run.is_checked)]
                figures = [None if x is None else round(x, 6) for x in (total.us, total.share)]
                writer.writerow([*names, row.case_count, row.left_out, total.failed, *figures])
    return output.getvalue()
