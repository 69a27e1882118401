import numpy as np
import pytest

from sketchrnn.nn.measures import Measure
from sketchrnn.pilot.arms import Outcome
from sketchrnn.pilot.plan import Plan, Rule
from sketchrnn.pilot.statistics import difference
from sketchrnn.pilot.verdict import judge

TRIALS = 400


def world(rng, *, controls, seed_noise, effects, writers=12):
    """Writers differ, an arm suits some more than others, and a seed moves a whole run and each of its lines."""
    groups = np.arange(writers).repeat(rng.integers(10, 30, writers))
    letters = rng.integers(10, 40, len(groups)).astype(float)
    difficulty = rng.uniform(0.1, 0.3, writers)[groups] + rng.normal(0, 0.05, len(groups))

    def run(effect):
        rates = difficulty + effect + rng.normal(0, seed_noise) + rng.normal(0, 0.04, len(groups))
        return Measure(rates * letters, letters)

    arms = [run(effect + rng.normal(0, 0.01, writers)[groups] * bool(effect)) for effect in effects]
    return arms, [run(0) for _ in range(controls)], groups


@pytest.mark.parametrize(
    ("controls", "seed_noise", "most"), [(2, 0.03, 0.98), (3, 0.01, 0.985), (6, 0.01, 0.975), (6, 0, 0.985)]
)
@pytest.mark.slow
def test_intervals_cover_the_truth_about_95_times_in_100(controls, seed_noise, most):
    rng = np.random.default_rng(controls)
    worlds = (world(rng, controls=controls, seed_noise=seed_noise, effects=[-0.02]) for _ in range(TRIALS))
    found = [difference(arms[0], others, groups, draws=1000) for arms, others, groups in worlds]
    assert 0.93 <= np.mean([low <= -0.02 <= high for _, low, high in found]) <= most


def promoted(arms, controls, groups, base=None, **rule):
    def outcomes(prefix, measures):
        return {f"{prefix}{i}": Outcome({"nll": measure}, {"seconds": 1}) for i, measure in enumerate(measures)}

    plan = Plan(arms=dict.fromkeys(outcomes("arm", arms), "augment=none"), rule=Rule(**rule))
    return judge(plan, outcomes("arm", arms), outcomes("control", controls), groups, base)["promoted"]


@pytest.mark.parametrize("arms", [1, 4])
@pytest.mark.slow
def test_when_nothing_differs_one_pilot_in_forty_promotes_however_many_arms(arms, monkeypatch):
    monkeypatch.setitem(difference.__kwdefaults__, "draws", 1000)
    rng = np.random.default_rng(arms)
    wins = [promoted(*world(rng, controls=4, seed_noise=0.01, effects=[0] * arms)) for _ in range(TRIALS)]
    assert 0.004 < np.mean([win is not None for win in wins]) < 0.04


def test_a_real_gain_is_promoted_unless_the_rule_or_the_base_stands_in_the_way():
    trial = world(np.random.default_rng(0), controls=4, seed_noise=0.003, effects=[0, -0.05])
    assert promoted(*trial) == "arm1"
    assert [promoted(*trial, **change) for change in ({"candidate": "arm0"}, {"margin": 0.05}, {"base": 0.01})] == [
        None
    ] * 3


def test_a_gain_from_one_writer_is_not_taken_for_a_gain_for_all():
    ones, writers = np.ones(600), np.arange(6).repeat(100)
    arm, controls = Measure(ones - 0.5 * (writers == 0), ones), [Measure(ones, ones)] * 2
    assert difference(arm, controls, np.arange(600)).high < 0 < difference(arm, controls, writers).high
