"""Joints, motors, glue and robots' files. A joint's coordinate is in radians for a hinge or a ball, and otherwise in
metres. Its "forces" are then torques."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from os import PathLike
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from clatter._pickles import Picklable

__all__ = ["GlueDef", "JointDef", "Motor", "RobotDef"]

MotorMode: TypeAlias = Literal["off", "position", "velocity", "torque"]


@dataclass(slots=True, kw_only=True)
class Motor(Picklable):
    """What drives a hinge, a slider or a distance joint."""

    mode: MotorMode = "off"
    target: float | None = None
    """A coordinate, a rate or a force. A position motor by default holds the joint where it is."""
    max_force: float = inf
    max_speed: float = inf
    stiffness: float = 0
    """With `damping`, the gains of a PD controller. With neither it follows exactly, as far as its force allows."""
    damping: float = 0
    path: Sequence[Sequence[float]] = field(default_factory=list)
    """Rows of a time and a target."""
    smooth: bool = False


@dataclass(slots=True, kw_only=True)
class JointDef(Picklable):
    """Its points and directions are in the world, as the bodies lie when it is added."""

    kind: Literal["hinge", "ball", "slider", "fixed", "distance", "bond"]
    bodies: Sequence[str]
    """Two names, or one to join that body to the world."""
    name: str = ""
    anchor: ArrayLike | None = None
    axis: ArrayLike | None = None
    second_anchor: ArrayLike | None = None
    second_axis: ArrayLike | None = None
    position: float = 0
    """Its coordinate now."""
    limits: Sequence[float] = field(default_factory=list)
    stiffness: float = 0
    rest: float = 0
    damping: float = 0
    friction: float = 0
    motor: Motor = field(default_factory=Motor)
    mimic: str = ""
    """Another joint, whose coordinate times `ratio` plus `offset` this one keeps."""
    ratio: float = 1
    offset: float = 0
    break_force: float = inf
    break_torque: float = inf
    collide: bool = False


@dataclass(slots=True, kw_only=True)
class GlueDef(Picklable):
    """Bonds each two of the bodies that touch."""

    bodies: Sequence[str] = field(default_factory=list)
    """Names, in which * stands for any text."""
    strength: float = inf
    """In pascals."""
    gap: float | None = None


@dataclass(slots=True, kw_only=True)
class RobotDef(Picklable):
    """How `load_robot` reads and places a URDF file."""

    file: str | PathLike[str]
    name: str = ""
    fixed: bool = True
    up: Literal["y", "z", "x"] = "z"
    position: ArrayLike = (0.0, 0.0, 0.0)
    orientation: ArrayLike = (1.0, 0.0, 0.0, 0.0)
    material: str = ""
    packages: Sequence[str | PathLike[str]] = field(default_factory=list)
    self_collision: bool = False
    motor: MotorMode = "off"
    joints: Sequence[str] = field(default_factory=list)
    """Those that the lists below have a number for, by the file's names. By default all that move and mimic none."""
    positions: Sequence[float] = field(default_factory=list)
    max_forces: Sequence[float] = field(default_factory=list)
    path: Sequence[Sequence[float]] = field(default_factory=list)
    smooth: bool = False
