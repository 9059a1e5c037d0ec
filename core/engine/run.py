"""A run: a plan carried out device by device, as a stream of events and a growing file."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from ..benchmarks.info import BenchmarkInfo
from ..errors import PeakscopeError
from ..hardware.host.environment import describe_environment
from ..hardware.host.machine_id import machine_id
from ..library.writer import SessionWriter
from ..session.equipment import Machine
from ..session.model import TOOL_NAME, DeviceRun, Result, Session, State, Tool
from ..session.privacy import Discretion
from ..version import VERSION
from .events import (
    Ended,
    Event,
    Phase,
    PointMeasured,
    Progress,
    ResultFinished,
    ResultReplaced,
    SaveFailed,
    Warned,
    WentWrong,
    apply,
)
from .messages import RunTests, Working
from .pace import Pace
from .plan import Plan, Turn
from .resuming import Resumption
from .supervisor import Supervisor, check_build_options, messages_of_all

# Longer than any build or launch of a healthy driver.
_PATIENCE_SECONDS = 60.0
_SAVE_EVERY_SECONDS = 2.0
_PROGRESS_EVERY_SECONDS = 0.1


class Run:
    def __init__(
        self,
        plan: Plan,
        path: Path | None = None,
        *,
        name: str = "",
        machine: str = "",
        folder: Path | None = None,
        resume: Session | None = None,
        patience: float = _PATIENCE_SECONDS,
    ) -> None:
        """With no `path`, the session goes to `folder` or the library, under a name of its own.

        `machine` is the user's label for this computer. `resume` keeps its finished tests.
        """
        self._plan = plan
        self._patience = patience
        self._stopped = False
        self._saved = True
        self._discretion = Discretion()
        self.session = self._discretion.session(_new_session(plan, name, machine, self._discretion))
        self._resumption = resume and Resumption(self._discretion.session(resume), self.session)
        if self._resumption:
            self.session = self._resumption.session
        check_build_options(plan, patience)
        self._discretion.keep()
        self.writer = SessionWriter(self.session, path, folder)
        self.path = self.writer.path

    def stop(self) -> None:
        """Safe from any thread or a signal handler."""
        self._stopped = True

    def events(self) -> Iterator[Event]:
        """Measures, saving as it goes. The last event is `Ended`."""
        with closing(self.writer):
            ended = yield from self._measure_and_save()
        yield ended

    def _measure_and_save(self) -> Generator[Event, None, Ended]:
        started = last_save = time.monotonic()
        yield from self._save()
        for event in self._measure(started):
            # Listeners hear each sentence once, however many results share its incident.
            if isinstance(event, WentWrong) and event.incident.text not in self.session.warnings:
                yield Warned(event.incident.text)
            apply(self.session, event)
            is_urgent = isinstance(event, ResultFinished | WentWrong)
            if is_urgent or time.monotonic() - last_save > _SAVE_EVERY_SECONDS:
                yield from self._save()
                last_save = time.monotonic()
            yield event
        for event in self._fallbacks():
            apply(self.session, event)
            yield event
        done = all(result.finished for result in self.session.results)
        state = State.COMPLETE if done else State.STOPPED if self._stopped else State.INCOMPLETE
        seconds = round((self.session.seconds or 0) + time.monotonic() - started, 2)
        apply(self.session, Ended(state, seconds, saved=True))
        yield from self._save()
        return Ended(state, seconds, self._saved)

    def _measure(self, started: float) -> Iterator[Event]:
        plan = self._plan
        firsts = self.session.runs[:: len(plan.arms)]
        stages = plan.stages([[r.test for r in run.results if not r.finished] for run in firsts])
        pace = Pace(
            {
                (number, test): plan.seconds_for(lead.device, test)
                if test
                else plan.seconds_to_start(lead)
                for number, (lead, *_) in enumerate(stages)
                for test in ("", *lead.tests)
            }
        )
        for number, turns in enumerate(stages):
            shown = time.monotonic()
            estimate = pace.update((number, ""), 0, shown - started)
            first_test = turns[0].tests[0]
            last = Progress(turns[0].first_run, first_test, Phase.STARTING, "", *estimate)
            yield last
            supervisors = [Supervisor(plan, self._request(turn)) for turn in turns]
            for message in messages_of_all(supervisors, self._patience, lambda: self._stopped):
                if isinstance(message, Working):
                    now = time.monotonic()
                    changed = (message.test, message.phase) != (last.test, last.phase)
                    if changed or now - shown > _PROGRESS_EVERY_SECONDS:
                        # Building ahead follows the first point's first look.
                        is_first_point = message.test == first_test and not message.fraction
                        step = (number, "" if message.is_ahead or is_first_point else message.test)
                        estimate = pace.update(step, message.fraction, now - started)
                        last = Progress(
                            message.run, message.test, message.phase, message.detail, *estimate
                        )
                        shown = now
                        yield last
                elif isinstance(message, PointMeasured):
                    yield replace(message, point=self._discretion.point(message.point))
                elif isinstance(message, WentWrong):
                    yield replace(message, incident=self._discretion.incident(message.incident))
                elif isinstance(message, Event):
                    yield message

    def _request(self, turn: Turn) -> RunTests:
        failed = {
            (run, result.test, point.key)
            for run in range(turn.first_run, turn.first_run + len(self._plan.arms))
            for result in self.session.runs[run].results
            for point in result.failed_points()
        }
        return RunTests(turn.device, self._plan.settings, list(turn.tests), turn.first_run, failed)

    def _fallbacks(self) -> list[ResultReplaced]:
        return list(self._resumption.fallbacks()) if self._resumption else []

    def _save(self) -> Iterator[SaveFailed]:
        """A failure is told once, and the next save tries again."""
        saved_before, self._saved = self._saved, True
        kept = self.session.snapshot()
        for fallback in self._fallbacks():
            apply(kept, fallback)
        try:
            self.writer.save(kept)
            self.session.name, self.session.notes = kept.name, kept.notes
        except PeakscopeError as error:
            self._saved = False
            if saved_before:
                yield SaveFailed(str(error))


def _new_session(plan: Plan, name: str, machine: str, discretion: Discretion) -> Session:
    kernels = plan.settings.kernels
    return Session(
        name=name,
        tool=Tool(name=TOOL_NAME, version=VERSION),
        state=State.INCOMPLETE,
        started=datetime.now().astimezone(),
        settings=replace(plan.settings, kernels=tuple(map(discretion.kernel, kernels))),
        sources={each.source_key: each.text for each in kernels if each.text},
        machine=Machine(id=machine_id(), label=machine),
        environment=describe_environment(),
        runs=[
            DeviceRun(
                device=device,
                arm=arm,
                results=[_empty(plan.benchmark(test).info) for test in plan.settings.tests],
            )
            for device in plan.devices
            for arm in plan.arms
        ],
    )


def _empty(info: BenchmarkInfo) -> Result:
    return Result(
        test=info.id,
        revision=info.revision,
        edition=info.edition,
        x_unit=info.x_unit,
        finished=False,
        description=info.description(),
    )
