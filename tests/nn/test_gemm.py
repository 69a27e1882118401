import os
import subprocess
import sys
from unittest.mock import patch

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from oracle import compare_with_oracle

from sketchrnn.nn import gemm, products, tile
from sketchrnn.nn.cell_numba import NumbaCell
from sketchrnn.nn.factors import Factors
from sketchrnn.nn.products import Panels, matmul_by, outer_sum, project
from sketchrnn.nn.shards import cores_lent_to_shards


def assert_near(found, x, matrix, rounding):
    """Each sum is judged by the lengths of its two vectors, however unlike those of the others they are."""
    x, matrix = x.double(), matrix.double()
    limit = (1e-4 if rounding else 1e-6) * x.norm(dim=1)[:, None] * matrix.norm(dim=0)
    assert found.shape == limit.shape
    assert ((found - x @ matrix).abs() <= limit).all()


def uneven(rows, columns):
    return torch.randn(rows, columns) * 10 ** torch.empty(rows, 1).uniform_(-8, 4)


@pytest.mark.parametrize("rounding", [None, torch.int16])
@given(
    rows=st.integers(0, 20),
    depth=st.sampled_from([1, 7, 64, 641, 1500]),
    columns=st.integers(1, 150),
    is_turned=st.booleans(),
)
def test_a_product_of_any_shape_is_torchs(rounding, rows, depth, columns, is_turned):
    torch.manual_seed(0)
    x, weight = uneven(rows, 2 * depth)[:, ::2], uneven(columns, depth)
    assert_near(Panels(weight.T.contiguous().T if is_turned else weight, rounding)(x), x, weight.T, rounding)


@pytest.mark.parametrize("rounding", [None, torch.int16])
def test_it_adds_to_its_start_and_writes_only_its_own_rows(rounding):
    torch.manual_seed(0)
    x, weight, start = torch.randn(7, 700), torch.randn(tile.WIDTH, 700), torch.randn(9, tile.WIDTH)
    out, laid = torch.zeros(9, tile.WIDTH), Panels(weight, rounding)
    gemm.multiply(x.numpy(), laid.panels, Factors(*(part[:3] for part in laid.band)), start.numpy(), out.numpy()[1:])
    torch.testing.assert_close(out[1:8], start[:7] + x @ weight.T, atol=0.05 if rounding else 1e-3, rtol=0)
    assert not out[[0, 8]].any()


@pytest.mark.parametrize("rounding", [None, torch.int16])
def test_a_row_does_not_depend_on_its_batch_even_in_its_last_bit(rounding):
    torch.manual_seed(0)
    x, multiply = uneven(23, 301), Panels(torch.randn(70, 301), rounding)
    assert multiply(x).equal(torch.cat([multiply(row[None]) for row in x]))


@pytest.mark.parametrize(("units", "layer_norm", "dropout"), [(64, True, 0.3), (192, False, 0.0), (37, True, 0.0)])
def test_a_layer_on_one_core_matches_the_plain_cell(units, layer_norm, dropout):
    with cores_lent_to_shards():
        compare_with_oracle(NumbaCell, [1, 9, 4, 4, 7, 2, 9, 3], units, layer_norm, dropout)


@pytest.mark.parametrize("is_amd", [False, True])
def test_large_products_agree_whoever_made_the_cpu(is_amd, monkeypatch):
    monkeypatch.setattr(products, "IS_AMD", is_amd)
    a, b, weight, rows = torch.randn(1100, 20), torch.randn(1200, 9), torch.randn(5, 20), torch.randperm(1200)[:1100]
    torch.testing.assert_close(outer_sum(a, b, rows), a.T @ b[rows], atol=1e-3, rtol=0)
    torch.testing.assert_close(project(a, weight), a @ weight.T, atol=1e-4, rtol=0)


@pytest.mark.skipif(not tile.IS_FAST, reason="needs AVX2")
@given(
    rows=st.sampled_from([1, 2, 7, 512, 513, 1024, 1025, 2101]),
    wide=st.sampled_from([1, 5, 144, 301]),
    narrow=st.integers(1, 70),
    rounding=st.sampled_from([None, torch.int16]),
)
def test_large_products_on_one_core_are_torchs(rows, wide, narrow, rounding):
    torch.manual_seed(0)
    a, b, weight = uneven(wide, rows).T, uneven(narrow, rows + 3).T, uneven(narrow, wide)
    chosen = torch.randperm(rows + 3)[:rows]
    with cores_lent_to_shards(), patch.object(products, "IS_AMD", True):
        assert_near(outer_sum(a, b, chosen, rounding=rounding), a.T, b[chosen], rounding)
        assert_near(project(a, weight, rounding=rounding), a, weight.T, rounding)


