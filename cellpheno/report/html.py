"""The page's fixed parts, and the form in which data lies between them."""

import json
from importlib.resources import files
from typing import Any

MARK = b'<meta name="generator" content="cellpheno">'
SCRIPTS = ("dom.js", "table.js", "player.js", "embryo.js", "screen.js", "main.js")


def _part(name: str) -> bytes:
    return files(__package__).joinpath("page", name).read_bytes()


def opening() -> bytes:
    return (
        _part("head.html") + b"<style>\n" + _part("style.css") + b"</style>\n" + _part("body.html")
    )


def closing() -> bytes:
    return b"<script>\n" + b"".join(map(_part, SCRIPTS)) + b"</script>\n</html>\n"


def data_block(name: str, data: Any) -> bytes:
    """JSON that the page parses when it needs it. With no `<`, no name can end the block."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>\n'.encode()
