// A running simulation.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>

#include "clatter/backend.hpp"
#include "clatter/scene.hpp"

namespace clatter {

/// Seconds in one World::step at the default step rate.
inline constexpr double step_seconds = 1.0 / 60;

/// Names a body or a plane. Once that is removed, calls with the id throw InputError, even if its place is reused.
struct BodyId {
  int index = -1;
  unsigned generation = 0;

  auto operator<=>(const BodyId&) const = default;  // as a friend, it makes nvcc 12.0 abort
};

struct BodyState {
  BodyId id;
  Vec3 position;                    ///< of the shape's origin
  Quat orientation;                 ///< of a soft body, the pose that fits it best
  Vec3 velocity, angular_velocity;  ///< of the centre of mass, in the world's axes
  Vec3 contact_force{0};            ///< impacts included; the mean since the last step began
  bool asleep = false;
  Vec3 contact_torque{0};  ///< likewise; about the centre of mass, or the point of a plane
};

/// One particle that presses on another body.
struct Contact {
  BodyId first, second;
  Vec3 point;
  Vec3 normal;   ///< from the second body to the first
  double depth;  ///< of the overlap
  Vec3 force;    ///< of its springs, on the first body
};

/// A first touch that was fast enough to be resolved by an impulse.
struct Impact {
  double time;
  BodyId first, second;
  Vec3 point;
  Vec3 normal;   ///< from the second body to the first
  Vec3 impulse;  ///< on the first body
};

struct Pocketed {
  double time;  ///< the end of the step in which it happened
  std::string body, pocket;
};

/// What an emitter has made, or a sink has taken, since the world was made.
struct Flow {
  std::string name;
  bool is_sink;
  long long count;
  double mass;
};

/// Sums over what moves. Heights, and the angular momentum, are taken from the origin.
struct Totals {
  double translational = 0, rotational = 0, potential = 0;  ///< energies
  Vec3 momentum{0}, angular_momentum{0};
};

/// A hand that moves one point of a body, and turns the body about it, as far as its strength allows.
struct Grip {
  Vec3 point{0};  ///< the point of the body that is there now
  Vec3 velocity{0}, angular_velocity{0};
  double max_force = 0, max_torque = 0;
  double duration = step_seconds;
};

struct RayHit {
  BodyId body;
  double distance;
  Vec3 point, normal;
};

/// Something that a run has found wrong with itself.
struct Warning {
  std::string kind;  ///< "overlap", "crossing", "energy", "thin_wall", "too_soft", "emitter" or "joint"
  double time = 0;
  std::vector<std::string> bodies;  ///< their names
  std::string message;              ///< all of that in a sentence, with the setting that helps
};

struct Statistics {
  int bodies;  ///< moving and static, without planes
  int asleep;
  long long particles;  ///< counted for each body
  int patches;          ///< pairs that touch or are about to
  bool too_soft;        ///< the loads have asked for more substeps than are ever chosen, so stacks sag more than usual
  double max_penetration;
  std::map<std::string, double> stage_seconds;  ///< since the world was made
  long long grains;                             ///< those of soft bodies aside
  std::size_t memory;                           ///< bytes on the device
  long long contact_particles;                  ///< those that carry a force
  std::vector<Warning> warnings{};              ///< as World::warnings
  int step_groups = 1;  ///< sets of bodies that are too far apart to meet, and each keep their own time
};

struct RunOptions {
  Backend backend = Backend::automatic;
  int threads = 0;              ///< of the CPU, at most; 0 for all that are usable
  int device = current_device;  ///< CUDA's number for the GPU; other back ends ignore it
};

/// A world's whole state, in memory. Copies are cheap.
class Snapshot {
 public:
  struct Contents;  ///< not part of the API
  explicit Snapshot(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

 private:
  friend const Contents& contents_of(const Snapshot& snapshot);
  std::shared_ptr<const Contents> contents_;
};

/// Use a world from one thread at a time. Separate worlds share nothing.
class World {
 public:
  explicit World(const Scene& scene = {}, const RunOptions& options = {});
  World(const World&) = delete;
  World(World&& other) noexcept;
  World& operator=(const World&) = delete;
  World& operator=(World&& other) noexcept;
  ~World();

  void add(const MaterialDef& material);
  /// For a body in pieces it returns the first.
  BodyId add(const BodyDef& body);
  BodyId add(const PlaneDef& plane);
  std::vector<BodyId> add(const TowerDef& tower);
  void add(const GrainsDef& grains);
  void add(const PocketDef& pocket);
  void add(const EventDef& event);
  void add(const EmitterDef& emitter);
  void add(const SinkDef& sink);
  /// Returns its name.
  std::string add(const JointDef& joint);
  /// These two return the names of the joints that they have made.
  std::vector<std::string> add(const GlueDef& glue);
  std::vector<std::string> add(const Robot& robot);
  /// Its joints go with it.
  void remove(BodyId body);
  void remove_joint(const std::string& name);
  void set_motor(const std::string& joint, const Motor& motor);
  /// One for each joint, in the sense of its motor's mode. They hold until they are set again, and end a motor's path.
  void set_joint_targets(std::span<const std::string> joints, std::span<const double> targets);
  /// Moves what hangs on these hinges and sliders. With no velocities they are at rest. Targets stay as they are.
  /// Their mechanism may have no closed loop.
  void set_joint_states(std::span<const std::string> joints, std::span<const double> positions,
                        std::span<const double> velocities = {});

