"""What the command sets in its own process."""

import os
from types import SimpleNamespace

import pytest

from reportgen.commands.tuning import avoid_slow_sort

OFF = "NPY_DISABLE_CPU_FEATURES"
ZEN_4 = "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nflags\t\t: avx2 avx512f avx512dq\n"


@pytest.mark.parametrize(
    ("processor", "version", "wheel", "before", "after"),
    [
        (ZEN_4, "2.4.0rc1", "manylinux_2_28_x86_64", {}, "X86_V4"),
        (ZEN_4, "2.10.1", "manylinux_2_28_x86_64", {}, "X86_V4"),
        (ZEN_4, "2.3.5", "manylinux_2_28_x86_64", {}, None),
        (ZEN_4, "2.4.0", "linux_x86_64", {}, None),
        (ZEN_4, "2.4.0", None, {}, None),
        (ZEN_4, "2.4.0", "manylinux_2_28_x86_64", {OFF: ""}, ""),
        (ZEN_4, "2.4.0", "manylinux_2_28_x86_64", {"NPY_ENABLE_CPU_FEATURES": "X86_V3"}, None),
        (ZEN_4.replace("25", "26"), "2.4.0", "manylinux_2_28_x86_64", {}, None),
        (ZEN_4.replace("avx512f", "fma"), "2.4.0", "manylinux_2_28_x86_64", {}, None),
    ],
)
def test_avx_512_is_off_only_where_it_is_slow_and_can_be(
    monkeypatch, processor, version, wheel, before, after
):
    numpy = SimpleNamespace(version=version, read_text=lambda name: wheel)
    monkeypatch.setattr("importlib.metadata.distribution", lambda name: numpy)
    monkeypatch.setattr(os, "environ", dict(before))
    avoid_slow_sort(processor)
    assert os.environ.get(OFF) == after
