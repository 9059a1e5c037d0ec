"""The FILE arguments. A command may wait for a pipe, which the window must not."""

from collections.abc import Sequence
from pathlib import Path

from ..core.errors import PeakscopeError
from ..core.formats.input_limits import MAX_SESSION_BYTES
from ..core.formats.load import load_all, sessions_in
from ..core.session.model import Session
from ..core.storage import is_pipe

_STDIN = Path("-")


def read_sessions(paths: Sequence[Path]) -> list[Session]:
    """Every session of every file, in order."""
    return [session for path in paths for session in _sessions_of(path)]


def _sessions_of(path: Path) -> list[Session]:
    if path != _STDIN and not is_pipe(path):
        return load_all(path)
    origin = "Standard input" if path == _STDIN else str(path)
    try:
        with open(0 if path == _STDIN else path, "rb", closefd=path != _STDIN) as pipe:
            content = pipe.read(MAX_SESSION_BYTES + 1)
    except OSError as error:
        raise PeakscopeError(f"{origin} cannot be read: {error.strerror}. Give a file.") from error
    return sessions_in(content, origin)
