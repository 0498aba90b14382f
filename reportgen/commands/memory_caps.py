"""Caps on memory under which the numerical libraries cannot even load.

OpenBLAS then exits with 1, which would read as a failed requirement, or retries for ever.
"""

import sys

from reportgen.errors import ReportgenError

# In bytes: a little under what the smallest report was measured to take.
LEAST_ADDRESS_SPACE, LEAST_DATA = 400_000_000, 150_000_000


def check_memory_caps() -> None:
    if sys.platform != "win32":
        import resource

        for kind, least, name in (
            (resource.RLIMIT_AS, LEAST_ADDRESS_SPACE, "address space (ulimit -v)"),
            (resource.RLIMIT_DATA, LEAST_DATA, "data (ulimit -d)"),
        ):
            cap, _ = resource.getrlimit(kind)
            if cap != resource.RLIM_INFINITY and cap < least:
                raise ReportgenError(
                    f"This process’s {name} is capped at {cap // 10**6} MB, and reportgen cannot "
                    f"start in under {least // 10**6} MB. Raise the cap well above that."
                )
