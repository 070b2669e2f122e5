"""The tests run against the installed package: see tools/checks/wheel.sh."""

import os
import subprocess
import sys
import textwrap

import pytest

import hlo_opt

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"

SMALL = """HloModule small

twice {
  v = f32[4] parameter(0)
  ROOT sum = f32[4] add(v, v)
}

ENTRY main {
  x = f32[4] parameter(0)
  unused = f32[4] negate(x)
  doubled = f32[4] call(x), to_apply=twice
  r = f32[4] rsqrt(doubled), metadata={op_name="norm/rsqrt" source_file="m.py" source_line=7}
  ROOT y = f32[4] multiply(r, x)
}
"""

ENDLESS = """HloModule endless

goes_on {
  i = s32[] parameter(0)
  ROOT yes = pred[] compare(i, i), direction=EQ
}

step {
  j = s32[] parameter(0)
  ROOT next = s32[] negate(j)
}

ENTRY main {
  x = s32[] parameter(0)
  ROOT loop = s32[] while(x), condition=goes_on, body=step
}
"""


@pytest.fixture
def text():
    return SMALL


@pytest.fixture
def module():
    return hlo_opt.load(SMALL)


@pytest.fixture
def endless():
    return hlo_opt.load(ENDLESS)


@pytest.fixture
def run_python():
    """Runs code in a process of its own, with the texts above defined, and gives its output."""

    def run(code):
        code = f"SMALL = {SMALL!r}\nENDLESS = {ENDLESS!r}\n{textwrap.dedent(code)}"
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
