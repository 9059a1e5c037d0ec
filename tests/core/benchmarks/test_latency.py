"""The order of the ring that the latency test follows."""

import numpy as np
import pytest

from peakscope.core.benchmarks.memory.latency import scattered


@pytest.mark.parametrize("lines", [32, 96, 4096, 3 * 2**16, 2**20])
def test_the_ring_visits_every_line_once_with_no_usual_stride(lines):
    order = scattered(lines)
    assert np.array_equal(np.sort(order), np.arange(lines))
    strides = np.diff(order.astype(np.int64))
    assert np.unique(strides, return_counts=True)[1].max() < 8 + lines / 1000
    assert np.abs(strides).mean() > lines / 5
