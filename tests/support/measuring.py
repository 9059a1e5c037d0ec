"""Real measuring on this computer's CPU runtime: in this process, or through a whole run."""

import sys
from functools import cache

import psutil

from peakscope import kernels
from peakscope.core.backends.registry import backend_of
from peakscope.core.benchmarks.presets import config_of
from peakscope.core.engine.discovery import discover, select_devices
from peakscope.core.engine.events import PointMeasured
from peakscope.core.engine.messages import RunTests
from peakscope.core.engine.plan import make_plan
from peakscope.core.engine.worker.measuring import measure
from peakscope.core.session.model import Settings
from support.systems import WINDOWS

SMALL = {"rounds": "2", "sample_ms": "1", "warmup_ms": "0", "memory_mib": "16", "tuning": "off"}


@cache
def cpu():
    return select_devices([d for d in discover().devices if d.kind == "cpu"], [])[0]


def small_plan(*tests, options=None, **settings):
    return make_plan([cpu()], Settings(tests=tests, options=SMALL | (options or {}), **settings))


def open_cpu(info=None):
    return backend_of(cpu()).open(info or cpu())


def messages_of(test, only=None, device=None, **settings):
    """Measures in this process. `only` lists the (series, x) to measure."""
    device = device or open_cpu()
    plan = small_plan(test, **settings)
    specs = plan.benchmark(test).points(device.info, config_of(plan.settings))
    assert set(only or ()) <= {spec.key for spec in specs}
    avoid = {(0, test, spec.key) for spec in specs if only and spec.key not in only}
    messages = []
    measure(device, RunTests(device.info, plan.settings, [test], 0, avoid), messages.append)
    return messages


def points_of(test, only=None, **settings):
    latest = {
        message.point.key: message.point
        for message in messages_of(test, only, **settings)
        if isinstance(message, PointMeasured)
    }
    return list(latest.values())


def sabotage(monkeypatch, file, old, new):
    """Makes the kernels that are built from here on say `new` for `old`."""
    real = kernels.source
    text = real(file)
    assert old in text
    monkeypatch.setattr(
        kernels, "source", lambda n: text.replace(old, new) if n == file else real(n)
    )


def workers(parent=None):
    found = []
    for child in (_behind_launcher(parent) if parent else psutil.Process()).children():
        try:
            if "peakscope.core.engine.worker" in child.cmdline():
                found.append(_behind_launcher(child))
        except (psutil.Error, OSError):  # Wine gives the second for a process that is ending
            continue
    return found


def _behind_launcher(process):
    """In a virtual environment on Windows, python.exe only starts the real one."""
    children = process.children() if WINDOWS and sys.prefix != sys.base_prefix else ()
    return next((child for child in children if child.name().startswith("python")), process)
