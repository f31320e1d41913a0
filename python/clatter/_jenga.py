"""Games of Jenga in a batch of worlds, a whole move at a time."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import clatter
from clatter.definitions import Backend

_LENGTH, _HEIGHT, _WIDTH = 0.075, 0.015, 0.025
_PITCH = _WIDTH + 0.0005
_SPEED = 0.1
_PULLING_STEPS = round(1.05 * _LENGTH / _SPEED / clatter.STEP_SECONDS)
_SETTLING_STEPS = 15


def _scene(levels: int, seed: int) -> clatter.Scene:
    scene = clatter.load_scene("jenga-game", [f"tower.0.levels={levels}", "world.contacts=patches"])
    scene.world.seed = seed
    return scene


class Game:
    """One tower. Blocks are numbered 3 x level + slot as it was built, and keep their numbers."""

    def __init__(self, world: clatter.World, levels: int) -> None:
        self.world = world
        self.blocks = world.scene().bodies
        self.heights = np.array([np.asarray(b.shape.size)[1] for b in self.blocks if isinstance(b.shape, clatter.Box)])
        self.levels = np.arange(3 * levels) // 3
        self.laid = 3 * levels  # places that have been filled, counted from the bottom

    def legal(self) -> NDArray[np.bool_]:
        """Those below the highest complete level."""
        return self.levels < self.laid // 3 - 1

    def poses(self) -> NDArray[np.float32]:
        states = self.world.states()
        rows = {name: row for row, name in enumerate(self.world.names())}
        poses = np.hstack([states.position, states.orientation]).astype(np.float32)
        return poses[[rows[block.name] for block in self.blocks]]

    def fallen(self, but_for: int | None = None) -> bool:
        """Whether a block has left its level."""
        astray = np.abs(self.poses()[:, 1] / _HEIGHT - 0.5 - self.levels) > 0.6
        return bool(np.any(astray & (np.arange(len(astray)) != but_for)))

    def begin_pull(self, block: int) -> None:
        """Along its length, as it lies now."""
        w, x, y, z = self.world.state(self.blocks[block].name).orientation
        axis = np.array([1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)])
        self.world.drive(self.blocks[block].name, clatter.Pull(_SPEED * axis))

    def lay_on_top(self, block: int) -> None:
        """Sets it down at rest, just above the highest block of the level below."""
        level, slot = divmod(self.laid, 3)
        below = self.poses()[self.levels == level - 1]
        position = below[:, :3].mean(axis=0, dtype=np.float64)
        top = np.max(below[:, 1] + self.heights[self.levels == level - 1] / 2)
        position[1] = top + self.heights[block] / 2 + 5e-5
        position[2 if level % 2 == 0 else 0] += (0, -_PITCH, _PITCH)[slot]  # the middle first keeps the balance
        orientation = (1, 0, 0, 0) if level % 2 == 0 else (1, 0, -1, 0)
        self.world.remove(self.blocks[block].name)
        self.world.add(replace(self.blocks[block], position=position, orientation=orientation))
        self.levels[block] = level
        self.laid += 1


class Games:
    def __init__(self, count: int, levels: int, backend: Backend, threads: int, device: int | None = None) -> None:
        if levels < 3:
            raise clatter.InputError(f"levels: {levels} is too few to play with; give at least 3")
        self._levels = levels
        self._batch = clatter.Batch([clatter.Scene()] * count, backend=backend, threads=threads, device=device)
        self.games = [Game(self._batch[k], levels) for k in range(count)]

    def reset(self, index: int, random: np.random.Generator) -> None:
        self._batch.reset(index, _scene(self._levels, int(random.integers(2**62))))
        self.games[index] = Game(self._batch[index], self._levels)

    def check_started(self) -> None:
        if not all(game.blocks for game in self.games):
            raise clatter.InputError("the games have not started; call reset() first")

    def play(self, blocks: list[int | None]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Makes a move in each game that has one. Returns the rewards, and which games are over."""
        self.check_started()
        rewards = np.zeros(len(self.games))
        over = np.zeros(len(self.games), dtype=np.bool_)
        moving: dict[int, int] = {}
        for k, (game, block) in enumerate(zip(self.games, blocks, strict=True)):
            if block is not None and game.legal()[block]:
                game.begin_pull(block)
                moving[k] = block
            elif block is not None:
                rewards[k], over[k] = -1, True
        self._batch.step(_PULLING_STEPS)
        for k, block in moving.items():
            over[k] = self.games[k].fallen(but_for=block)
            if not over[k]:
                self.games[k].lay_on_top(block)
        self._batch.step(_SETTLING_STEPS)
        for k in moving:
            over[k] |= self.games[k].fallen()
            rewards[k] = -1 if over[k] else 1
        return rewards, over
