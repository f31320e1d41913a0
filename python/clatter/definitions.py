"""Plain descriptions of what a world holds. They have the fields of the C++ types, and the meanings of a scene's keys.

Units are SI, +y is up, and quaternions are w, x, y, z. Values are checked when a world takes them.
"""

from dataclasses import dataclass, field
from math import inf
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from clatter._core import STEP_SECONDS, MeshData
from clatter._pickles import IN_OLD_PICKLES, Picklable
from clatter.joints import GlueDef, JointDef

__all__ = [
    "Ball",
    "BinDef",
    "BodyDef",
    "Box",
    "Camera",
    "Capsule",
    "Clump",
    "CompoundPart",
    "Cylinder",
    "DatasetDef",
    "DatasetObject",
    "EmitterDef",
    "EventDef",
    "FillDef",
    "Force",
    "Grains",
    "GrainsDef",
    "Grip",
    "LightDef",
    "MaterialDef",
    "Mesh",
    "PairDef",
    "Path",
    "PlaneDef",
    "PocketDef",
    "Pull",
    "Remove",
    "Robot",
    "Scene",
    "Servo",
    "Shape",
    "SinkDef",
    "Sphere",
    "TableDef",
    "Torque",
    "Torus",
    "TowerDef",
    "ViewDef",
    "Waypoint",
    "WorldDef",
]

Backend: TypeAlias = Literal["auto", "cpu", "cuda", "emulated", "baseline"]
Collider: TypeAlias = Literal["shape", "three_spheres", "bounding_sphere"]

_ZERO = (0.0, 0.0, 0.0)


@dataclass(slots=True)
class Box(Picklable):
    """About its middle."""

    size: ArrayLike
    """Full lengths."""


@dataclass(slots=True)
class Sphere(Picklable):
    """About its centre."""

    radius: float


@dataclass(slots=True)
class Torus(Picklable):
    """A ring about the y axis."""

    radius: float
    """To the middle of the tube."""
    tube_radius: float


@dataclass(slots=True)
class Cylinder(Picklable):
    """Along the y axis, about its middle."""

    radius: float
    height: float


@dataclass(slots=True)
class Capsule(Picklable):
    """A cylinder with round ends, along the y axis."""

    radius: float
    height: float
    """Between the centres of its round ends."""


@dataclass(slots=True)
class Ball(Picklable):
    """One sphere of a clump."""

    centre: ArrayLike
    radius: float


@dataclass(slots=True)
class Clump(Picklable):
    """Spheres that move as one."""

    spheres: list[Ball]


@dataclass(slots=True)
class Mesh(Picklable):
    """Triangles, with how they are scaled and turned."""

    data: MeshData
    scale: float = 1
    """Metres per unit of the data."""
    up: Literal["y", "z", "x"] = "y"
    thickness: float | None = None
    """Of an open sheet."""


Shape: TypeAlias = Box | Sphere | Torus | Cylinder | Capsule | Clump | Mesh


@dataclass(slots=True)
class CompoundPart(Picklable):
    """A shape with its pose in a compound."""

    shape: Shape
    position: ArrayLike = _ZERO
    orientation: ArrayLike = (1.0, 0.0, 0.0, 0.0)


@dataclass(slots=True, kw_only=True)
class WorldDef(Picklable):
    """Gravity and the solver's settings."""

    gravity: ArrayLike = (0.0, -9.81, 0.0)
    spacing: float | None = None
    substeps: int | None = None
    sleep: bool = True
    shape_matching: Literal["closed", "particles"] = "closed"
    seed: int = 1
    duration: float = 5
    integrator: Literal["verlet", "euler", "midpoint", "rk4"] = "verlet"
    linear_damping: float = 0
    angular_damping: float = 0
    broad_phase: Literal["grid", "sweep_and_prune", "all_pairs"] = "grid"
    contacts: Literal["auto", "patches", "particles"] = field(default="auto", metadata={IN_OLD_PICKLES: "patches"})
    tolerance: float = 0.015
    step_rate: int = 60
    """Steps of World.step a second."""


@dataclass(slots=True, kw_only=True)
class ViewDef(Picklable):
    """What the viewer and renders begin with."""

    yaw: float | None = None
    pitch: float | None = None
    distance: float | None = None
    target: ArrayLike | None = None
    wait: bool = False
    cue: str = ""
    fov: float | None = None


@dataclass(slots=True)
class MaterialDef(Picklable):
    """Bodies, planes and grains refer to it by its name."""

    name: str
    density: float = 1000
    friction: float = 0.5
    restitution: float = 0
    rolling_friction: float = 0
    cohesion: float = 0
    """Work of adhesion in J/m^2, for grains alone."""


@dataclass(slots=True)
class PairDef(Picklable):
    """Overrides the mixing rules for two materials."""

    first: str
    second: str
    friction: float | None = None
    restitution: float | None = None
    rolling_friction: float | None = None
    cohesion: float | None = None