  /// Gives the rigid body `state.id` that position, orientation and those velocities. It keeps its id and what acts on
  /// it, and its contacts start afresh. It may not be static, or have a path.
  void set_state(const BodyState& state);
  /// Its inertia changes in proportion.
  void set_mass(BodyId body, double mass);
  /// A PairDef that gives a friction still holds.
  void set_friction(const std::string& material, double friction);

  /// Pulls the body from now on. While several pulls are in force, the latest holds.
  void drive(BodyId body, const Pull& pull);
  /// Applies a force from now on, at the point of the body that is now at `point`. Forces add up.
  /// By default it lasts for one step, and so does a torque.
  void push(BodyId body, const Vec3& force, const Vec3& point, std::optional<double> duration = {});
  /// Applies a torque from now on, in the world's axes. Torques add up.
  void twist(BodyId body, const Vec3& torque, std::optional<double> duration = {});
  /// These two act from now on. While several are in force, the latest holds.
  void grip(BodyId body, const Grip& grip);
  void servo(BodyId body, const Servo& servo);
  /// Gives a kinematic body a new path, from where it is now. The waypoints' times must be above 0.
  void follow(BodyId body, const Path& path);
  /// Ends the pulls, grips, servos, forces and torques that act on the body now.
  void release(BodyId body);

  void step();
  /// Steps, and returns what states() would have given at each of `shares` of the way (ascending, in (0, 1]).
  /// States between substeps are interpolated. Sampling never changes the run.
  std::vector<std::vector<BodyState>> step(std::span<const double> shares);

  [[nodiscard]] long long frame() const;  ///< steps taken
  [[nodiscard]] double time() const;
  [[nodiscard]] double step_time() const;  ///< seconds in one step
  [[nodiscard]] int substeps() const;      ///< per 1/60 s, in the last step
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] std::optional<int> device() const;  ///< CUDA's number for the GPU that it runs on, if it does

  [[nodiscard]] std::optional<BodyId> find(std::string_view name) const;
  [[nodiscard]] bool contains(BodyId body) const;
  /// A removed body keeps its name here through the next step at least, so that samples of it can be labelled.
  [[nodiscard]] std::string name(BodyId body) const;
  [[nodiscard]] double mass(BodyId body) const;   ///< infinite for a static or kinematic body
  [[nodiscard]] Vec3 inertia(BodyId body) const;  ///< about its own axes; likewise
  /// Of a moving body in that state, in the world's axes.
  [[nodiscard]] glm::dmat3 inertia_tensor(const BodyState& state) const;
  [[nodiscard]] Vec3 centre_of_mass(const BodyState& state) const;
  /// Takes the shape's points to the world. For a mesh those are the file's own, so it has the scale and the turn of
  /// `up` in it.
  [[nodiscard]] glm::dmat4 transform(const BodyState& state) const;

  /// What is in the world, as it stands. Events, and what the contacts remember, are left out.
  [[nodiscard]] Scene scene() const;
  /// Every moving body, asleep or awake.
  [[nodiscard]] std::vector<BodyState> states() const;
  /// Of any body or plane.
  [[nodiscard]] BodyState state(BodyId body) const;
  /// Of those that are whole, in the order that they were added.
  [[nodiscard]] std::vector<std::string> joint_names() const;
  [[nodiscard]] std::vector<JointState> joint_states(std::span<const std::string> joints) const;
  /// Since the world was made, in order of time.
  [[nodiscard]] std::vector<Break> breaks() const;
  [[nodiscard]] std::vector<GrainsDef> grains() const;
  /// Between rigid bodies, as of the end of the last step.
  [[nodiscard]] std::vector<Contact> contacts() const;
  /// From now on, or no longer. It makes steps slower, and changes no result.
  void record_impacts(bool recorded);
  /// Those of the last step, in order of time, if they are being recorded.
  [[nodiscard]] std::vector<Impact> impacts() const;
  /// Since the world was made.
  [[nodiscard]] std::vector<Pocketed> pocketed() const;
  /// The emitters, and then the sinks.
  [[nodiscard]] std::vector<Flow> flows() const;
  /// Of rigid bodies in these states, which are from the last step, and of all grains and soft bodies as they are now.
  [[nodiscard]] Totals totals(std::span<const BodyState> states) const;
  /// The nearest body or plane along the ray, other than one that it starts inside.
  [[nodiscard]] std::optional<RayHit> cast_ray(const Vec3& origin, const Vec3& direction,
                                               double max_distance = std::numeric_limits<double>::infinity()) const;
  /// The same for many rays, which meet loose grains too. One origin or one direction will do for all. A miss has an
  /// infinite distance. Neither it nor a grain has a body, so the index is -1.
  [[nodiscard]] std::vector<RayHit> cast_rays(std::span<const Vec3> origins, std::span<const Vec3> directions,
                                              double max_distance = std::numeric_limits<double>::infinity()) const;
  [[nodiscard]] Statistics statistics() const;
  /// The first of each kind since the world was made or loaded, in order of time. It does not wait for the device.
  [[nodiscard]] std::vector<Warning> warnings() const;
  /// Of every body and every contact's memory. Equal runs give equal hashes, on any back end.
  [[nodiscard]] std::uint64_t hash() const;

  [[nodiscard]] Snapshot snapshot() const;
  /// The run goes on exactly as it did from the snapshot, which may come from any world and back end.
  /// Ids that this world made after the snapshot was taken go stale.
  void restore(const Snapshot& snapshot);

  struct Engine;  ///< not part of the API

 private:
  friend Engine& engine_of(const World& world);
  friend class Batch;
  explicit World(std::unique_ptr<Engine> engine);
  std::unique_ptr<Engine> engine_;
};

}  // namespace clatter
