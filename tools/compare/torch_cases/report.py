"""Prints the comparison that compare_pytorch.py measured. A ratio is PyTorch's time over ours."""

from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import geometric_mean
from typing import Any

from ..families import family_of

Case = dict[str, Any]  # A case of `clops bench --json`, with PyTorch's side under "pytorch".
SLOW_RATIOS = (0.7, 0.5)


def print_report(run: dict[str, Any], worst: int) -> None:
    cases = [case for case in run["cases"] if not _why_left_out(case)]
    if cases:
        _print_groups("operator", cases, lambda case: str(case["op"]))
        _print_models(cases, run["cases"])
        _print_worst(cases, worst)
    _print_mismatches(run["cases"])
    _print_left_out(run["cases"])
    if cases:
        _print_groups("family", cases, lambda case: family_of(case["op"]))
        _print_overall(cases)
    pytorch = run["pytorch"]
    print(f"libclops on {run['device']['name']}; PyTorch {pytorch['version']} on {pytorch['name']}")


def arguments_run(case: Case) -> str:
    """The arguments that were timed, which --max-bytes may have shrunk."""
    return str(case.get("shrunk") or case["args"])


def _ratio(case: Case) -> float:
    return float(case["pytorch"]["us"] / case["us"])


def _why_left_out(case: Case) -> str | None:
    if case["status"] != "pass":
        return f"libclops: {case['status']}"
    if "error" in case["pytorch"]:
        return f"PyTorch: {case['pytorch']['error']}"
    if not case["launches"]:
        return "libclops launches nothing"
    return None


def _print_groups(title: str, cases: list[Case], key: Callable[[Case], str]) -> None:
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    width = max(map(len, [title, *groups]))
    print(
        f"\n{title:{width}}  cases   ratio   worst    best  <{SLOW_RATIOS[0]}x  PyTorch ms  ours ms"
    )
    for name, group in sorted(groups.items()):
        ratios = [_ratio(case) for case in group]
        print(
            f"{name:{width}} {len(group):6} {geometric_mean(ratios):6.2f}x {min(ratios):6.2f}x "
            f"{max(ratios):6.2f}x {sum(ratio < SLOW_RATIOS[0] for ratio in ratios):6} "
            f"{sum(case['pytorch']['us'] for case in group) / 1e3:11.2f} "
            f"{sum(case['us'] for case in group) / 1e3:8.2f}"
        )


def _print_models(cases: list[Case], everything: list[Case]) -> None:
    theirs: dict[str, float] = defaultdict(float)
    ours: dict[str, float] = defaultdict(float)
    for case in cases:
        for model, count in case["models"].items():
            theirs[model] += count * case["pytorch"]["us"]
            ours[model] += count * case["us"]
    ratios = {model: theirs[model] / time for model, time in ours.items() if time}
    if not ratios:
        return
    untimed = (
        case for case in everything if case["status"] != "pass" or "error" in case["pytorch"]
    )
    missing = Counter(model for case in untimed for model in case["models"])
    width = max(map(len, ["model", *ratios]))
    print(f"\n{'model':{width}}   ratio  PyTorch ms  ours ms  cases not timed")
    for model, ratio in sorted(ratios.items(), key=lambda item: item[1]):
        print(
            f"{model:{width}} {ratio:6.2f}x {theirs[model] / 1e3:11.2f} {ours[model] / 1e3:8.2f} "
            f"{missing[model]:16}"
        )
    print(f"geometric mean over {len(ratios)} models: {geometric_mean(ratios.values()):.2f}x")


def _print_worst(cases: list[Case], count: int) -> None:
    print("\n  ratio  PyTorch us   ours us  worst cases")
    for case in sorted(cases, key=_ratio)[:count]:
        print(
            f"{_ratio(case):6.2f}x {case['pytorch']['us']:11.1f} {case['us']:9.1f}  "
            f"{case['op']} {arguments_run(case)[:200]}"
        )


def addressing(results: list[dict[str, Any] | None]) -> list[str | None]:
    """Each result's layout, less the strides that address nothing."""

    def describe(dtype: str, shape: list[int], stride: list[int]) -> str:
        steps = zip(shape, stride, strict=True)
        shown = ", ".join(str(step) if size > 1 and 0 not in shape else "*" for size, step in steps)
        return f"{dtype}{shape} stride ({shown})"

    return [describe(r["dtype"], r["shape"], r["stride"]) if r else None for r in results]


def _print_mismatches(cases: list[Case]) -> None:
    compared = [case for case in cases if "results" in case.get("pytorch", {})]
    differing = [
        c for c in compared if addressing(c["results"]) != addressing(c["pytorch"]["results"])
    ]
    print(f"\n{len(differing)} of {len(compared)} cases differ in result dtype, shape or strides")
    for case in differing:
        print(f"  {case['op']} {arguments_run(case)[:200]}")
        print(f"    PyTorch  {addressing(case['pytorch']['results'])}")
        print(f"    libclops {addressing(case['results'])}")


def _print_left_out(cases: list[Case]) -> None:
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        if reason := _why_left_out(case):
            reasons[reason][case["op"]] += 1
    print(f"\n{sum(ops.total() for ops in reasons.values())} of {len(cases)} cases left out")
    for reason, ops in reasons.items():
        names = ", ".join(op for op, _ in ops.most_common(3)) + (", ..." if len(ops) > 3 else "")
        print(f"{ops.total():7}  {reason} ({names})")


def _print_overall(cases: list[Case]) -> None:
    ratios = [_ratio(case) for case in cases]
    print(f"\ngeometric mean over {len(cases)} cases: {geometric_mean(ratios):.3f}x PyTorch")
    for limit in SLOW_RATIOS:
        slow = sum(ratio < limit for ratio in ratios)
        print(f"under {limit}x: {slow} ({slow / len(cases):.2%})")
    if waiting := Counter(case["op"] for case in cases if case["pytorch"].get("host_shows")):
        listed = ", ".join(f"{op} ({count})" for op, count in waiting.most_common())
        print(f"PyTorch's time includes host time, as when a call waits for the device: {listed}")
