"""What a world reports. All of it is a copy, which later steps leave alone."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clatter._pickles import Picklable
from clatter.definitions import Backend

Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True, order=True)
class BodyId(Picklable):
    """Names a body or a plane. Once that is removed, calls with the id raise InputError."""

    index: int
    generation: int


@dataclass(frozen=True, eq=False)
class BodyState(Picklable):
    """The pose, velocities and contact load of one body."""

    id: BodyId
    position: Floats
    """Of the shape's origin."""
    orientation: Floats
    velocity: Floats
    """Of the centre of mass."""
    angular_velocity: Floats
    contact_force: Floats
    """The mean over the last step, impacts included."""
    asleep: bool
    contact_torque: Floats = field(default_factory=lambda: np.full(3, np.nan))
    """Likewise, about the centre of mass or the point of a plane. It is NaN in a pickle that lacks it."""


@dataclass(frozen=True, eq=False)
class States(Picklable):
    """The fields of BodyState, with a row for each moving body, in the order of `World.names`.

    A batch's arrays have a first axis of worlds. Worlds with fewer bodies are filled up with an index of -1 and NaN.
    """

    index: NDArray[np.int32]
    generation: NDArray[np.uint32]
    position: Floats
    orientation: Floats
    velocity: Floats
    angular_velocity: Floats
    contact_force: Floats
    asleep: NDArray[np.bool_]
    contact_torque: Floats = field(default_factory=lambda: np.full(3, np.nan))


@dataclass(frozen=True, eq=False)
class Contact(Picklable):
    """The normal points at the first body, and the force is the one on it."""

    first: BodyId
    second: BodyId
    point: Floats
    normal: Floats
    depth: float
    force: Floats


@dataclass(frozen=True, eq=False)
class Impact(Picklable):
    """An impulse between two bodies."""

    time: float
    first: BodyId
    second: BodyId
    point: Floats
    normal: Floats
    impulse: Floats


@dataclass(frozen=True)
class Pocketed(Picklable):
    """A body that a pocket took."""

    time: float
    body: str
    pocket: str


@dataclass(frozen=True, eq=False)
class Totals(Picklable):
    """Three energies and two momenta, taken from the origin."""

    translational: float
    rotational: float
    potential: float
    momentum: Floats
    angular_momentum: Floats


@dataclass(frozen=True, eq=False)
class RayHit(Picklable):
    """Where a ray first meets a surface."""

    body: BodyId
    distance: float
    point: Floats
    normal: Floats


@dataclass(frozen=True, eq=False)
class RayHits(Picklable):
    """Arrays of the rays' own shape, with a last axis of 3 for vectors."""

    ids: NDArray[np.int32]
    """BodyId.index; -1 for a miss, and for a loose grain."""
    distance: Floats
    """Infinite for a miss, whose point is NaN and whose normal is zero."""
    point: Floats
    normal: Floats


@dataclass(frozen=True, eq=False)
class Capture(Picklable):
    """A picture with its ground truth, in rows from the top.

    The matrices are OpenCV's: the camera looks along +z, x runs right and y down, and the middle of the top left pixel
    is (0, 0).
    """

    rgb: NDArray[np.uint8]
    depth: NDArray[np.float32]
    """Metres along the camera's axis; infinite where there is nothing."""
    ids: NDArray[np.int32]
    """BodyId.index; -1 for nothing, and for loose grains."""
    normals: NDArray[np.float32]
    """In the world's axes."""
    intrinsics: Floats
    """3 x 3."""
    extrinsics: Floats
    """4 x 4, from the world to the camera."""


@dataclass(frozen=True)
class Flow(Picklable):
    """What an emitter has made, or a sink has taken, since the world was made."""

    name: str
    is_sink: bool
    count: int
    mass: float


@dataclass(frozen=True, eq=False)
class JointStates(Picklable):
    """A row for each joint. The effort, force and torque are means over the last step."""

    names: list[str]
    position: Floats
    velocity: Floats
    effort: Floats
    """Of its motor."""
    force: Floats
    """All that the first body puts on the second through it."""
    torque: Floats
    """Likewise, about the anchor."""
    anchor: Floats
    axis: Floats
    broken: NDArray[np.bool_]
    """Or removed. It then has its last position, and NaN for its anchor and axis."""


@dataclass(frozen=True)
class Break(Picklable):
    """A joint that has broken, with the sizes of its load."""

    time: float
    joint: str
    force: float
    torque: float


@dataclass(frozen=True)
class RunWarning(Picklable):
    """Something that a run has found wrong with itself."""

    kind: str
    """One of "overlap", "crossing", "energy", "thin_wall", "too_soft", "emitter" and "joint"."""
    time: float
    bodies: list[str]
    message: str


@dataclass(frozen=True)
class Statistics(Picklable):
    """Counts, memory and times of a world."""

    bodies: int
    asleep: int
    particles: int
    patches: int
    too_soft: bool
    """The loads have asked for more substeps than are ever chosen."""
    max_penetration: float
    stage_seconds: dict[str, float]
    grains: int
    memory: int
    contact_particles: int = 0
    """Those that carry a force."""
    warnings: list[RunWarning] = field(default_factory=list)
    step_groups: int = 1
    """Sets of bodies that are too far apart to meet, and each keep their own time."""


@dataclass(frozen=True, eq=False)
class Inspection(Picklable):
    """What the voxelizer makes of a shape, at unit density."""

    low: Floats
    high: Floats
    volume: float
    centroid: Floats
    principal_moments: Floats
    spacing: float
    particles: int
    largest_gap: float
    triangles: int
    parts: int
    closed: bool
    holes: int
    sheets: int
    thickness: float


@dataclass(frozen=True)
class BackendInfo(Picklable):
    """Whether a back end works here, and on what."""

    backend: Backend
    available: bool
    description: str
    """The device, or why there is none."""


@dataclass(frozen=True)
class Divergence(Picklable):
    """Where two worlds' bits first differ."""

    frame: int
    stage: str
    body: str
