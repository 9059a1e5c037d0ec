"""Tensor cores without a card: the real kernel, with mma.sync played by OpenCL C on the CPU."""

import numpy as np
import pytest

from peakscope.core.analysis.headlines import headlines
from peakscope.core.analysis.limits import limit_for
from peakscope.core.benchmarks.base import Config, NoFigure, WrongResult
from peakscope.core.benchmarks.compute.matrix import Matrix, MatrixJob, format_on
from peakscope.core.benchmarks.workbench import Workbench
from peakscope.core.session.equipment import DeviceInfo, Environment, NvidiaFacts
from support.measuring import open_cpu, sabotage
from support.sessions import point, result, run_of

HALF_SUMS, SPARSE = "fp16 with fp16 sums", "sparse fp16 counting zeros"

# The fragments' layouts are those of the PTX manual, written from the side of D's elements.
MMA_IN_C = r"""
#if defined(INPUT_f64)
#define PER_WORD 1
#define NUMBER(w, i) (w)
#elif defined(INPUT_tf32)
#define PER_WORD 1
#define NUMBER(w, i) as_float(w)
#elif defined(INPUT_bf16)
#define PER_WORD 2
#define NUMBER(w, i) as_float((w) >> 16 * (i) << 16)
#elif defined(INPUT_f16)
#define PER_WORD 2
#define NUMBER(w, i) half_of(w, i)
#elif defined(INPUT_s8)
#define PER_WORD 4
#define NUMBER(w, i) (char)((w) >> 8 * (i))
#else
#define PER_WORD 4
#define NUMBER(w, i) e4m3((w) >> 8 * (i))
#endif
float half_of(uint w, int i) { ushort bits = w >> 16 * i; return vload_half(0, (half *)&bits); }
uint half_bits(float x) { ushort bits; vstore_half_rtz(x, 0, (half *)&bits); return bits; }
float e4m3(uint c) { return as_float((c & 128) << 24 | (c & 127) << 20) * 0x1p120f; }
typedef struct { Word a[4], b[TILES][4]; uint kept; } Held;

Checksum element(__local Held *warp, int tile, int row, int column)
{
    Checksum sum = 0;
    for (int n = 0; n < A_PARTS * 4 * PER_WORD; n++) {
        int k = n, w = n / PER_WORD;
#ifdef SPARSE
        k = n / 2 * 4 + (warp[row % 8 * 4 + n / 8].kept >> (row / 8 * 16 + n % 8 * 2) & 3);
#endif
        sum += NUMBER(warp[row % 8 * 4 + w % 4].a[w / 4 * HALVES + row / 8], n % PER_WORD)
            * NUMBER(warp[column * 4 + k / PER_WORD % 4].b[tile][k / PER_WORD / 4], k % PER_WORD);
    }
    return sum;
}

void accumulate(Word *d, Checksum *product)
{
    for (int i = 0; i < 2 * HALVES; i++)
#if defined(TOTAL_f16)
        d[i / 2] = (d[i / 2] & 0xffff0000 >> i % 2 * 16)
            | half_bits(half_of(d[i / 2], i % 2) + product[i]) << i % 2 * 16;
#elif defined(INPUT_e4m3)
        d[i] = as_uint(as_float(d[i]) + product[i]) >> 10 << 10;
#elif defined(TOTAL_f32)
        d[i] = as_uint(as_float(d[i]) + product[i]);
#else
        d[i] += product[i];
#endif
}
__kernel"""
EXCHANGE = """
    __local Held held[128];
    Checksum products[TILES][4];
    held[item].kept = kept;
    for (int i = 0; i < 4 * TILES; i++)
        held[item].a[i % 4] = a[i % 4], held[item].b[i / 4][i % 4] = b[i / 4][i % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 4 * TILES; i++)
        if (i % 4 < 2 * HALVES)
            products[i / 4][i % 4] =
                element(held + item / 32 * 32, i / 4, row + i % 4 / 2 * 8, 2 * word + i % 2);
    for (uint step = 0; step < steps; step += STEPS_PER_TRIP) {
"""
LOOP = """
    for (uint step = 0; step < steps; step += STEPS_PER_TRIP) {
#pragma unroll
"""
ASM = '__asm__ volatile(MMA : TILE(i % TILES) : FRAGMENT(a), FRAGMENT(b[i % TILES]), "r"(kept));'
WIDEN = '__asm__("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));'


def card(capability, name="NVIDIA GeForce RTX", driver="580.178.04"):
    facts = NvidiaFacts(compute_capability=capability, max_clock_mhz=1980)
    return DeviceInfo(name=name, driver=driver, compute_units=132, nvidia=facts, takes_ptx=True)


