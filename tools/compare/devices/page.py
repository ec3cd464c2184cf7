"""A comparison as one HTML page, which runs no script and loads nothing."""

from collections import Counter, defaultdict
from pathlib import Path

from . import plots
from .markup import Markup, colour, tag
from .results import Run
from .totals import MOST_SHARE, Comparison, Row, Total, has_share
from .wording import figure, outcome, percent

SLOWEST_LISTED, KERNELS_LISTED, FAILURES_LISTED = 8, 8, 200
HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""


def _section(title: str, about: str, *content: Markup) -> Markup:
    return tag("section", tag("h2", title), tag("p", about, class_="quiet"), *content)


def _table(heads: list[Markup], rows: list[list[Markup]]) -> Markup:
    body = tag("tbody", *(tag("tr", *row) for row in rows))
    return tag("div", tag("table", tag("thead", tag("tr", *heads)), body), class_="scrolls")


def _named(comparison: Comparison, index: int, element: str, **attributes: float) -> Markup:
    return tag(element, comparison.labels[index], class_=f"named {colour(index)}", **attributes)


def _facts(facts: dict[str, str]) -> Markup:
    return tag("dl", *(part for k, v in facts.items() for part in (tag("dt", k), tag("dd", v))))


def _card(comparison: Comparison, index: int) -> Markup:
    run, total = comparison.runs[index], comparison.overall.totals[index]
    device = run.device
    facts = {
        "Copy": f"{figure(device.copy_gb_per_s)} GB/s",
        "f32 multiply-adds": f"{figure(device.fma_tflop_per_s)} TFLOP/s",
    }
    if device.half_tflop_per_s:
        facts["f16 limit"] = f"{figure(device.half_tflop_per_s)} TFLOP/s"
    facts["Values"] = "checked" if run.is_checked else "not checked"
    kind = f"{device.type}, {figure(device.compute_units)} compute units"
    share = "" if total.share is None else f" in all, at {percent(total.share)} of its limit"
    return tag(
        "article",
        _named(comparison, index, "h3"),
        tag("p", f"{kind}, {device.platform.partition(',')[0]}", class_="quiet"),
        tag("p", tag("strong", outcome(total), class_="failed" if total.failed else ""), share),
        _facts(facts),
        class_=colour(index),
    )


def _total_cells(row: Row, total: Total, index: int) -> list[Markup]:
    if total.failed:
        return [tag("td", outcome(total), class_="failed first", colspan=3)]
    slowdown, share = row.slowdown(total), total.share
    bar = tag("span", tag("span", style=f"width:{100 * (share or 0):.0f}%"), class_="bar")
    share_class = f"share {colour(index)}"
    return [
        tag("td", outcome(total), class_="figure first" + (" best" if slowdown == 1 else "")),
        tag("td", f"{figure(slowdown)}\u00d7" if slowdown else "", class_="figure quiet"),
        tag("td") if share is None else tag("td", bar, percent(share), class_=share_class),
    ]


def _totals_table(comparison: Comparison, rows: list[Row], of_cases: bool = False) -> Markup:
    times = [total.us for row in rows for total in row.totals if total.us]
    axis = plots.Axis.around(times, 0, 100) if times and not of_cases else None
    heads = [tag("th")] if of_cases else [tag("th"), tag("th", "cases", class_="figure")]
    heads += [tag("th", plots.time_scale(axis))] if axis else []
    heads += [_named(comparison, i, "th", colspan=3) for i in range(len(comparison.runs))]
    lines = []
    for row in rows:
        if of_cases:
            cells = [tag("td", tag("code", row.name[:240]))]
        else:
            of_all = f" of {row.case_count + row.left_out}" if row.left_out else ""
            count = tag("td", f"{row.case_count}{of_all}", class_="figure quiet")
            cells = [tag("th", row.name), count]
        cells += [tag("td", plots.time_strip(row, axis))] if axis else []
        lines.append(cells + [c for i, t in enumerate(row.totals) for c in _total_cells(row, t, i)])
    return _table(heads, lines)


def _plots(comparison: Comparison) -> Markup:
    products = "Products and convolutions. A dashed limit is for f32, where f16 goes faster."
    others = "The other cases, from 10 kB on. A line is the speed of a copy."
    return tag(
        "div",
        _section("Roofline", products, plots.roofline(comparison)),
        _section("Bandwidth", others, plots.bandwidth(comparison)),
        class_="columns",
    )


