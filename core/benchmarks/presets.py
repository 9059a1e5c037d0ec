"""The presets, and the options that every test takes."""

from dataclasses import dataclass, replace

from ..session.equipment import DeviceInfo
from ..session.model import Arm, Settings
from .base import Config
from .info import Option
from .registry import benchmark_infos
from .workbench import MEMORY_MIB

ROUNDS = Option(
    "rounds",
    "Rounds",
    "How many times each point is visited. More rounds give a surer figure. Left empty, a point "
    "whose rounds agree needs no more.",
    bounds=(1, 100),
)
SAMPLE_MS = Option(
    "sample_ms",
    "Sample length (ms)",
    "How long one timed launch lasts.",
    bounds=(1, 150),
)
WARMUP_MS = Option(
    "warmup_ms",
    "Warm-up (ms)",
    "How long the device works before each test is sampled, so that its clocks settle.",
    bounds=(0, 60_000),
)
TUNING = Option(
    "tuning",
    "Tuning",
    "“cached” reuses the kernels that won before, “fresh” searches again, and “off” takes the "
    "first guess.",
    default="cached",
    choices=("cached", "fresh", "off"),
)
GENERAL_OPTIONS = (ROUNDS, SAMPLE_MS, WARMUP_MS, MEMORY_MIB, TUNING)

# A sample that the host times includes a launch's round trip, and is made long enough to dwarf it.
_ROUND_TRIP_SHARE = 0.005
# Half of what a GPU's launch may take under a display's watchdog.
LONGEST_HOST_SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Effort:
    rounds: int
    samples_per_round: int
    sample_seconds: float
    warmup_seconds: float
    # How many times each candidate of a tuning tunable is timed.
    tuning_passes: int
    # The least length of a sample that the host times in place of a faulty device timer.
    host_sample_seconds: float = 0.0
    # Further warm-up, for as long as a CPU's cores are not all at work.
    spreading_seconds: float = 0.0
    # Whether sampling ends once the samples still to come could hardly move the figure.
    ends_when_settled: bool = False


@dataclass(frozen=True)
class Preset:
    name: str
    explanation: str
    tests: tuple[str, ...]
    effort: Effort


_USUAL = Effort(
    rounds=5,
    samples_per_round=2,
    sample_seconds=0.005,
    warmup_seconds=0.1,
    tuning_passes=2,
    ends_when_settled=True,
)


def _tests(*presets: str) -> tuple[str, ...]:
    return tuple(info.id for info in benchmark_infos() if info.preset in presets)


PRESETS = {
    preset.name: preset
    for preset in (
        Preset(
            "quick",
            "Memory bandwidth, single-precision speed and the roofline between them.",
            _tests("quick"),
            _USUAL,
        ),
        Preset(
            "standard",
            "Every kind of arithmetic, memory and transfer that the device has.",
            _tests("quick", "standard"),
            _USUAL,
        ),
        Preset(
            "thorough",
            "Everything, real workloads included, tuned and sampled for longer.",
            _tests("quick", "standard", "thorough"),
            Effort(7, 4, 0.012, 0.5, 5),
        ),
    )
}


def config_of(settings: Settings, arm: Arm | None = None) -> Config:
    options = {**settings.options, **(arm.options if arm else {})}
    rounds = int(options.get(ROUNDS.key, PRESETS[settings.preset].effort.rounds))
    return Config(options, settings.preset == "thorough", rounds)


def build_options_of(settings: Settings, arm: Arm | None = None) -> str:
    return f"{settings.build_options} {arm.build_options if arm else ''}".strip()


def effort_of(
    settings: Settings, device: DeviceInfo, arm: Arm | None = None, round_trip: float = 0.0
) -> Effort:
    """`round_trip` is in seconds, for a device whose own timer cannot be used."""
    usual, config = PRESETS[settings.preset].effort, config_of(settings, arm)
    if device.kind == "cpu":
        # Waking its threads costs more, other programs share its cores, and a scheduler takes a
        # while to spread a new load over them.
        usual = replace(
            usual,
            samples_per_round=usual.samples_per_round + 1,
            sample_seconds=max(0.012, 1.5 * usual.sample_seconds),
            spreading_seconds=0.7,
        )
    sample_ms, warmup_ms = config.number(SAMPLE_MS), config.number(WARMUP_MS)
    dwarfing = min(round_trip / _ROUND_TRIP_SHARE, LONGEST_HOST_SAMPLE_SECONDS)
    return replace(
        usual,
        host_sample_seconds=dwarfing if sample_ms is None else 0.0,
        rounds=config.rounds,
        sample_seconds=usual.sample_seconds if sample_ms is None else sample_ms / 1000,
        warmup_seconds=usual.warmup_seconds if warmup_ms is None else warmup_ms / 1000,
        spreading_seconds=usual.spreading_seconds if warmup_ms is None else 0.0,
        # An experiment's arms must share the drift to the end.
        ends_when_settled=usual.ends_when_settled and not arm and config.get(ROUNDS) is None,
    )
