"""Checks that each folder includes only itself and the folders in the layers below it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Lowest first. A subfolder belongs to its parent.
LAYERS = [
    ["lib/support"],
    ["lib/types"],
    ["lib/ir"],
    ["lib/print", "lib/infer"],
    ["parser", "lib/analysis"],
    ["lib/verify", "lib/eval", "lib/build", "lib/memory"],
    ["lib/rewrite"],
    ["lib/inspect", "lib/validate", "lib/generate"],
    ["lib/diff", "lib/reduce", "lib/patterns"],
    ["passes"],
    ["lib/driver"],
    ["tools"],
]
LEVELS = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}
INCLUDE = re.compile(r'#include "((?:lib|parser|passes|tools)/[^"]+)"')


def folder_of(path: str) -> str | None:
    return next((folder for folder in LEVELS if path.startswith(folder + "/")), None)


def may_include(folder: str, included: str | None) -> bool:
    if included == folder:
        return True
    if included == "parser":  # A program that builds its IR should not have to link the parser.
        return folder in ("lib/driver", "tools")
    return included is not None and LEVELS[included] < LEVELS[folder]


def faults_in(path: Path) -> Iterator[str]:
    name = path.relative_to(ROOT).as_posix()
    folder = folder_of(name)
    if folder is None:
        yield f"{name}: its folder has no place in LAYERS"
        return
    for number, line in enumerate(path.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        if match and not may_include(folder, folder_of(match[1])):
            yield f"{name}:{number}: {folder} may not include {match[1]}"


def main() -> int:
    paths = [
        path
        for top in ("lib", "parser", "passes", "tools")
        for path in sorted((ROOT / top).rglob("*"))
        if path.suffix in (".h", ".cc", ".def") and "test" not in path.stem.split("_")
    ]
    faults = [fault for path in paths for fault in faults_in(path)]
    print(*faults, f"{len(paths)} files, {len(faults)} faults", sep="\n")
    return 1 if faults or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
