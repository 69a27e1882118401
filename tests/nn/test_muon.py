import pytest
import torch

from sketchrnn.nn.muon import MuonAdamW
from sketchrnn.nn.shards import cores_lent_to_shards


def first_step(gradient):
    weight = torch.nn.Parameter(torch.zeros_like(gradient))
    weight.grad = gradient
    MuonAdamW([{"params": [weight], "muon": True}], lr=1.0).step()
    return -weight.detach()


@pytest.mark.parametrize("shape", [(96, 30), (16, 16), (12, 8, 3, 3), (40, 2, 1, 1)])
@pytest.mark.parametrize("rank", [1, 3, 40])
def test_a_step_puts_each_singular_value_through_the_quintic_four_times(shape, rank):
    torch.manual_seed(0)
    flat = torch.randn(shape[0], rank) * torch.logspace(0, -4, rank) @ torch.randn(rank, torch.Size(shape[1:]).numel())
    left, values, right = torch.linalg.svd(flat.double() / flat.norm(), full_matrices=False)
    for _ in range(4):
        values = 3.4445 * values - 4.775 * values**3 + 2.0315 * values**5
    torch.testing.assert_close(
        first_step(flat.view(shape)).flatten(1).double(), left * values @ right, atol=2e-4, rtol=0
    )


def test_a_cleared_gradient_moves_nothing_and_the_shards_get_their_cores_back():
    with cores_lent_to_shards():
        assert not first_step(torch.zeros(8, 3)).any()
        assert torch.get_num_threads() == 1