@dataclass(slots=True)
class Waypoint(Picklable):
    """What is left out stays as it was at the waypoint before."""

    time: float
    position: ArrayLike | None = None
    orientation: ArrayLike | None = None


@dataclass(slots=True)
class Path(Picklable):
    """The waypoints of a kinematic body."""

    waypoints: list[Waypoint]
    loop: bool = False
    smooth: bool = False


@dataclass(slots=True, kw_only=True)
class BodyDef(Picklable):
    """A rigid body, or with a stiffness below 1 a soft one."""

    shape: Shape
    name: str = ""
    position: ArrayLike = _ZERO
    orientation: ArrayLike = (1.0, 0.0, 0.0, 0.0)
    velocity: ArrayLike = _ZERO
    angular_velocity: ArrayLike = _ZERO
    material: str = ""
    is_static: bool = False
    mass: float | None = None
    inertia: ArrayLike | None = None
    collider: Collider = "shape"
    stiffness: float = 1
    yield_strain: float | None = None
    linear_damping: float | None = None
    angular_damping: float | None = None
    colour: ArrayLike | None = None
    is_kinematic: bool = False
    path: Path | None = None
    group: str = "default"
    ignores: list[str] = field(default_factory=list)
    collision: Shape | None = None
    """What it collides as. It is still drawn and weighed as `shape`."""
    centre_of_mass: ArrayLike | None = None
    inertia_products: ArrayLike = _ZERO
    """ixy, ixz and iyz, as in URDF."""
    surface_velocity: ArrayLike = _ZERO
    """Makes it a conveyor. It is in the shape's own axes."""
    collides: bool = True
    assembly: str = ""
    """Bodies that share one pass through each other."""
    pieces: int = 1
    """Above 1, it is cut into Voronoi pieces that are glued together."""
    strength: float | None = None
    """Of that glue, in pascals."""


@dataclass(slots=True, kw_only=True)
class PlaneDef(Picklable):
    """Everything behind it is solid."""

    name: str = ""
    point: ArrayLike = _ZERO
    normal: ArrayLike = (0.0, 1.0, 0.0)
    material: str = ""
    drawn_size: ArrayLike = _ZERO
    group: str = "default"
    surface_velocity: ArrayLike = _ZERO
    """Makes it a conveyor. It is in the world's axes."""
    colour: ArrayLike | None = None


@dataclass(slots=True, kw_only=True)
class TowerDef(Picklable):
    """A Jenga tower."""

    name: str = ""
    levels: int = 18
    block: ArrayLike = (0.075, 0.015, 0.025)
    gap: float = 0.0005
    position: ArrayLike = _ZERO
    material: str = ""
    variation: float = 0
    collider: Collider = "shape"
    group: str = "default"
    glue: float | None = None
    """The strength in pascals of a glue between its blocks."""


@dataclass(slots=True, kw_only=True)
class BinDef(Picklable):
    """A floor and four walls, made of planes."""

    size: ArrayLike
    name: str = ""
    position: ArrayLike = _ZERO
    closed: bool = False
    material: str = ""


@dataclass(slots=True, kw_only=True)
class PocketDef(Picklable):
    """A sphere that removes the rigid bodies whose centres come into it."""

    radius: float
    name: str = ""
    position: ArrayLike = _ZERO


@dataclass(slots=True, kw_only=True)
class TableDef(Picklable):
    """A billiard table."""

    name: str = ""
    position: ArrayLike = _ZERO
    width: float = 1.27
    length: float = 2.54
    cushion_height: float = 0.04
    pocket_width: float = 0
    material: str = ""
    cushion_material: str = ""


@dataclass(slots=True, eq=False)
class Grains(Picklable):
    """A row of `position` for each grain. Of the others, one value will do for all."""

    position: ArrayLike
    radius: ArrayLike
    velocity: ArrayLike = _ZERO
    angular_velocity: ArrayLike = _ZERO


@dataclass(slots=True, kw_only=True)
class GrainsDef(Picklable):
    """Loose grains of one material."""

    grains: Grains
    name: str = ""
    material: str = ""


@dataclass(slots=True, kw_only=True)
class FillDef(Picklable):
    """Bodies or grains at random places in a box."""

    count: int
    min: ArrayLike
    max: ArrayLike
    kinds: list[BodyDef]
    name: str = ""
    speed: float = 0
    spin: float = 0
    grains: bool = False


@dataclass(slots=True, kw_only=True)
class EmitterDef(Picklable):
    """Makes grains at a steady rate, at random places in a box that are clear of everything else."""

    min: ArrayLike
    max: ArrayLike
    rate: float
    """In kg/s."""
    radius: float
    name: str = ""
    spread: float = 0
    """Radii lie evenly within this share of `radius`."""
    velocity: ArrayLike = _ZERO
    speed: float = 0
    """The most that is added to the velocity at random."""
    material: str = ""
    time: float = 0
    duration: float = inf


