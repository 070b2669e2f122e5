"""Checks that the pages under docs/passes list the passes and options that the program has.

A page holds a line `<!-- Passes for PURPOSE -->`, with the heading that `--help` has, and the
tables up to the line `<!-- End -->`. With --write they are made anew.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

PAGES = Path(__file__).resolve().parents[2] / "docs" / "passes"
BLOCK = re.compile(r"^<!-- (Passes for .*?) -->\n.*?^<!-- End -->", re.M | re.S)


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def entries(section: str) -> Iterator[tuple[str, str]]:
    """Each pass and option of a family, with its description."""
    for entry in re.split(r"\n(?= {2,4}\S)", section):
        term, text = re.split(r"(?<!,)\s+", entry.strip(), maxsplit=1)
        yield term, " ".join(text.split())


def tables(section: str) -> str:
    passes = options = name = ""
    for term, text in entries(section):
        if term.startswith("{"):
            key, _, values = term[1:-1].partition("=")
            effect, _, default = text.partition(" Default: ")
            choices = "" if values == "true|false" else f" Takes `{values}`."
            shown = f"`{default[:-1]}`" if default else ""
            options += row(f"`{name}{{{key}}}`", shown, effect + choices)
        else:
            name, _, short_name = term.partition(", ")
            passes += row(f"`{name}`" + (f", or `{short_name}`" if short_name else ""), text)
    passes = row("Pass", "What it does") + "|---|---|\n" + passes
    return passes + (options and f"\n{row('Option', 'Default', 'Effect')}|---|---|---|\n{options}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="hlo-opt")
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    manual = subprocess.check_output([args.program, "--help=all"], text=True)
    families = dict(re.findall(r"^(Passes for .*?):\n(.*?)\n\n", manual, re.M | re.S))

    def renewed(block: re.Match[str]) -> str:
        return f"<!-- {block[1]} -->\n{tables(families.pop(block[1]))}<!-- End -->"

    faults = []
    for page in sorted(PAGES.glob("*.md")):
        text = page.read_text()
        current = BLOCK.sub(renewed, text)
        if args.write:
            page.write_text(current)
        elif current != text:
            faults.append(f"{page.name} is out of date: run this with --write")
    faults += [f"no page has <!-- {heading} -->" for heading in families]
    print(*faults, f"{len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
