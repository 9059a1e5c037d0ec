"""Where a search starts: what won in the reference sessions of the device's architecture."""

from functools import cache

from ...library.references import reference_folder
from ...session.equipment import DeviceInfo
from ...session.file import SUFFIX, decode_session
from ...session.model import PointKey, Variant


def shipped_winner(device: DeviceInfo, test: str, point: PointKey) -> Variant:
    """Empty where none is known. A processor's winner depends on its runtime, so none is."""
    if not device.nvidia:
        return {}
    return _winners(device.nvidia.compute_capability, device.name).get((test, point), {})


@cache
def _winners(capability: tuple[int, int], name: str) -> dict[tuple[str, PointKey], Variant]:
    runs = [
        run
        for path in sorted(reference_folder().glob(f"nvidia-*{SUFFIX}"))
        for run in decode_session(path.read_bytes(), path.name).runs
        if run.device.nvidia and run.device.nvidia.compute_capability == capability
    ]
    return {
        (result.test, point.key): point.variant
        for run in sorted(runs, key=lambda run: run.device.name == name)  # its own model's last
        for result in run.results
        for point in result.points
        if point.variant
    }
