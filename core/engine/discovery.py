"""Finds and selects devices, without loading a driver into this process."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from ..backends.base import Discovery
from ..backends.registry import BACKENDS
from ..errors import PeakscopeError
from ..hardware import runtimes
from ..hardware.host.allotment import card_choice
from ..hardware.host.environment import without_home
from ..hardware.host.prerequisites import linker_problem
from ..hardware.host.scratch import scratch_problem
from ..session.equipment import BACKEND_TITLES, DeviceInfo, same_card, same_device
from .child import Child, ChildDied
from .messages import ListDevices

__all__ = ["Discovery", "discover", "is_pocl", "select_devices", "shares_builds"]

# A sleeping GPU can take several seconds to answer.
_PATIENCE_SECONDS = 15.0
# Runtimes that serve any maker's GPU, from the best to the worst. A maker's own beats them all.
_GENERAL_RUNTIMES = ("rusticl", "Clover", runtimes.POCL, "clvk", "OpenCLOn12")


def discover(patience: float = _PATIENCE_SECONDS) -> Discovery:
    """Every device that can be listed, GPUs first. A faulty driver is named in `problems`."""
    usual, *optional = (name for name, backend in BACKENDS.items() if backend.is_installed())
    try:
        with ThreadPoolExecutor() as pool:
            further = pool.map(lambda backend: _list_optional(backend, patience), optional)
            found = _list_all(usual, patience)
            for more in further:
                _add_backend(found, more)
    except OSError as error:
        problem = (
            f"The process that lists devices could not start ({without_home(str(error))}). "
            + (scratch_problem() or "Free some disk space or memory.")
        )
        return Discovery(problems=[problem])
    found.devices.sort(key=lambda device: device.kind != "gpu")
    if any(map(is_pocl, found.devices)) and (no_linker := linker_problem()):
        found.problems.append(no_linker)
    if no_room := scratch_problem():
        found.problems.append(no_room)
    return found


def is_pocl(device: DeviceInfo) -> bool:
    return device.kind == "cpu" and device.platform == runtimes.POCL


def shares_builds(device: DeviceInfo) -> bool:
    """Whether what one process compiles is known to be cached for the others."""
    return is_pocl(device) or device.takes_ptx


def _list(backend: str, driver_file: str, patience: float) -> Discovery:
    with Child(ListDevices(backend, driver_file)) as child:
        for message in child.messages(patience):
            if isinstance(message, Discovery):
                return message
    raise ChildDied("ended without an answer")


def _list_alone(backend: str, file: Path, patience: float) -> Discovery:
    name = without_home(str(file))
    try:
        alone = _list(backend, name, patience)
    except ChildDied as death:
        problem = (
            f"The OpenCL driver {name} was left out: listing its devices {death}. "
            "Update or remove that driver."
        )
        return Discovery(problems=[problem])
    alone.devices = [replace(device, driver_file=name) for device in alone.devices]
    return alone


def _list_all(backend: str, patience: float) -> Discovery:
    """Drivers that the loader skips, or all if they die together, are then tried one by one."""
    found, cause = Discovery(), None
    try:
        together = _list(backend, "", patience)
        files = list(map(Path, together.skipped))
    except ChildDied as death:
        together, files, cause = Discovery(), BACKENDS[backend].driver_files(), str(death)
    _add(found, together)
    with ThreadPoolExecutor() as pool:
        for alone in pool.map(lambda file: _list_alone(backend, file, patience), files):
            _add(found, alone)
    if cause and not found.problems:
        remedy = "Each driver is loaded alone instead." if found.devices else "Reinstall them."
        found.problems.append(f"With all OpenCL drivers loaded, listing devices {cause}. {remedy}")
    return found


def _list_optional(backend: str, patience: float) -> Discovery:
    try:
        return _list(backend, "", patience)
    except ChildDied as death:
        return Discovery(obstacles=[f"Under {BACKEND_TITLES[backend]}, listing devices {death}."])


def _add_backend(found: Discovery, more: Discovery) -> None:
    """A card is listed once."""
    twins = [d for d in more.devices if any(same_card(d, known) for known in found.devices)]
    found.devices += [device for device in more.devices if device not in twins]
    found.twins += twins
    found.obstacles += more.obstacles


def _add(found: Discovery, more: Discovery) -> None:
    found.devices += [d for d in more.devices if not any(same_device(d, k) for k in found.devices)]
    found.platforms += [name for name in more.platforms if name not in found.platforms]
    found.problems += more.problems


def select_devices(devices: Sequence[DeviceInfo], selectors: Sequence[str]) -> list[DeviceInfo]:
    """With no selector: every GPU once, or one CPU runtime where there is none."""
    if not devices:
        raise PeakscopeError(
            "No OpenCL device was found. Run 'peakscope doctor' to see what to install."
        )
    if not selectors:
        gpus = _matching(devices, "gpu")
        best = [gpu for gpu in gpus if not any(_replaces(other, gpu) for other in gpus)]
        return best or [max(devices, key=_preference)]
    chosen: list[DeviceInfo] = []
    for selector in selectors:
        matches = _matching(devices, selector.strip().casefold())
        if not matches:
            listed = "; ".join(f"{i}: {d.name} ({d.driver})" for i, d in enumerate(devices))
            raise PeakscopeError(
                f"No device matches '{selector}'. Give an index, cpu, gpu, all, or part of a "
                f"name, platform or driver version. The devices are {listed}."
            )
        chosen += [device for device in matches if device not in chosen]
    return chosen


def _matching(devices: Sequence[DeviceInfo], selector: str) -> list[DeviceInfo]:
    if selector == "all":
        return [device for device in devices if not _is_withheld(device, devices)]
    if selector in ("cpu", "gpu"):
        # Every Windows computer has this one, and whoever asks for the CPU does not mean it.
        real = [device for device in devices if device.driver_name != runtimes.WINDOWS_EMULATOR]
        return [
            device
            for device in real
            if device.kind == selector and not _is_withheld(device, devices)
        ]
    # Longer numbers are names and versions, such as 4090 or 580.
    if re.fullmatch(r"[0-9]{1,2}", selector):
        return list(devices[int(selector) : int(selector) + 1])

    def text(device: DeviceInfo) -> str:
        alias = f"PoCL {device.driver}" if "PoCL" in device.runtime else ""
        names = (device.name, device.reported_name, device.platform, device.driver, alias)
        return "\n".join(names).casefold()

    return [device for device in devices if selector and selector in text(device)]


def _is_withheld(device: DeviceInfo, devices: Sequence[DeviceInfo]) -> bool:
    """Makers' runtimes hide the cards that a job was not given. Others list them all the same."""
    if device.platform not in _GENERAL_RUNTIMES or (choice := card_choice(device)) is None:
        return False
    given = [d for d in devices if d.platform not in _GENERAL_RUNTIMES and card_choice(d) == choice]
    if not given:
        return choice in ("", "-1", "NoDevFiles")
    return not any(_replaces(each, device) for each in given)


