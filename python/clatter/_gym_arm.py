"""The arm's Gymnasium environments. `clatter.gym` registers them."""

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from clatter._arm import Arms, Flags, Rows
from clatter._core import World
from clatter._gym_shared import checked_render_mode, chosen_for_reset, randoms_for, seeds_for
from clatter.definitions import Backend
from clatter.errors import InputError

_Info: TypeAlias = dict[str, Any]

_REACH = 100.0  # observations are clipped to it
_METADATA = {"render_modes": ["rgb_array"], "render_fps": 20}


def _spaces_of(arms: Arms) -> tuple[spaces.Space[Rows], spaces.Space[Rows]]:
    boxes = spaces.Box(-_REACH, _REACH, (2 * len(arms.names) + 7,)), spaces.Box(-1, 1, (len(arms.names),))
    return cast("tuple[spaces.Space[Rows], spaces.Space[Rows]]", boxes)


def _seen(arms: Arms) -> Rows:
    return np.clip(arms.observe(), -_REACH, _REACH)


def _targets(arms: Arms, actions: Rows, shape: tuple[int, ...]) -> Rows:
    if np.shape(actions) != shape or not np.isfinite(actions).all():
        raise InputError(f"action: give finite numbers from -1 to 1, in an array of shape {shape}")
    targets: Rows = arms.low + (arms.high - arms.low) * (np.asarray(actions, dtype=np.float32) + 1) / 2
    return targets


def _demonstration(arms: Arms, step: int) -> Rows:
    action: Rows = 2 * (arms.demonstration(step) - arms.low) / (arms.high - arms.low) - 1
    return action


def _view_of(world: World) -> NDArray[np.uint8]:
    return world.render(480, 360)


class JengaArmEnv(gymnasium.Env[Rows, Rows]):
    """An arm is to draw a side block out of the tower, and lay it on top.

    An action is a target for each of the six joints and for the grip, from -1 at the lower limit to 1 at the upper. It
    lasts 0.05 s. An observation has their positions, their velocities, and the block's position and orientation. The
    reward is how much nearer the block has come to its goal, in metres. It has 1 more when the block lies there and the
    grip is open, and 1 less when the tower falls. Either ends the episode.
    """

    metadata = _METADATA

    def __init__(
        self, render_mode: str | None = None, backend: Backend = "auto", threads: int = 0, device: int | None = None
    ) -> None:
        self._arms = Arms(1, backend, threads, device)
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space, self.action_space = _spaces_of(self._arms)

    def demonstration(self, step: int) -> Rows:
        """That step's action in a move that succeeds."""
        return _demonstration(self._arms, step)

    def reset(self, *, seed: int | None = None, options: _Info | None = None) -> tuple[Rows, _Info]:
        """Builds the tower again, and puts the arm in front of the block."""
        super().reset(seed=seed)
        self._arms.reset(np.ones(1, dtype=np.bool_), [self.np_random])
        return _seen(self._arms)[0], {"is_success": False}

    def step(self, action: Rows) -> tuple[Rows, float, bool, bool, _Info]:
        """Drives the joints towards their targets."""
        rewards, over, placed = self._arms.act(_targets(self._arms, action, (len(self._arms.names),)))
        return _seen(self._arms)[0], float(rewards[0]), bool(over[0]), False, {"is_success": bool(placed[0])}

    def render(self) -> Any:
        """A picture of 360 x 480 x 3, if there is a render mode."""
        return _view_of(self._arms.batch[0]) if self.render_mode else None


class JengaArmVectorEnv(VectorEnv[Rows, Rows, NDArray[Any]]):
    """All the arms step in one batch. Arm k moves as JengaArmEnv does with the seed plus k.

    An episode that is over starts again in the next step, which ignores its action.
    """

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        backend: Backend = "auto",
        threads: int = 0,
        max_episode_steps: int | None = None,
        device: int | None = None,
    ) -> None:
        self._randoms = randoms_for(num_envs)
        self._arms = Arms(num_envs, backend, threads, device)
        self._over = np.zeros(num_envs, dtype=np.bool_)
        self._steps_left = np.zeros(num_envs)
        self._most_steps = np.inf if max_episode_steps in (None, -1) else max_episode_steps
        self.num_envs = num_envs
        self.render_mode = checked_render_mode(render_mode)
        self.single_observation_space, self.single_action_space = _spaces_of(self._arms)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def demonstration(self, step: int) -> Rows:
        """As JengaArmEnv's, for every arm."""
        return np.tile(_demonstration(self._arms, step), (self.num_envs, 1))

    def _restart(self, chosen: Flags, placed: Flags) -> tuple[Rows, _Info]:
        if chosen.any():
            self._arms.reset(chosen, self._randoms)
        self._steps_left[chosen] = self._most_steps
        self._over[chosen] = False
        return _seen(self._arms), {"is_success": placed & ~chosen, "_is_success": np.ones_like(placed)}

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: _Info | None = None
    ) -> tuple[Rows, _Info]:
        """`seed` is one number, or one for each arm. `options["reset_mask"]` chooses the arms; by default all."""
        seeds = seeds_for(seed, self.num_envs)
        chosen = chosen_for_reset(seeds, options, self._randoms)
        super().reset(seed=seeds[0])
        return self._restart(chosen, np.zeros_like(chosen))

    def step(self, actions: Rows) -> tuple[Rows, NDArray[Any], NDArray[Any], NDArray[Any], _Info]:
        """Drives each arm's joints towards their targets."""
        idle = self._over.copy()
        rewards, over, placed = self._arms.act(_targets(self._arms, actions, (self.num_envs, len(self._arms.names))))
        self._steps_left -= 1
        seen, info = self._restart(idle, placed)
        truncated = self._steps_left <= 0
        self._over = over & ~idle | truncated
        return seen, np.where(idle, 0, rewards), over & ~idle, truncated, info

    def render(self) -> Any:
        """A picture of each arm, if there is a render mode."""
        return tuple(_view_of(self._arms.batch[k]) for k in range(self.num_envs)) if self.render_mode else None