@pytest.fixture
def job_of(monkeypatch):
    for old, new in (
        ("__kernel", MMA_IN_C),
        ("#pragma unroll 1" + LOOP, EXCHANGE),
        (ASM, "accumulate(d[i % TILES], products[i % TILES]);"),
        (WIDEN, "value = vload_half(0, (half *)&bits);"),
        ("#pragma unroll\n", "#pragma unroll 1\n"),  # or the builds take a while
    ):
        sabotage(monkeypatch, "matrix.cl", old, new)
    return lambda capability, name: MatrixJob(
        format_on(card(capability), name, "mma.sync"), "mma.sync", 2, Workbench(open_cpu())
    )


@pytest.mark.parametrize(
    ("capability", "name", "shape"),
    [
        *(((8, 9), name, "m16n8k16") for name in ("fp16", "bf16", HALF_SUMS)),
        *(((8, 9), name, "m16n8k32") for name in ("int8", "fp8", SPARSE)),
        ((8, 9), "tf32", "m16n8k8"),
        *(((7, 5), name, "m16n8k8") for name in ("fp16", HALF_SUMS)),
        ((7, 5), "int8", "m8n8k16"),
        ((8, 0), "fp64", "m8n8k4"),
        ((9, 0), "fp64", "m16n8k8"),
    ],
)
def test_the_host_agrees_and_misses_a_single_trip(job_of, monkeypatch, capability, name, shape):
    job = job_of(capability, name)
    job.verify(1)
    assert job.details["instruction"] == shape

    launch = job.kernels[0].launch
    monkeypatch.setattr(job.kernels[0], "launch", lambda *a: launch(*a[:-1], a[-1] - np.uint32(16)))
    with pytest.raises(WrongResult):
        job.verify(1)


def measured_on(device, thorough=True):
    found = set()
    for spec in Matrix().points(device, Config(thorough=thorough)):
        try:
            format_on(device, *spec.series.split(", "))
        except NoFigure:
            continue
        found.add(spec.series.removesuffix(", mma.sync"))
    return found


def test_what_slows_hopper_runs_only_under_thorough_and_last():
    hopper, ada = card((9, 0)), card((8, 9))
    assert measured_on(ada, thorough=False) == measured_on(ada)
    left_out = measured_on(hopper) - measured_on(hopper, thorough=False)
    assert left_out == {SPARSE, f"{SPARSE}, wgmma", "fp8, wgmma"}
    last = {p.series for p in Matrix().points(hopper, Config(thorough=True)) if p.goes_last}
    assert {series.removesuffix(", mma.sync") for series in last} >= left_out


def test_a_card_gets_figures_only_for_units_that_it_has():
    turing = {"fp16", HALF_SUMS, "int8"}
    ampere = turing | {"bf16", "tf32", SPARSE}
    wgmma = {f"{name}, wgmma" for name in ampere - {HALF_SUMS} | {"fp8"}}
    assert measured_on(card((7, 5))) == turing
    assert measured_on(card((8, 6))) == measured_on(card((8, 9), driver="535.54")) == ampere
    assert measured_on(card((8, 9))) == measured_on(card((12, 0))) == ampere | {"fp8"}
    assert measured_on(card((8, 0))) == measured_on(card((10, 0))) == ampere | {"fp64"}
    assert measured_on(card((9, 0))) == ampere | {"fp64"} | wgmma


def test_turing_cards_without_tensor_cores_say_so():
    for name in ("GeForce GTX 1660 Ti", "NVIDIA GeForce MX450", "Quadro T1000", "NVIDIA T400 4GB"):
        assert "no tensor cores" in Matrix().unsupported(card((7, 5), name))
    for name in ("NVIDIA GeForce RTX 2060", "Tesla T4", "Quadro RTX 4000"):
        assert Matrix().unsupported(card((7, 5), name)) is None


def test_the_headline_is_dense_16_bit_with_fp32_sums():
    figures = {"fp16": 40, "bf16": 41, HALF_SUMS: 80, "fp8": 160, SPARSE: 82}
    points = [point(None, v, series=f"{name}, mma.sync") for name, v in figures.items()]
    [figure] = headlines(run_of(result("compute.matrix", "", points)), Environment())
    assert figure.series == "bf16, mma.sync"


@pytest.mark.parametrize(
    ("name", "tflops"), [("fp64", 66.9), (HALF_SUMS, 1071), ("fp8", 2141), (SPARSE, 2141)]
)
def test_an_h100_has_a_limit_for_each_format_and_a_geforce_none(name, tflops):
    def limit(device):
        return limit_for(Matrix.info, f"{name}, mma.sync", "GFLOPS", device, Environment())

    assert limit(card((9, 0), "NVIDIA H100")).value == pytest.approx(tflops * 1000, rel=0.001)
    assert limit(card((8, 9))) is None
