"""Figures as people read them."""

from .totals import Total


def figure(value: float) -> str:
    """Three significant digits, or all of the whole part."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(us: float) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3)):
        if us >= size:
            return f"{figure(us / size)} {unit}"
    return f"{figure(us)} us"


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 else f"{share:.1%}"


def outcome(total: Total) -> str:
    if total.us is None:
        return f"{total.failed} failed"
    return duration(total.us) if total.us else "no kernel"
