"""Runs the commands that Markdown files show, in a scratch folder that looks like the checkout.

In a `sh` block, each line must succeed. In a `console` block, each `$ ` line must print the lines
below it, where `...` stands for any text and empty lines do not count.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]

# These build or install the project. .ci/run and distribution.sh try them.
NOT_RUN = ("./setup.sh", "cmake ", "cpack ", "sudo ")


class Example(NamedTuple):
    command: str
    output: str | None  # None if only the exit status counts.


def examples_in(text: str) -> Iterator[Example]:
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", text, re.M | re.S):
        block = block.replace("\\\n", "")
        if kind == "sh":
            yield from (Example(line, None) for line in block.splitlines() if line)
        else:
            for session in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, _, output = session.partition("\n")
                yield Example(command, output)


def matches(shown: str, printed: str) -> bool:
    shown, printed = ("\n".join(filter(None, text.splitlines())) for text in (shown, printed))
    pattern = ".*".join(map(re.escape, shown.split("...")))
    return re.fullmatch(pattern, printed, re.S) is not None


def holds(example: Example, folder: str, programs: Path) -> bool:
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", example.command],
        cwd=folder,
        env={**os.environ, "PATH": f"{programs}:{os.environ['PATH']}", "XLA_FLAGS": ""},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    held = done.returncode == 0 if example.output is None else matches(example.output, done.stdout)
    print("ok    " if held else "FAILED", example.command)
    if not held:
        print(f"exit status {done.returncode}, with this output:\n{done.stdout}")
    return held


def page_holds(page: Path, build: Path) -> bool:
    examples = [e for e in examples_in(page.read_text()) if not e.command.startswith(NOT_RUN)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "build").symlink_to(build)
        Path(folder, "testdata").symlink_to(ROOT / "testdata")
        results = [holds(example, folder, build / "bin") for example in examples]
    print(f"{page}: {sum(results)} of {len(results)} commands hold")
    return bool(results) and all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("pages", type=Path, nargs="+")
    args = parser.parse_args()
    results = [page_holds(page, args.build.resolve()) for page in args.pages]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
