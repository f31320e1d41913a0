"""Jenga for Gymnasium. Importing this registers "clatter/Jenga-v0" and "clatter/JengaArm-v0", for both `make` and
`make_vec`. JengaArmEnv describes the second.

An action of the first is the number of a block, 3 x level + slot as the tower was built. It is pulled out along its
length, and then set down on top. The reward is 1 if the tower still stands. If it falls, or the block may not be taken,
the reward is -1 and the game is over. `info["action_mask"]` marks the blocks that may be taken.

An observation has a row for each block: x, y, z, the quaternion w, x, y, z, and the block's height. Heights differ
slightly, as real ones do. A low block is loose, and a tall one carries the tower and drags it along.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from clatter._gym_arm import JengaArmEnv, JengaArmVectorEnv
from clatter._gym_shared import checked_render_mode, chosen_for_reset, randoms_for, seeds_for
from clatter._jenga import Game, Games
from clatter.definitions import Backend
from clatter.errors import InputError

__all__ = ["JengaArmEnv", "JengaArmVectorEnv", "JengaEnv", "JengaVectorEnv"]

_Poses: TypeAlias = NDArray[np.float32]
_Info: TypeAlias = dict[str, Any]

_REACH = 10.0  # metres; poses are clipped to it
_METADATA = {"render_modes": ["rgb_array"], "render_fps": 1}


def _pose_space(levels: int) -> spaces.Space[Any]:
    high = np.tile(np.array([_REACH] * 3 + [1] * 5, dtype=np.float32), (3 * levels, 1))
    return spaces.Box(-high, high)


def _observe(game: Game) -> _Poses:
    return np.column_stack([np.clip(game.poses(), -_REACH, _REACH), game.heights]).astype(np.float32)


def _picture(game: Game) -> NDArray[np.uint8]:
    height = 0.015 * (game.laid / 3 + 2)
    return game.world.render(320, 400, distance=0.15 + 2 * height, target=(0, height / 2, 0))


class JengaEnv(gymnasium.Env[_Poses, np.int64]):
    """One game."""

    metadata = _METADATA

    def __init__(
        self,
        levels: int = 18,
        render_mode: str | None = None,
        backend: Backend = "auto",
        threads: int = 0,
        device: int | None = None,
    ) -> None:
        self._games = Games(1, levels, backend, threads, device)
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = _pose_space(levels)
        self.action_space = spaces.Discrete(3 * levels)

    def _info(self) -> _Info:
        return {"action_mask": self._games.games[0].legal().astype(np.int8)}

    def reset(self, *, seed: int | None = None, options: _Info | None = None) -> tuple[_Poses, _Info]:
        """Builds a new tower, with block heights drawn from the seed."""
        super().reset(seed=seed)
        self._games.reset(0, self.np_random)
        return _observe(self._games.games[0]), self._info()

    def step(self, action: np.int64) -> tuple[_Poses, float, bool, bool, _Info]:
        """Plays one move."""
        if not self.action_space.contains(action):
            raise InputError(f"action: {action!r} is not in {self.action_space}")
        rewards, over = self._games.play([int(action)])
        return _observe(self._games.games[0]), float(rewards[0]), bool(over[0]), False, self._info()

    def render(self) -> Any:
        """A picture of 400 x 320 x 3, if there is a render mode."""
        return _picture(self._games.games[0]) if self.render_mode else None


class JengaVectorEnv(VectorEnv[_Poses, NDArray[np.int64], NDArray[Any]]):
    """All the games step in one batch. Game k plays as JengaEnv does with the seed plus k.

    A game that is over starts again in the next step, which ignores its action.
    """

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        levels: int = 18,
        render_mode: str | None = None,
        backend: Backend = "auto",
        threads: int = 0,
        max_episode_steps: int | None = None,
        device: int | None = None,
    ) -> None:
        self._randoms = randoms_for(num_envs)
        if max_episode_steps == -1:  # Gymnasium's way to say that there is no limit
            max_episode_steps = None
        self._games = Games(num_envs, levels, backend, threads, device)
        self._over = np.zeros(num_envs, dtype=np.bool_)
        self._moves = np.zeros(num_envs)
        self._most_moves = max_episode_steps or np.inf
        self.num_envs = num_envs
        self.render_mode = checked_render_mode(render_mode)
        self.single_observation_space = _pose_space(levels)
        self.single_action_space = spaces.Discrete(3 * levels)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def _restart(self, games: NDArray[np.bool_]) -> tuple[_Poses, _Info]:
        for k in np.flatnonzero(games):
            self._games.reset(int(k), self._randoms[k])
        self._moves[games] = 0
        self._over[games] = False
        masks = np.array([game.legal() for game in self._games.games], dtype=np.int8)
        info = {"action_mask": masks, "_action_mask": np.ones(self.num_envs, dtype=np.bool_)}
        return np.stack([_observe(game) for game in self._games.games]), info

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: _Info | None = None
    ) -> tuple[_Poses, _Info]:
        """`seed` is one number, or one for each game. `options["reset_mask"]` chooses the games; by default all."""
        seeds = seeds_for(seed, self.num_envs)
        chosen = chosen_for_reset(seeds, options, self._randoms)
        if not chosen.all():
            self._games.check_started()
        super().reset(seed=seeds[0])
        return self._restart(chosen)

    def step(self, actions: NDArray[np.int64]) -> tuple[_Poses, NDArray[Any], NDArray[Any], NDArray[Any], _Info]:
        """Plays one move in each game."""
        if not self.action_space.contains(actions):
            raise InputError(f"actions: {actions!r} is not in {self.action_space}")
        idle = self._over.copy()
        rewards, over = self._games.play([None if idle[k] else int(block) for k, block in enumerate(actions)])
        self._moves += 1
        poses, info = self._restart(idle)
        truncated = self._moves >= self._most_moves
        self._over = over | truncated
        return poses, rewards, over, truncated, info

    def render(self) -> Any:
        """A picture of each game, if there is a render mode."""
        return tuple(_picture(game) for game in self._games.games) if self.render_mode else None


gymnasium.register(
    "clatter/Jenga-v0", entry_point="clatter.gym:JengaEnv", vector_entry_point="clatter.gym:JengaVectorEnv"
)
gymnasium.register(
    "clatter/JengaArm-v0",
    entry_point="clatter.gym:JengaArmEnv",
    vector_entry_point="clatter.gym:JengaArmVectorEnv",
    max_episode_steps=300,
)