@pytest.mark.skipif(not tile.IS_FAST, reason="needs AVX2")
def test_with_cores_to_spare_a_step_of_the_default_model_stays_on_one_and_a_large_step_does_not(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 4)
    weight = torch.zeros(2048, 566)
    assert isinstance(matmul_by(weight, rows=16, rounding=torch.int16), Panels)
    assert not isinstance(matmul_by(weight, rows=64, rounding=torch.int16), Panels)


def test_int16_is_several_times_as_exact_as_bf16():
    torch.manual_seed(0)
    x, weight = torch.randn(32, 2048), torch.randn(64, 2048)
    in_int16, in_bf16 = Panels(weight, torch.int16)(x), x.bfloat16().float() @ weight.bfloat16().float().T
    assert 0 < (in_int16 - x @ weight.T).norm() < (in_bf16 - x @ weight.T).norm() / 3


@pytest.mark.parametrize("depth", [1, 2, 1280, 9001])
def test_int16_does_not_overflow_where_the_sums_are_largest(depth):
    x = torch.stack([torch.ones(depth), -torch.ones(depth), torch.eye(1, depth)[0], -torch.eye(1, depth)[0]]) * 3
    torch.testing.assert_close(Panels(x, torch.int16)(x), x @ x.T, atol=0, rtol=4e-3)


def test_in_int16_a_row_that_is_not_finite_stays_so_and_spoils_no_other():
    x = torch.tensor([[1, torch.nan, 0], [1, 2, -torch.inf], [0, 0, 0], [1e-30, 0, 1e-42], [1, 2, 3]])
    found = Panels(torch.tensor([[1.0, 1, 1], [0, 0, 0]]), torch.int16)(x)
    assert found[:2].isnan().all()
    torch.testing.assert_close(found[2:], torch.tensor([[0.0, 0], [0, 0], [6, 0]]), atol=1e-20, rtol=1e-4)


OTHER_TILE = """
import numpy as np
from sketchrnn.nn import tile
tile.WIDTH = 80 - tile.WIDTH
from sketchrnn.nn import gemm
from sketchrnn.nn.factors import Factors
x, matrix = (np.random.default_rng(0).random(shape, np.float32) for shape in [(11, 30), (30, 3 * tile.WIDTH)])
out = np.empty((11, 3 * tile.WIDTH), np.float32)
rooms = [((3, 15, tile.WIDTH), 3 * tile.WIDTH), ((11, 15), 11)]
panels, band = (Factors(np.empty(shape, np.uint32), np.empty(count, np.float32)) for shape, count in rooms)
gemm.lay_out(matrix, np.arange(30), panels)
gemm.multiply(x, panels, band, out[:0], out)
print(abs(out - x @ matrix).max())
"""
ICE_LAKE = """
from numba import uint32, float32, int64, njit
from sketchrnn.nn.tile import multiply_tile
words, floats = uint32[:, ::1], float32[:, :]
kinds = words, words, floats, floats, float32[::1], int64
one = njit(kinds)(lambda x, w, a, b, s, n: multiply_tile(x, w, a, b, (s, s), (n, n, n, n)))
print(one.inspect_asm(one.signatures[0]).count("vpdpwssd"))
"""


def printed_by(code, **environment):
    return float(subprocess.check_output([sys.executable, "-c", code], env=os.environ | environment))


@pytest.mark.skipif(not tile.IS_FAST, reason="needs AVX2")
def test_the_tile_of_the_other_width_of_cpu_is_right(tmp_path):
    assert printed_by(OTHER_TILE, NUMBA_CACHE_DIR=str(tmp_path)) < 2e-3


@pytest.mark.skipif(not tile.IS_FAST, reason="needs x86")
def test_int16_compiles_to_one_instruction_where_there_is_one():
    features = "+avx2,+fma,+avx512f,+avx512bw,+avx512vnni"
    found = printed_by(ICE_LAKE, NUMBA_CPU_NAME="icelake-server", NUMBA_CPU_FEATURES=features)
    assert found >= 4 * sum(range(1, tile.HEIGHT + 1))
