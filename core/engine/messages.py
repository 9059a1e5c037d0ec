"""What the supervisor and its child processes say to each other, as lines of JSON."""

from msgspec import Struct

from ..backends.base import Discovery
from ..session.equipment import DeviceInfo
from ..session.model import PointKey, Settings, Trial, Variant
from ..session.own_kernel import OwnKernel
from .events import (
    Checked,
    Phase,
    PointMeasured,
    ResultFinished,
    SensorsRead,
    SourceUsed,
    Warned,
    WentWrong,
)

# On Windows, it names the job that a child joins so as to end with its parent.
JOB_VARIABLE = "PEAKSCOPE_JOB"


class ListDevices(Struct, tag=True):
    backend: str
    # Empty for all drivers.
    driver_file: str


class TryOptions(Struct, tag=True):
    device: DeviceInfo
    build_options: list[str]


class Refused(Struct, tag=True):
    build_options: str
    reason: str


class ReadKernels(Struct, tag=True):
    path: str


class Declared(Struct, tag=True):
    kernels: list[OwnKernel]


class RunTests(Struct, tag=True):
    device: DeviceInfo
    settings: Settings
    tests: list[str]
    # The index in `Session.runs` of the first arm; the other arms follow it.
    first_run: int
    # Points that have failed for good, as (run, test, point).
    avoid: set[tuple[int, str, PointKey]] = set()
    # Tuning candidates of the first test that did, as (run, the candidate and its fate).
    banned: list[tuple[int, Trial]] = []


class Candidate(Struct, frozen=True):
    test: str
    # Its index among the run's settings.
    arm: int
    point: PointKey
    variant: Variant


class BuildAhead(Struct, tag=True):
    """From a measuring process to one of its own, which answers each candidate with `Built`."""

    device: DeviceInfo
    settings: Settings
    candidates: list[Candidate]


class Built(Struct, tag=True):
    pass


class Working(Struct, tag=True):
    """Sent before each step, so that a crash or a hang can be laid on the right point."""

    run: int
    test: str
    point: PointKey | None
    phase: Phase
    detail: str
    # Of this test.
    fraction: float
    # Set while a candidate is first tried for a point that already has a correct one.
    challenger: Variant | None = None
    # The work is for all the tests to come, and `fraction` is of that.
    is_ahead: bool = False


Request = ListDevices | TryOptions | ReadKernels | RunTests | BuildAhead
Message = (
    Discovery
    | Working
    | PointMeasured
    | SensorsRead
    | Checked
    | SourceUsed
    | ResultFinished
    | Warned
    | WentWrong
    | Refused
    | Declared
    | Built
)