def _slowest(comparison: Comparison) -> Markup:
    rows = {r.name: r for run in comparison.runs for r in comparison.slowest(run, SLOWEST_LISTED)}
    about = f"The {SLOWEST_LISTED} longest calls of each device."
    return _section("Slowest cases", about, _totals_table(comparison, [*rows.values()], True))


def _kernel_shares(comparison: Comparison, run: Run) -> str:
    times: dict[str, float] = defaultdict(float)
    for _, timing in comparison.timed(run):
        for name, us in timing.kernels:
            times[name] += us
    whole = sum(times.values()) or 1
    longest = Counter(times).most_common(KERNELS_LISTED)
    shares = [f"{name} {percent(us / whole)}" for name, us in longest]
    more = len(times) - len(longest)
    return ", ".join(shares + ([f"and {more} more"] if more else []))


def _paths(comparison: Comparison, index: int) -> Markup:
    run = comparison.runs[index]
    facts = {
        "Fast paths": ", ".join(run.fast_paths),
        "Fallbacks": "; ".join(run.fallbacks),
        "Kernels": _kernel_shares(comparison, run),
        "Tuning": ", ".join(f"{name}={value:.0f}" for name, value in run.tuning.items()),
        "Settings": " ".join(f"{name}={value}" for name, value in run.environment.items()),
        "Features": ", ".join(run.device.features),
        "Platform": run.device.platform,
        "Driver": run.device.driver,
        "libclops": run.version,
    }
    listed = _facts({name: text or "none" for name, text in facts.items()})
    return tag("article", _named(comparison, index, "h3"), listed, class_=f"paths {colour(index)}")


def _failures(comparison: Comparison) -> list[Markup]:
    failures = comparison.failures()
    rows = [
        [
            tag("td", label),
            tag("td", case.status, class_="failed"),
            tag("td", tag("code", f"{case.op} {case.args}"[:240])),
            tag("td", case.message),
        ]
        for label, case in failures[:FAILURES_LISTED]
    ]
    table = _table([tag("th", head) for head in ("device", "status", "case", "why")], rows)
    about = f"Wrong, unsupported or broken off: {len(rows)} of {len(failures)} are listed."
    return [_section("Failed cases", about, table)] if failures else []


def _method(comparison: Comparison) -> Markup:
    past = sum(not has_share(t) for run in comparison.runs for _, t in comparison.timed(run))
    return _section(
        "Method",
        "A time is the median of five calls by the device's clock, each after a flush of its "
        "cache. The limits are measured in the same run: a copy, f32 multiply-adds, and for f16 "
        "and bf16 libclops's own best rate in a large product if that is higher, as it is with "
        "matrix units. They are not the vendor's peaks. A share is the least time that the bytes "
        "or the flop need at those limits, over the time taken. Each argument counts as read once, "
        f"so a gather can seem to pass its limit: timings above {MOST_SHARE:.0%} ({past} here) "
        f"count in no share or bandwidth. A plot has up to {plots.MOST_POINTS} cases of a device.",
    )


def html_report(comparison: Comparison) -> str:
    indices = range(len(comparison.runs))
    title = f"libclops on {' and '.join(comparison.labels)}"
    cells = "the time, its ratio to the fastest device, and the share of the device's own limit"
    body = [
        tag("h1", "PyTorch operators on OpenCL devices"),
        tag("p", f"libclops, timed on the same {len(comparison.keys)} cases.", class_="lead"),
        *(tag("p", caveat, class_="caveat") for caveat in comparison.caveats()),
        tag("div", *(_card(comparison, index) for index in indices), class_="cards"),
        _plots(comparison),
        _section(
            "Time per family",
            f"Each case once: {cells}.",
            _totals_table(comparison, [*comparison.families, comparison.overall]),
        ),
    ]
    if comparison.models:
        about = "A model's chosen cases, each as often as the model calls it."
        body.append(_section("Time per model", about, _totals_table(comparison, comparison.models)))
    paths = tag("div", *(_paths(comparison, index) for index in indices), class_="cards")
    about = "What ran: vendors' paths that passed their check or fell back, and kernels by time."
    body += [*_failures(comparison), _slowest(comparison), _section("Paths", about, paths)]
    style = Markup(Path(__file__).with_name("page.css").read_text(encoding="utf-8"))
    head = tag("title", title).source + tag("style", style).source
    main = tag("body", tag("main", *body, _method(comparison)))
    return f"{HEAD}{head}</head>\n{main.source}</html>\n"
