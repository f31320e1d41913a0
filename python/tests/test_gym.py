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


def games(**options):
    return gymnasium.make_vec("clatter/Jenga-v0", 2, levels=4, **options)


@pytest.mark.parametrize("seed", [[7, 3], (0, 2**70), 2**63 - 1])
def test_seeds_mean_what_they_do_in_gymnasiums_own_vector(seed):
    theirs = games(vectorization_mode="sync").reset(seed=seed if isinstance(seed, int) else list(seed))
    assert data_equivalence(games().reset(seed=seed), theirs, exact=True)


@pytest.mark.parametrize("seed", [[1], [1, 2, 3], [1, -2], [1, 2.5], -1, 1.5])
def test_bad_seeds_are_refused(seed):
    with pytest.raises(clatter.InputError, match=r"^seed: "):
        games().reset(seed=seed)


def test_every_game_must_be_started_first():
    with pytest.raises(clatter.InputError, match="call reset"):
        games().step(np.array([0, 0]))
    with pytest.raises(clatter.InputError, match="call reset"):
        games().reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(clatter.InputError, match="call reset"):
        clatter.gym.JengaEnv(levels=4).step(np.int64(0))


def test_counts_of_games_and_moves():
    with pytest.raises(clatter.InputError, match="num_envs"):
        clatter.gym.JengaVectorEnv(-1)
    endless = clatter.gym.JengaVectorEnv(1, levels=4, max_episode_steps=-1)
    endless.reset(seed=0)
    assert not endless.step(np.array([1]))[3].any()


def test_the_arm_passes_gymnasiums_checks():
    check_env(gymnasium.make("clatter/JengaArm-v0", render_mode="rgb_array").unwrapped)


def test_the_arms_demonstration_succeeds_and_a_lunge_fells_the_tower():
    arms = gymnasium.make_vec("clatter/JengaArm-v0", 2)
    alone = gymnasium.make("clatter/JengaArm-v0")
    assert (arms.reset(seed=3)[0][0] == alone.reset(seed=3)[0]).all()
    total, ends = np.zeros(2), []
    for step in range(140):
        actions = arms.unwrapped.demonstration(step)
        if step > 20 and not ends:
            actions[1, 1:3] = -0.4, -0.3  # it reaches out through the tower
        seen, rewards, over, _, info = arms.step(actions)
        assert (seen[0] == alone.step(actions[0])[0]).all()
        total += rewards
        ends += [(int(k), bool(info["is_success"][k])) for k in np.flatnonzero(over)]
        if over[0]:
            break
    assert ends[0] == (1, False)
    assert (0, True) in ends
    assert total[0] == pytest.approx(1 + np.hypot(0.12, 0.0255), abs=0.01)
