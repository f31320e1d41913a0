import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import clatter.gym

pytestmark = pytest.mark.filterwarnings("error")


def test_it_passes_gymnasiums_checks():
    check_env(gymnasium.make("clatter/Jenga-v0", levels=5, render_mode="rgb_array").unwrapped)


def test_the_batch_plays_as_gymnasiums_own_vector_of_single_games():
    ours, theirs = (
        gymnasium.make_vec("clatter/Jenga-v0", 3, vectorization_mode=mode, levels=5)
        for mode in ("vector_entry_point", "sync")
    )
    assert isinstance(ours, clatter.gym.JengaVectorEnv)
    assert data_equivalence(ours.reset(seed=4), theirs.reset(seed=4), exact=True)
    ours.action_space.seed(1)
    rewards = []
    for _ in range(12):
        actions = ours.action_space.sample()
        step = ours.step(actions)
        assert data_equivalence(step, theirs.step(actions), exact=True)
        assert step[0] in ours.observation_space
        rewards.extend(step[1])
    assert set(rewards) == {-1, 0, 1}


def test_loose_blocks_build_the_tower_up_and_a_second_from_one_level_fells_it():
    game = clatter.gym.JengaEnv()
    blocks, info = game.reset(seed=0)
    assert info["action_mask"].tolist() == [1] * 51 + [0] * 3
    heights = blocks[:51, 7].reshape(-1, 3)
    loose = (3 * np.flatnonzero(heights.argmin(axis=1) == 1) + 1)[:4]
    for block in loose:
        blocks, reward, over, _, info = game.step(block)
        assert (reward, over) == (1, False)
    assert np.allclose(blocks[loose, 1], [0.2775, 0.2775, 0.2775, 0.2925], atol=4e-3)
    assert info["action_mask"][[51, loose[0], loose[3]]].tolist() == [1, 0, 0]
    assert game.step(loose[0] - 1)[1:3] == (-1, True)
    game.reset()
    assert game.step(53)[1:3] == (-1, True)
