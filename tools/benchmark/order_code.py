"""Rewrites cmake/start_up_sections.ld from the code that hlo-opt runs for the common jobs.

It needs valgrind, and a static Release build by g++ whose linker has written a map:
-DCMAKE_EXE_LINKER_FLAGS=-Wl,-Map=%.map. Build again afterwards.
"""

import argparse
import bisect
import re
import subprocess
import tempfile
from pathlib import Path

from compare import FLAGS
from measure import DEFAULT_BINARY

SECTION_LIST = Path(__file__).resolve().parents[2] / "cmake" / "start_up_sections.ld"
# Each job's code follows that of the jobs before it, so a short job maps little besides its own.
JOBS = ["print", "expand", "simplify", "lower", "optimize", "protos"]
LONGEST_NAME = 90
PLACED_ANYWAY = re.compile(r"_GLOBAL__sub|\.startup")  # By start_up.ld.
# In the linker's map: a section of code, its address, its size and its file.
MAP_ENTRY = re.compile(r"^ (\.text\S*)\s+0x(\w+)\s+0x(\w+) (\S+)$", re.MULTILINE)


def addresses_run(binary: Path, dump: Path, job: str) -> set[int]:
    with tempfile.NamedTemporaryFile("r") as profile, tempfile.NamedTemporaryFile() as proto:
        if job == "protos":
            # A dump whose constants are `{...}` has no proto.
            if subprocess.run([binary, dump, "--emit=pb"], stdout=proto, stderr=subprocess.DEVNULL,
                              check=False).returncode != 0:
                return set()
            dump = Path(proto.name)
        subprocess.run(["valgrind", "--quiet", "--tool=callgrind", "--dump-instr=yes",
                        "--compress-pos=no", f"--callgrind-out-file={profile.name}", binary, dump,
                        "--xla_dump_large_constants=false", *FLAGS[job]],
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return {int(line.split()[0], 16) for line in profile if line.startswith("0x")}


def pattern(section: str, file: str) -> str:
    """Selects a function's own section, or else that of its file in a library."""
    member = re.fullmatch(r".*/(lib[a-z0-9_+]+).*\.a\((.+)\.o\)", file)
    if member and "._" not in section:
        # The C library has a file for each kind of processor, such as strlen-avx2.o.
        files = re.sub(r"-(avx|sse|evex).*", "-*", member[2])
        return f"*/{member[1]}*.a:{files}.o({section})"
    name = section[:LONGEST_NAME] + ("*" if len(section) > LONGEST_NAME else "")
    return f"*({name})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", nargs="+", type=Path, help="some of over 1 MB, to start threads")
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    args = parser.parse_args()
    link_map = args.binary.with_suffix(".map").read_text()
    sections = sorted((int(address, 16), int(size, 16), section, file)
                      for section, address, size, file in MAP_ENTRY.findall(link_map)
                      if not PLACED_ANYWAY.search(section)
                      and (section != ".text" or ".a(" in file))
    lines = ["/* Written by tools/benchmark/order_code.py. */"]
    for job in JOBS:
        run = sorted(set().union(*(addresses_run(args.binary, dump, job) for dump in args.dumps)))
        patterns = {pattern(section, file) for address, size, section, file in sections
                    if bisect.bisect_left(run, address) < bisect.bisect_left(run, address + size)}
        lines += [f"/* {job} */", *sorted(patterns - set(lines))]
    SECTION_LIST.write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
