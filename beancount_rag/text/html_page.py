"""The frame of an HTML file that loads nothing and runs nothing."""

from collections.abc import Iterable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def html_page(title: str, style: str, body: Iterable[str], css_class: str = "") -> str:
    """A whole page. The title and the lines of the body are HTML, and so already escaped."""
    marked = f' class="{css_class}"' if css_class else ""
    lines = [
        f'<!doctype html><html lang="en"{marked}><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{title}</title><style>{style}</style>",
        *body,
        "</html>",
    ]
    return "\n".join(lines) + "\n"
