"""Write the manual pages, and the docs' table of traits, from the code's own definitions."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from cellpheno import __version__
from cellpheno.cli.main import app_of
from cellpheno.measure.traits import TRAITS

ROOT = Path(__file__).parent.parent
EXIT_STATUS = {
    "0": "Success.",
    "1": "An input cannot be used, or an output cannot be written.",
    "2": "The options are wrong, or ask for what this machine lacks.",
}
TRAITS_HEADING = "| Trait | Definition |\n|---|---|\n"


def generated() -> dict[Path, str]:
    """What each generated file should hold."""
    commands = dict(_commands(typer.main.get_command(app_of()), "cellpheno"))
    pages = {
        f"{name.replace(' ', '-')}.1": _page(name, c, commands) for name, c in commands.items()
    }
    pages["cellpheno.5"] = _format_page((ROOT / "docs/file-format.md").read_text("utf-8"))
    traits = ROOT / "docs/traits.md"
    rows = "".join(f"| `{name}` | {trait.definition} |\n" for name, trait in TRAITS.items())
    table = traits.read_text("utf-8").partition(TRAITS_HEADING)[0] + TRAITS_HEADING + rows
    return {ROOT / "man" / name: text for name, text in pages.items()} | {traits: table}


def _commands(command: Any, name: str) -> Iterator[tuple[str, Any]]:
    children = getattr(command, "commands", {})
    if not children or name == "cellpheno":
        yield name, command
    for word, child in children.items():
        yield from _commands(child, f"{name} {word}")


def _text(words: str) -> str:
    """One line of roff that stands for itself, with `code` in bold."""
    line = " ".join(words.split()).replace("\\", r"\e").replace("-", r"\-")
    line = re.sub(r"`(.*?)`", r"\\fB\1\\fR", re.sub(r"\[(.*?)\]\(.*?\)", r"\1", line))
    return r"\&" + re.sub(r"[^ -~]", lambda found: rf"\[u{ord(found[0]):04X}]", line)


def _list(items: dict[str, str]) -> list[str]:
    return [f".TP\n{_text(term)}\n{_text(meaning)}" for term, meaning in items.items()]


def _roff(name: str, section: int, summary: str, sections: dict[str, list[str]]) -> str:
    title = name.replace(" ", "-")
    lines = [f'.TH {title.upper()} {section} "" "cellpheno {__version__}"', ".SH NAME"]
    lines.append(_text(f"{title} - {summary[0].lower()}{summary[1:].rstrip('.')}"))
    for heading, content in sections.items():
        lines += [f".SH {heading.upper()}", *content] if content else []
    return "\n".join(lines) + "\n"


def _page(name: str, command: Any, commands: dict[str, Any]) -> str:
    summary, *paragraphs = inspect.cleandoc(command.help).split("\n\n")
    examples = [p.removeprefix("Example: ") for p in paragraphs if p.startswith("Example: ")]
    prose = [summary, *(p for p in paragraphs if not p.startswith("Example: "))]
    arguments = {p.metavar: p.help for p in command.params if p.param_type_name == "argument"}
    options = [p for p in command.params if p.param_type_name == "option"]
    is_top = name == "cellpheno"
    others = {
        f"`{n.replace(' ', '-')}`(1)": c.help.split("\n")[0]
        for n, c in commands.items()
        if n != name
    }
    return _roff(
        name,
        1,
        summary,
        {
            "synopsis": [
                _text(f"`{name}` [OPTIONS] {'COMMAND ...' if is_top else ' '.join(arguments)}")
            ],
            "description": ["\n.PP\n".join(map(_text, prose))],
            "commands": _list(others) if is_top else [],
            "options": _list(arguments | dict(map(_option, options))),
            "examples": [f".nf\n{_text(example)}\n.fi" for example in examples],
            "exit status": _list(EXIT_STATUS),
            "see also": [_text(("" if is_top else "`cellpheno`(1), ") + "`cellpheno`(5)")],
        },
    )


def _option(option: Any) -> tuple[str, str]:
    term, meaning = (
        ", ".join(f"`{flag}`" for flag in option.opts + option.secondary_opts),
        option.help,
    )
    if option.is_flag:
        return term, meaning
    value = "|".join(getattr(option.type, "choices", ())) or option.metavar
    default = "" if option.default is None else f" Default: {option.default}"
    remark = " Required." if option.required else default
    return f"{term} {value or option.opts[0][2:].upper()}", meaning + remark


def _format_page(markdown: str) -> str:
    """The docs' page on the format, which has only headings, paragraphs and tables."""
    sections = {}
    for part in ("description" + markdown.partition("\n")[1] + markdown.partition("\n")[2]).split(
        "\n## "
    ):
        heading, _, body = part.partition("\n")
        lines: list[str] = []
        for block in body.strip().split("\n\n"):
            if block.startswith("|"):
                rows = [row.strip("| ").split(" | ") for row in block.splitlines()[2:]]
                lines += _list({cells[0]: ". ".join(cells[1:]) for cells in rows})
            else:
                lines += [*([".PP"] if lines else []), _text(block)]
        sections[heading] = lines
    return _roff("cellpheno", 5, "The layout of cellpheno's HDF5 files", sections)


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
