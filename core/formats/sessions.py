"""Opens Peakscope's own files within the input limits."""

import re
from itertools import islice

from ..session.file import decode_sessions
from ..session.model import Session
from . import input_limits as limits

_PLAUSIBLE_YEARS = range(1971, 3000)
_DEVICE = re.compile(rb'"device"\s*+:\s*+\{')


def read_sessions(content: bytes, origin: str) -> list[Session]:
    # Every point has a status and every run a device, so too many are refused before any is built.
    limits.check(content.count(b'"status"'), limits.MAX_POINTS, "points", origin)
    devices = list(islice(_DEVICE.finditer(content), limits.MAX_DEVICES + 1))
    limits.check(len(devices), limits.MAX_DEVICES, "devices", origin)
    limits.check_json(content, origin)
    return [without_placeholder_date(session) for session in decode_sessions(content, origin)]


def without_placeholder_date(session: Session) -> Session:
    """An unset clock gives the year 1 or 1970, which not every system can turn into local time."""
    if session.started and session.started.year not in _PLAUSIBLE_YEARS:
        session.started = None
    return session