def _replaces(one: DeviceInfo, other: DeviceInfo) -> bool:
    """Whether `one` is a better runtime for the same GPU."""

    def rank(device: DeviceInfo) -> int:
        is_general = device.platform in _GENERAL_RUNTIMES
        return _GENERAL_RUNTIMES.index(device.platform) if is_general else -1

    if rank(one) >= rank(other):
        return False
    if one.pci_address and other.pci_address:
        return one.pci_address == other.pci_address
    if other.platform == "OpenCLOn12":  # on Windows one driver serves all GPUs of its maker
        return one.name.split()[:1] == other.name.split()[:1]
    return one.name == other.name


def _preference(device: DeviceInfo) -> tuple[bool, bool, bool, bool, list[int]]:
    """A maker's own runtime, or else the newest PoCL that knows the processor.

    Emulators of a GPU come last. Mesa's llvmpipe has a fiftieth of the processor's speed.
    """
    return (
        device.kind == "cpu",
        not runtimes.is_emulator(device.driver_name),
        not runtimes.fallback_target(device.opencl_version),
        not is_pocl(device),
        [int(number) for number in re.findall(r"\d+", device.driver)[:2]],
    )


def one_runtime_each(devices: Sequence[DeviceInfo]) -> list[DeviceInfo]:
    """For a check, which is of the hardware."""
    processor = max((d for d in devices if d.kind == "cpu"), key=_preference, default=None)
    others = [device for device in devices if device.kind != "cpu"]
    return [
        device
        for device in devices
        if device is processor
        or (device in others and not any(_replaces(other, device) for other in others))
    ]
