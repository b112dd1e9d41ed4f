"""What the operating system knows: a process's CPU time and memory, cores, the hardware."""

import ctypes
import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

_libc = ctypes.CDLL(None, use_errno=True)

if sys.platform == "linux":
    _CORES = sorted(os.sched_getaffinity(0))
    PINNED = len(_CORES) > 1

    def pin_as_server() -> None:
        os.sched_setaffinity(0, {_CORES[0]})

    def pin_as_client() -> None:
        os.sched_setaffinity(0, {_CORES[-1]})

    def unpin() -> None:
        os.sched_setaffinity(0, _CORES)

    def cpu_seconds(pid: int) -> float:
        """User and kernel time of all threads, from the process's nanosecond CPU clock."""
        clock = ctypes.c_int()
        if errno := _libc.clock_getcpuclockid(pid, ctypes.byref(clock)):
            raise OSError(errno, os.strerror(errno))
        return time.clock_gettime(clock.value)

    def resident_bytes(pid: int) -> int:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    def _processor() -> str:
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        return model[1] if model else platform.machine()

else:
    PINNED = False

    def pin_as_server() -> None:
        """macOS cannot tie a process to a core."""

    pin_as_client = unpin = pin_as_server

    def _usage(pid: int) -> list[int]:
        """`struct rusage_info_v0` after its UUID: user ticks, kernel ticks, and so on."""
        usage = (ctypes.c_uint64 * 12)()
        if _libc.proc_pid_rusage(pid, 0, usage):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return list(usage)[2:]

    def cpu_seconds(pid: int) -> float:
        timebase = (ctypes.c_uint32 * 2)()
        _libc.mach_timebase_info(timebase)
        return sum(_usage(pid)[:2]) * int(timebase[0]) / int(timebase[1]) / 1e9

    def resident_bytes(pid: int) -> int:
        return _usage(pid)[6]

    def _processor() -> str:
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True)


def main_thread_cpu_seconds(pid: int) -> float:
    """Only on Linux."""
    return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9


def hardware() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{_processor().strip()}, {os.cpu_count()} cores, {memory:.0f} GiB, "
        f"{platform.system()} {platform.release()} on {platform.machine()}"
    )
