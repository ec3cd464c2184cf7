"""Builds HTML and SVG. A plain string is always escaped, so no name can become markup."""

from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Markup:
    source: str


def tag(name: str, *children: Markup | str, **attributes: str | float) -> Markup:
    """In an attribute's name an underscore stands for a dash, and a last one is dropped."""
    opening = name
    for key, value in attributes.items():
        text = value if isinstance(value, str) else f"{round(value, 1):g}"
        opening += f' {key.rstrip("_").replace("_", "-")}="{escape(text)}"'
    inner = "".join(c.source if isinstance(c, Markup) else escape(c) for c in children)
    return Markup(f"<{opening}>{inner}</{name}>")


def colour(run_index: int) -> str:
    """The class of page.css that gives a device its colour."""
    return f"device{run_index % 8}"
