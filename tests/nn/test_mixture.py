import numpy as np
import pytest
import torch
from support import PAPER
from torch import distributions

from sketchrnn.draw.architecture import Architecture
from sketchrnn.draw.head import draw_move, framing, head_size, log_density, turning
from sketchrnn.draw.senses import BEARINGS, CHANNELS, sense
from sketchrnn.nn.mixture import Mixture, choose

NOTHING = torch.empty(0)


def as_torch(raw, temperature=1.0):
    logits, mean_x, mean_y, log_x, log_y, rho = (part.T for part in Mixture.from_raw(raw))
    x, y = log_x.exp(), log_y.exp()
    covariance = torch.stack([x * x, rho * x * y, rho * x * y, y * y], -1).unflatten(-1, (2, 2)) * temperature
    normals = distributions.MultivariateNormal(torch.stack([mean_x, mean_y], -1), covariance)
    return distributions.MixtureSameFamily(distributions.Categorical(logits=logits / temperature), normals)


def draws(raw, shape, temperature, path=None, anchors=None, view=None):
    path, anchors = np.zeros((1, 3)) if path is None else path, np.empty((CHANNELS, 0)) if anchors is None else anchors
    fixed = raw.astype(np.float32), shape.mixtures, turning(shape), framing(shape), 10.0, path
    fixed += np.zeros(BEARINGS, np.float32) if view is None else view, anchors.astype(np.float32), temperature
    return np.array([draw_move(*fixed, u) for u in np.random.default_rng(0).random((160_000, 3))])


def test_the_likelihood_is_that_of_torch_distributions():
    torch.manual_seed(0)
    raw, points = torch.randn(50, 6 * 7).double(), torch.randn(50, 2).double() * 3
    ours = log_density(Architecture(mixtures=7, **PAPER), raw, points, NOTHING, NOTHING, 1)
    torch.testing.assert_close(ours, as_torch(raw).log_prob(points))


@pytest.mark.parametrize("point", [(0, 0), (1, 1), (30, -30)])
def test_extreme_outputs_give_a_finite_loss_and_gradient(point):
    raw = torch.tensor([[0.0, 0, 0, -50, -50, 20], [0, 0, 0, 50, 50, -20]], requires_grad=True)
    loss = log_density(
        Architecture(mixtures=1, **PAPER), raw, torch.tensor([point] * 2).float(), NOTHING, NOTHING, 1
    ).sum()
    loss.backward()
    assert loss.isfinite()
    assert raw.grad.isfinite().all()


@pytest.mark.parametrize("temperature", [1.0, 0.3])
def test_temperature_divides_logits_and_multiplies_variances(temperature):
    raw = np.array([0, 0.5, -1, 2, 1, 0, -0.5, 0.3, 0.2, -1, 1, -0.7])
    ours = draws(raw, Architecture(mixtures=2, **PAPER), temperature)
    torch.manual_seed(0)
    theirs = as_torch(torch.tensor(raw)[None], temperature).sample((160_000,))[:, 0].numpy()
    assert np.allclose(ours.mean(0), theirs.mean(0), atol=0.04)
    assert np.allclose(np.cov(ours.T), np.cov(theirs.T), atol=0.08)


def test_with_anchors_turning_and_a_frame_the_density_sums_to_one_and_is_what_is_sampled():
    shape, rng = Architecture(mixtures=4, anchors=5, canvas=0, framed=True), np.random.default_rng(1)
    path = np.column_stack([rng.normal(0, 1, (5, 2)), np.zeros(5)])
    view, anchors = np.empty(BEARINGS, np.float32), np.empty((CHANNELS, 5), np.float32)
    sense(path, 10.0, view, anchors)
    raw = rng.normal(0, 0.4, head_size(shape) - 3)
    grid = torch.cartesian_prod(*[torch.arange(-9, 9, 0.04) + 0.02] * 2)
    given = [torch.tensor(x).float().expand(len(grid), *x.shape) for x in (raw, view, anchors)]
    mass = log_density(shape, given[0], grid, *given[1:], 10.0).exp().numpy() * 0.04**2
    assert mass.sum() == pytest.approx(1, abs=0.005)
    cells = {"bins": 18, "range": [(-9, 9)] * 2}
    drawn = np.histogram2d(*draws(raw, shape, 1.0, path, anchors, view).T, **cells)[0] / 160_000
    assert np.allclose(drawn, np.histogram2d(*grid.numpy().T, weights=mass, **cells)[0], atol=0.004)


def test_zero_temperature_takes_the_likeliest():
    assert {choose(np.array([0.1, 0.3, 0.2]), 0.0, u) for u in (0.0, 0.5, 0.999999)} == {1}
