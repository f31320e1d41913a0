// Plain descriptions of what a world holds. Units are SI, and +y is up.
#pragma once

#include <limits>
#include <string>
#include <string_view>

#include "clatter/joints.hpp"
#include "clatter/shapes.hpp"

namespace clatter {

enum class ShapeMatching : int {
  closed,     ///< in closed form, at a cost that does not depend on the spacing
  particles,  ///< by a sum over every particle; the same motion, more slowly
};

/// For bodies with nothing near them; in contact, every body takes `verlet`. Their orders are 2, 1, 2 and 4.
enum class Integrator : int { verlet, euler, midpoint, rk4 };

/// All three find the same pairs. The last two are for comparison.
enum class BroadPhase : int { grid, sweep_and_prune, all_pairs };

/// How bodies that touch press on each other.
enum class ContactModel : int {
  automatic,  ///< Clatter's choice, which is patches
  patches,    ///< a few points for each pair
  particles,  ///< every surface particle of a box or a mesh has its own force
};

struct WorldDef {
  Vec3 gravity{0, -9.81, 0};
  /// Between particles, in metres. By default it is chosen for each shape.
  std::optional<double> spacing{};
  /// Per 1/60 s. More are stiffer and slower. By default they follow the loads and speeds in the world.
  std::optional<int> substeps{};
  /// Whether bodies that have come to rest stop costing time until something disturbs them.
  bool sleep = true;
  ShapeMatching shape_matching = ShapeMatching::closed;
  /// For what is placed at random. The step itself draws no random numbers.
  long long seed = 1;
  /// Seconds for which the command line runs the scene.
  double duration = 5;
  Integrator integrator = Integrator::verlet;
  /// Per second: velocities decay as exp(-damping x time).
  double linear_damping = 0, angular_damping = 0;
  BroadPhase broad_phase = BroadPhase::grid;
  ContactModel contacts = ContactModel::automatic;
  /// How far a structure may sink, as a share of one body's size. A quarter of it takes twice the substeps.
  double tolerance = 0.015;
  /// Steps of World::step a second. More let a controller act more often, and leave the substeps about as long.
  int step_rate = 60;
};

/// How the viewer shows and plays the scene. The simulation does not read it.
struct ViewDef {
  std::optional<double> yaw{}, pitch{}, distance{};
  std::optional<Vec3> target{};
  bool wait = false;            ///< the scene starts when the user launches it
  std::string cue{};            ///< the body that is aimed and struck
  std::optional<double> fov{};  ///< the vertical field of view, in degrees
};

struct MaterialDef {
  std::string name{};
  double density = 1000;
  double friction = 0.5;        ///< a pair uses the geometric mean
  double restitution = 0;       ///< a pair uses the larger
  double rolling_friction = 0;  ///< torque over (normal force x rolling radius); a pair uses the larger
  /// Work of adhesion (J/m^2), for grains alone. It takes 2 pi x cohesion x rolling radius to part a grain from what it
  /// touches. A pair uses the geometric mean.
  double cohesion = 0;
};

/// Overrides the rules above for two materials.
struct PairDef {
  std::string first{}, second{};
  std::optional<double> friction{}, restitution{}, rolling_friction{}, cohesion{};
};

/// What a body collides as. Its mass and inertia are always those of its shape.
enum class Collider : int {
  shape,
  three_spheres,  ///< as thick as it is, in a row along its length
  bounding_sphere,
};

/// What is left out stays as it was at the waypoint before.
struct Waypoint {
  double time = 0;  ///< from when the path is given
  std::optional<Vec3> position{};
  std::optional<Quat> orientation{};
};

/// It starts where the body is, unless the first waypoint's time is 0 or less. Each turn goes the shorter way.
struct Path {
  std::vector<Waypoint> waypoints{};
  bool loop = false;    ///< it must then end where it began
  bool smooth = false;  ///< from rest to rest along half a sine wave, instead of at a steady speed
};

struct BodyDef {
  std::string name{};  ///< unique; made up when empty
  Shape shape{};
  Vec3 position{0};              ///< of the shape's origin
  Quat orientation{1, 0, 0, 0};  ///< need not be of unit length
  Vec3 velocity{0};              ///< of the centre of mass
  Vec3 angular_velocity{0};
  std::string material{};  ///< empty for the defaults of MaterialDef
  bool is_static = false;
  std::optional<double> mass{};   ///< overrides the density
  std::optional<Vec3> inertia{};  ///< about the shape's own axes, through the centre of mass
  Collider collider = Collider::shape;
  /// Below 1 the body is soft, with a Young's modulus of 1 MPa x stiffness^2: 0.1 is jelly, and 0.9 soft rubber.
  double stiffness = 1;
  /// A soft body stays deformed by whatever strain goes beyond this.
  std::optional<double> yield_strain{};
  std::optional<double> linear_damping{}, angular_damping{};  ///< instead of the world's
  std::optional<Vec3> colour{};                               ///< sRGB, from 0 to 1
  /// Nothing pushes it aside. It follows its path, or else keeps its velocities.
  bool is_kinematic = false;
  std::optional<Path> path{};
  std::string group = "default";
  std::vector<std::string> ignores{};  ///< groups that it passes through
  /// What it collides as, in the frame of its shape. It is still drawn and weighed as `shape`.
  std::optional<Shape> collision{};
  std::optional<Vec3> centre_of_mass{};  ///< in the shape's own frame; it needs an `inertia`
  Vec3 inertia_products{0};  ///< ixy, ixz, iyz: the tensor's own entries, as in URDF; they need an `inertia`
  /// Makes it a conveyor. It is in the shape's own axes, and only the part along the surface counts.
  Vec3 surface_velocity{0};
  bool collides = true;
  std::string assembly{};  ///< bodies that share one pass through each other, as a robot's links do
  /// Above 1, it is cut into about so many Voronoi pieces, named NAME-0, NAME-1, ..., which are glued together.
  int pieces = 1;
  std::optional<double> strength{};  ///< of that glue, in pascals
};

/// Everything behind the plane is solid.
struct PlaneDef {
  std::string name{};
  Vec3 point{0};
  Vec3 normal{0, 1, 0};
  std::string material{};
  Vec3 drawn_size{0};  ///< of the piece that is drawn, along the world's axes; zero for all of it
  std::string group = "default";
  Vec3 surface_velocity{0};      ///< makes it a conveyor; in the world's axes
  std::optional<Vec3> colour{};  ///< sRGB, from 0 to 1
};

/// Three blocks to a level, named NAME-LEVEL-SLOT. Even levels lie along x, and odd ones along z.
struct TowerDef {
  std::string name{};  ///< by default "block" for a world's first tower, then "block2", "block3", ...
  int levels = 18;
  Vec3 block{0.075, 0.015, 0.025};
  double gap = 0.0005;  ///< between the blocks of a level
  Vec3 position{0};     ///< the middle of its base
  std::string material{};
  /// Standard deviation of the blocks' heights, drawn from the world's seed. Real ones vary by about 0.18 mm.
  double variation = 0;
  Collider collider = Collider::shape;
  std::string group = "default";
  std::optional<double> glue{};  ///< the strength in pascals of a glue between its blocks
};

/// A floor and four walls, named NAME-floor, NAME-x-low and so on. They are planes: nothing can be outside them.
struct BinDef {
  std::string name{};  ///< by default "bin", then "bin2", ...
  Vec3 position{0};    ///< the middle of its floor
  Vec3 size{};
  bool closed = false;  ///< with a lid
  std::string material{};
};

/// A sphere that removes any rigid body whose centre of mass comes inside it, and reports that.
struct PocketDef {
  std::string name{};
  Vec3 position{0};
  double radius = 0;
};

/// A billiard table of static boxes, whose names start with its own. Its length lies along z.
struct TableDef {
  std::string name{};                  ///< by default "table", then "table2", ...
  Vec3 position{0};                    ///< the middle of the cloth
  double width = 1.27, length = 2.54;  ///< between the cushions
  double cushion_height = 0.04;
  double pocket_width = 0;  ///< of the mouths of its six pockets; zero for none
  std::string material{}, cushion_material{};
};

struct Grain {
  Vec3 position{0}, velocity{0}, angular_velocity{0};
  double radius = 0;
};

/// Spheres that take far less time and memory than bodies. They have no ids, and never sleep.
struct GrainsDef {
  std::string name{};
  std::string material{};
  std::vector<Grain> grains{};
};

/// Scatters bodies named NAME-0, NAME-1, ... at random, clear of each other and of everything else in the scene.
struct FillDef {
  std::string name{};  ///< by default "fill", then "fill2", ...
  int count = 0;
  Vec3 min{0}, max{0};           ///< corners of the region
  std::vector<BodyDef> kinds{};  ///< taken in turn; each body gets a place and an orientation of its own
  double speed = 0, spin = 0;    ///< the most that is added at random to the kind's velocity and angular velocity
  bool grains = false;           ///< makes grains of the kinds, which must be spheres of one material
};

/// Makes grains at a steady rate, at random places in a box that are clear of everything else.
struct EmitterDef {
  std::string name{};   ///< by default "emitter", then "emitter2", ...
  Vec3 min{0}, max{0};  ///< corners of the box that their centres start in; it may be flat
  double rate = 0;      ///< kg/s
  double radius = 0;
  double spread = 0;  ///< radii lie evenly between radius x (1 - spread) and radius x (1 + spread)
  Vec3 velocity{0};
  double speed = 0;  ///< the most that is added to that at random
  std::string material{};
  double time = 0;  ///< at which it starts
  double duration = std::numeric_limits<double>::infinity();
};

/// A box that removes the loose grains whose centres come into it, and counts them.
struct SinkDef {
  std::string name{};  ///< by default "sink", then "sink2", ...
  Vec3 min{0}, max{0};
};

/// A pinhole camera.
struct Camera {
  Vec3 position{0};
  Vec3 target{0};   ///< a point on its axis
  double fov = 45;  ///< the vertical field of view, in degrees
  int width = 640, height = 480;
  std::optional<Vec3> up{};  ///< by default against gravity
  /// In pixels, as a calibration gives them. A focal length replaces `fov`, and one will do for both.
  std::optional<double> fx{}, fy{}, cx{}, cy{};
  std::string name{};  ///< in a scene; by default "camera", then "camera2", ...
};

/// With a direction it is a sun, with a position a lamp, and with neither the light that comes from all around.
struct LightDef {
  std::optional<Vec3> direction{};  ///< in which it shines
  std::optional<Vec3> position{};
  Vec3 colour{1};        ///< sRGB, from 0 to 1
  double intensity = 1;  ///< 1 is the default light of its kind; a lamp of 1 is as bright as that sun from 1 m away
};

/// Holds the body's speed along `velocity`, and leaves its other five freedoms free.
struct Pull {
  Vec3 velocity{0};
  double duration = std::numeric_limits<double>::infinity();
  double max_force = std::numeric_limits<double>::infinity();
};

/// Acts at the centre of mass.
struct Force {
  Vec3 force{0};
  double duration = std::numeric_limits<double>::infinity();
};

struct Torque {
  Vec3 torque{0};
  double duration = std::numeric_limits<double>::infinity();
};

/// Holds the body's velocities, with a limit along and about each of the world's axes. A limit of zero leaves that
/// freedom free, so this also makes a slide or a motor.
struct Servo {
  Vec3 velocity{0}, angular_velocity{0};
  Vec3 max_force{std::numeric_limits<double>::infinity()};
  Vec3 max_torque{std::numeric_limits<double>::infinity()};
  double duration = std::numeric_limits<double>::infinity();
};

struct Remove {};

struct EventDef {
  double time = 0;  ///< takes effect at the first substep from then on
  std::string body{};
  std::variant<Pull, Force, Remove, Torque, Servo> action{};
};

/// How a URDF file is read and placed.
struct RobotDef {
  std::string name{};  ///< its links are the bodies NAME/LINK, and likewise its joints; by default the file's own
  std::filesystem::path file{};
  bool fixed = true;  ///< whether its root is fixed to the world
  Up up = Up::z;      ///< the axis of the file that is turned to point along y
  Vec3 position{0};
  Quat orientation{1, 0, 0, 0};
  std::string material{};
  /// Folders that are ROS packages, or hold them. Those around the file are searched after them.
  std::vector<std::filesystem::path> packages{};
  bool self_collision = false;
  MotorMode motor = MotorMode::off;  ///< of each joint, with the file's effort and velocity as its limits
  /// The joints that the lists below have a number for. By default those that move and mimic none, in the file's order.
  std::vector<std::string> joints{};
  std::vector<double> positions{};          ///< at the start; by default the nearest to zero within the limits
  std::vector<double> max_forces{};         ///< instead of the file's efforts
  std::vector<std::vector<double>> path{};  ///< rows of a time and the motors' targets
  bool smooth = false;
};

/// What a URDF file comes to. It may be edited, and added to any number of worlds.
struct Robot {
  std::string name{};
  std::vector<BodyDef> bodies{};
  std::vector<JointDef> joints{};
  std::vector<std::string> warnings{};  ///< what the file has that was left out, each with its line
};

struct Scene {
  WorldDef world{};
  std::vector<MaterialDef> materials{};
  std::vector<PairDef> pairs{};
  std::vector<PlaneDef> planes{};
  std::vector<BodyDef> bodies{};
  std::vector<TowerDef> towers{};
  std::vector<EventDef> events{};
  std::vector<BinDef> bins{};
  std::vector<GrainsDef> grains{};
  std::vector<FillDef> fills{};
  std::vector<TableDef> tables{};
  std::vector<PocketDef> pockets{};
  ViewDef view{};
  /// What the reader found doubtful, each with its place and its remedy.
  std::vector<std::string> warnings{};
  std::vector<EmitterDef> emitters{};
  std::vector<SinkDef> sinks{};
  std::vector<Camera> cameras{};  ///< the simulation reads neither these nor the lights
  std::vector<LightDef> lights{};
  std::vector<JointDef> joints{};
  std::vector<GlueDef> glues{};
  std::vector<Robot> robots{};
};

/// Throws InputError, naming the file and the line.
[[nodiscard]] Robot load_robot(const RobotDef& robot);

/// Reads and checks a TOML file or a shot file, or the built-in scene of that name if there is no such file.
/// Each override is KEY=VALUE, as in "tower.0.levels=30". Throws InputError, naming the file, line and key.
[[nodiscard]] Scene load_scene(const std::filesystem::path& file_or_name,
                               const std::vector<std::string>& overrides = {});

/// The same for text in memory. `origin` stands for the file: in messages, and as what mesh files are relative to.
[[nodiscard]] Scene parse_scene(std::string_view text, const std::string& origin = "scene",
                                const std::vector<std::string>& overrides = {});

/// The blocks that a world makes of a tower, level by level. `number` is the tower's place in the world, from 0.
[[nodiscard]] std::vector<BodyDef> blocks_of(const TowerDef& tower, long long seed, int number);

/// The same scene with its bins, tables, towers, fills, robots, pieces and glue written out as planes, bodies, pockets,
/// grains and joints, all of them named.
[[nodiscard]] Scene expanded(const Scene& scene);

[[nodiscard]] std::vector<std::string> built_in_scenes();

}  // namespace clatter
