"""The task behind the arm's Gymnasium environments: many copies of the scene `jenga-arm` in one batch."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clatter import columns
from clatter._core import Batch, expanded, load_scene
from clatter.definitions import Backend
from clatter.joints import JointDef

Rows: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]

STEPS_PER_ACTION = 3
BLOCK = "block-10-2"
GOAL = np.array([0, 0.2775, 0])
"""Where the block's centre is when it lies on the middle of the top."""

_TOP = ["block-17-0", "block-17-1", "block-17-2"]
_FALLEN = 0.25  # m; the top level stands at 0.2625
_PLACED = np.array([0.01, 0.002, 0.02])  # m from the goal
_OPEN = 0.008  # m of the grip, which meets the block at 0.0125
_JITTER = 0.01  # rad


class Arms:
    """Each arm starts in front of the block, with its joints a little off."""

    def __init__(self, count: int, backend: Backend, threads: int, device: int | None) -> None:
        scene = expanded(load_scene("jenga-arm"))
        self.joints = [joint for joint in scene.joints if not joint.mimic]
        self.names = [joint.name for joint in self.joints]
        self.low, self.high = np.array([joint.limits for joint in self.joints], dtype=np.float32).T
        self._paths = [np.array(joint.motor.path or [[0, joint.position]]) for joint in self.joints]
        self.batch = Batch([scene] * count, backend=backend, threads=threads, device=device)
        self._distances = np.zeros(count)

    def demonstration(self, step: int) -> Rows:
        """The action of that step in the scene's own move."""
        time = (step + 1) * STEPS_PER_ACTION * self.batch[0].step_time
        return np.array([np.interp(time, *path.T) for path in self._paths], dtype=np.float32)

    def reset(self, mask: Flags, randoms: Sequence[np.random.Generator]) -> None:
        """Starts those of the mask again, each with its own generator."""
        starts = np.tile([joint.position for joint in self.joints], (len(mask), 1))
        for k in np.flatnonzero(mask).tolist():
            starts[k] += [_jitter_of(joint, randoms[k]) for joint in self.joints]
        self.batch.reset(mask=mask)
        self.batch.set_joint_states(self.names, starts[..., None], mask=mask)
        self._distances[mask] = self._distance(self.observe())[mask]

    def observe(self) -> Rows:
        """The joints' positions, their velocities, and the block's position and orientation."""
        joints = self.batch.joint_rows(self.names)
        block = self.batch.state_rows(BLOCK)[:, : columns.State.orientation.stop]
        return np.hstack([joints[..., columns.Joint.position], joints[..., columns.Joint.velocity], block])

    def act(self, targets: Rows) -> tuple[NDArray[np.float64], Flags, Flags]:
        """Gives the rewards, which episodes are over, and which of those have succeeded."""
        self.batch.set_joint_targets(self.names, np.clip(targets, self.low, self.high))
        self.batch.step(STEPS_PER_ACTION)
        seen = self.observe()
        distances = self._distance(seen)
        fallen = (self.batch.state_rows(_TOP)[..., 1] < _FALLEN).any(axis=1)
        placed = (abs(seen[:, -7:-4] - GOAL) < _PLACED).all(axis=1) & (seen[:, len(self.names) - 1] < _OPEN) & ~fallen
        rewards = self._distances - distances + placed - fallen
        self._distances = distances
        return rewards, fallen | placed, placed

    @staticmethod
    def _distance(seen: Rows) -> NDArray[np.float64]:
        distances: NDArray[np.float64] = np.linalg.norm(seen[:, -7:-4] - GOAL, axis=1)
        return distances


def _jitter_of(joint: JointDef, random: np.random.Generator) -> float:
    return random.uniform(-_JITTER, _JITTER) if joint.kind == "hinge" else 0.0