@dataclass(slots=True, kw_only=True)
class SinkDef(Picklable):
    """A box that removes the loose grains whose centres come into it, and counts them."""

    min: ArrayLike
    max: ArrayLike
    name: str = ""


@dataclass(slots=True)
class Camera(Picklable):
    """A pinhole camera."""

    position: ArrayLike
    target: ArrayLike = _ZERO
    fov: float = 45
    """The vertical field of view, in degrees."""
    width: int = 640
    height: int = 480
    up: ArrayLike | None = None
    """By default against gravity."""
    fx: float | None = None
    """In pixels, as are the next three. A focal length replaces `fov`."""
    fy: float | None = None
    cx: float | None = None
    cy: float | None = None
    name: str = ""


@dataclass(slots=True, kw_only=True)
class LightDef(Picklable):
    """With a direction it is a sun, with a position a lamp, and with neither the light from all around."""

    direction: ArrayLike | None = None
    position: ArrayLike | None = None
    colour: ArrayLike = (1.0, 1.0, 1.0)
    intensity: float = 1


@dataclass(slots=True)
class Pull(Picklable):
    """Holds the body's speed along `velocity`, and leaves its other five freedoms free."""

    velocity: ArrayLike
    duration: float = inf
    max_force: float = inf


@dataclass(slots=True)
class Force(Picklable):
    """At the centre of mass, in the world's axes."""

    force: ArrayLike
    duration: float = inf


@dataclass(slots=True)
class Torque(Picklable):
    """In the world's axes."""

    torque: ArrayLike
    duration: float = inf


@dataclass(slots=True)
class Servo(Picklable):
    """Holds the body's velocities, with a limit for each of the world's axes. A limit of zero leaves that one free."""

    velocity: ArrayLike = _ZERO
    angular_velocity: ArrayLike = _ZERO
    max_force: ArrayLike = (inf, inf, inf)
    max_torque: ArrayLike = (inf, inf, inf)
    duration: float = inf


@dataclass(slots=True, kw_only=True)
class Grip(Picklable):
    """A hand that moves one point of a body, and turns the body about it, as far as its strength allows."""

    point: ArrayLike
    max_force: float
    velocity: ArrayLike = _ZERO
    angular_velocity: ArrayLike = _ZERO
    max_torque: float = 0
    duration: float = STEP_SECONDS


@dataclass(slots=True)
class Remove(Picklable):
    """Takes the body away."""


@dataclass(slots=True, kw_only=True)
class EventDef(Picklable):
    """An action on a body, from a time on."""

    body: str
    action: Pull | Force | Remove | Torque | Servo
    time: float = 0


@dataclass(slots=True, kw_only=True)
class Robot(Picklable):
    """What `load_robot` makes of a URDF file. It may be edited, and added to any number of worlds."""

    name: str = ""
    bodies: list[BodyDef] = field(default_factory=list)
    joints: list[JointDef] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What the file has that was left out."""


@dataclass(slots=True, kw_only=True)
class Scene(Picklable):
    """All that a world is made from."""

    world: WorldDef = field(default_factory=WorldDef)
    materials: list[MaterialDef] = field(default_factory=list)
    pairs: list[PairDef] = field(default_factory=list)
    planes: list[PlaneDef] = field(default_factory=list)
    bodies: list[BodyDef] = field(default_factory=list)
    towers: list[TowerDef] = field(default_factory=list)
    events: list[EventDef] = field(default_factory=list)
    bins: list[BinDef] = field(default_factory=list)
    grains: list[GrainsDef] = field(default_factory=list)
    fills: list[FillDef] = field(default_factory=list)
    tables: list[TableDef] = field(default_factory=list)
    pockets: list[PocketDef] = field(default_factory=list)
    view: ViewDef = field(default_factory=ViewDef)
    warnings: list[str] = field(default_factory=list)
    """What the reader found doubtful."""
    emitters: list[EmitterDef] = field(default_factory=list)
    sinks: list[SinkDef] = field(default_factory=list)
    cameras: list[Camera] = field(default_factory=list)
    lights: list[LightDef] = field(default_factory=list)
    joints: list[JointDef] = field(default_factory=list)
    glues: list[GlueDef] = field(default_factory=list)
    robots: list[Robot] = field(default_factory=list)


@dataclass(slots=True)
class DatasetObject(Picklable):
    """One kind of object to drop."""

    name: str
    """Of its category."""
    mesh: Mesh


@dataclass(slots=True)
class DatasetDef(Picklable):
    """Heaps of dropped objects, and how many pictures to take of each."""

    objects: list[DatasetObject]
    scene: Scene = field(default_factory=Scene)
    """What they are dropped into; if it has nothing to land on, a floor. It has the seed too."""
    scenes: int = 10
    views: int = 10
    count: int = 8
    """Of objects in each scene."""
