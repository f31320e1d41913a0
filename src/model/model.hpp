// The host's description of a world: names, materials, shapes and what is scheduled. It holds no device memory,
// so a snapshot is a copy of it. Edits wait here as `Changes` until the device needs them.
#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "clatter/world.hpp"
#include "kernels/data/model.hpp"
#include "model/flows.hpp"
#include "model/grain_model.hpp"
#include "model/joinery.hpp"
#include "model/route.hpp"
#include "shapes/surface_plan.hpp"
#include "shapes/voxel_plan.hpp"

namespace clatter::model {

struct Entry {
  std::string name;
  unsigned generation = 0;
  bool present = true;
  bool moves = true;
  std::shared_ptr<const shapes::Solid> solid{};  // of its shape, unless that is a plain box or sphere
  int group = -1;                                // of a soft body's grains
  std::shared_ptr<const std::variant<BodyDef, PlaneDef>> definition{};  // as it was added, but for its path
  /// Mixed into the generation of its BodyId, so that the id of another body in the same place of another world does
  /// not fit. It is zero for a body from a checkpoint that has no tags.
  unsigned id_tag = 0;
  /// Once its mass has been set: that, and the mass and moment that its definition gives.
  std::optional<double> mass{};
  float defined_mass = 0, defined_moment = 0;

  /// Where the body's frame lies in the one that users see.
  [[nodiscard]] Vec3 centre() const { return solid ? solid->geometry.centre : Vec3(0); }
  [[nodiscard]] Quat axes() const { return solid ? solid->geometry.axes : Quat(1, 0, 0, 0); }
  [[nodiscard]] bool has_collision_shape() const {
    const auto* body = std::get_if<BodyDef>(definition.get());
    return body != nullptr && body->collision;
  }
};

struct Changes {
  std::vector<std::pair<int, kernels::Body>> added;
  std::vector<int> removed;
  bool tables = true;  // materials or planes
  bool actions = true;
  bool tracks = true;
  NewGrains grains{};
  std::vector<kernels::JointRecord> joints{};  // that have been added
  bool mechanisms = false;                     // a joint has been lost, or given another motor

  /// Whether there is more to them than actions.
  [[nodiscard]] bool is_lasting() const {
    return tables || tracks || !added.empty() || !removed.empty() || !joints.empty() || mechanisms;
  }
};

class Outline;
struct Saved;

struct SavedBody;
struct SavedSolver;

class Model {
 public:
  /// Checks the whole scene. Errors are KeyErrors with keys such as "body.3.size".
  /// `written_out`, if there is one, gets the planes, bodies and grains that the scene comes to.
  /// Its ids have generations above `last_generation`.
  explicit Model(const Scene& scene, Scene* written_out = nullptr, unsigned last_generation = 0);

  // These two are in saved.cpp.
  /// Checks it all. `bodies` gets the state that the definitions give, and no changes are left waiting.
  Model(const Saved& saved, std::vector<kernels::Body>& bodies);
  /// Fills in all that does not come from the device.
  void save(Saved& saved) const;

  // Each of these either succeeds or throws and changes nothing.
  void add(const MaterialDef& material);
  void add(const PairDef& pair);
  BodyId add(const BodyDef& body);
  BodyId add(const PlaneDef& plane);
  std::vector<BodyId> add(const TowerDef& tower);
  void add(const GrainsDef& grains);
  void add(const PocketDef& pocket);
  void add(const EventDef& event);
  void add(const EmitterDef& emitter);
  void add(const SinkDef& sink);
  void add(const Camera& camera);
  void add(const LightDef& light);
  void remove(int index);

  // These are in joints.cpp and glue.cpp, and return the names of new joints.
  std::string add(const JointDef& definition, const BodySource& state_of);
  std::vector<std::string> add(const GlueDef& glue, const BodySource& state_of);
  std::vector<std::string> add(const Robot& robot);
  /// The caller takes the record to the device. `position` is the joint's.
  void set_motor(int number, const Motor& motor, double position, kernels::JointRecord& record);
  void lose_joint(int number);
  [[nodiscard]] const std::vector<Joint>& joints() const { return joints_; }
  /// The last that had the name.
  [[nodiscard]] std::optional<int> find_joint(const std::string& name) const;
  [[nodiscard]] int joint_named(const char* key, const std::string& name) const;
  [[nodiscard]] int whole_joint_named(const std::string& name) const;
  /// They are made again only when they are asked for, and the pointer then changes.
  const std::shared_ptr<const JointTables>& joint_tables();
  /// The joint as it stands.
  [[nodiscard]] JointDef definition_of(int number, const kernels::JointRecord& record,
                                       std::span<const kernels::Body> bodies) const;

  void schedule(int index, double start, const Pull& pull);
  void schedule(int index, double start, const Force& force, const glm::vec3& point);
  void schedule(int index, double start, const Grip& grip);  // with its point in the body's frame
  void schedule(int index, double start, const Torque& torque);
  void schedule(int index, double start, const Servo& servo);
  void follow(const BodyState& body, const Path& path);
  void release(int index);

  // These leave no Changes. The caller takes them to the device.
  void set_mass(int index, double mass);
  void set_friction(int material, double friction);
  /// From now on the device has a Command for each body.
  void take_commands() { commanded_ = true; }
  /// Goes back to frame 0, with the actions and warnings that it had then.
  void rewind(const std::vector<kernels::Action>& actions, std::size_t warnings);

  // These three are in flows.cpp. They take all the world's grains.
  /// Adds the places that the emitters lack for the next frame, and returns whether there were any.
  bool make_room(std::span<const kernels::Grain> grains);
  /// Makes that frame's grains, and returns the span of those that have changed.
  std::span<kernels::Grain> emit(std::span<kernels::Grain> grains, std::span<const kernels::Body> bodies);
  [[nodiscard]] std::vector<Flow> flows(std::span<const kernels::Grain> grains) const;
  /// Whether an emitter has grains to make in the next frame.
  [[nodiscard]] bool is_emitting() const;

  /// Counts the frame, and forgets the actions that are over. `bodies` may be empty if none can have been removed.
  void end_frame(const std::vector<kernels::Body>& bodies);
  /// Whether an event may have removed a body in the frame that has just run.
  [[nodiscard]] bool removal_is_due() const;

  /// Throws unless the id names a body that is there.
  [[nodiscard]] int index_of(BodyId id) const;
  [[nodiscard]] BodyId id_of(int index) const { return {index, entries_[index].generation ^ entries_[index].id_tag}; }
  /// The bodies are numbered first, and then the groups of grains.
  [[nodiscard]] std::string name_of(std::size_t number) const;
  [[nodiscard]] const Entry* entry_of(BodyId id) const;
  [[nodiscard]] std::optional<BodyId> find(std::string_view name) const;

  /// The body in that state, with what is left of its path.
  [[nodiscard]] BodyDef definition_of(const BodyState& state) const;
  /// No id made from now on equals one that was made with a generation up to this.
  void skip_generations(unsigned last) { last_generation_ = std::max(last_generation_, last); }
  [[nodiscard]] unsigned last_generation() const { return last_generation_; }

  /// Keeps the first of each kind.
  void warn(Warning warning);
  [[nodiscard]] bool has_warned(std::string_view kind) const {
    return std::ranges::count(warnings_, kind, &Warning::kind) > 0;
  }
  [[nodiscard]] const std::vector<Warning>& warnings() const { return warnings_; }
  [[nodiscard]] float heaviest() const { return heaviest_ > 0 ? heaviest_ : 1; }
  [[nodiscard]] float least_radius() const { return least_radius_; }
  [[nodiscard]] float least_middle_depth() const { return least_middle_depth_; }

  /// Hands over the edits since the last call, with the actions sorted as the kernels need them.
  Changes take_changes();
  [[nodiscard]] bool has_changes() const { return changes_.actions || changes_.is_lasting(); }
  /// Whether a body has gone, and its place has not been taken.
  [[nodiscard]] bool has_free_places() const { return !free_.empty(); }
  [[nodiscard]] bool is_commanded() const { return commanded_; }
  /// The host cannot foresee how far grains, motors or commanded bodies go, so it does not split them into step groups.
  [[nodiscard]] bool is_one_group() const { return commanded_ || grains_.count() > 0 || !joints_.empty(); }
  [[nodiscard]] bool has_belts() const { return has_belts_; }
  [[nodiscard]] const std::vector<Emitter>& emitters() const { return emitters_; }
  [[nodiscard]] const std::vector<Sink>& sinks() const { return sinks_; }
  [[nodiscard]] int material_of(const std::string& key, const std::string& name) const;

  /// Settings, materials, pairs, pockets, cameras, lights and the view.
  [[nodiscard]] const Scene& fixtures() const { return fixtures_; }
  [[nodiscard]] const WorldDef& settings() const { return fixtures_.world; }
  [[nodiscard]] const std::vector<Route>& routes() const { return routes_; }
  /// Whether forces can move it.
  [[nodiscard]] bool is_dynamic(int index) const {
    return entries_[index].moves && bodies_[index].track == kernels::no_index;
  }
  [[nodiscard]] long long frame() const { return frame_; }
  [[nodiscard]] int step_rate() const { return settings().step_rate; }
  [[nodiscard]] double step_time() const { return 1.0 / step_rate(); }
  /// Whether the next frame is the first of every so many beats.
  [[nodiscard]] bool begins_beats(int beats) const {
    return kernels::is_beat(frame_, step_rate()) && kernels::beats_before(frame_, step_rate()) % beats == 0;
  }
  [[nodiscard]] double cell_size() const { return cell_size_; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::vector<kernels::BodyModel>& bodies() const { return bodies_; }
  [[nodiscard]] const std::vector<int>& planes() const { return planes_; }
  [[nodiscard]] const std::vector<kernels::ContactMaterial>& materials() const { return materials_; }
  [[nodiscard]] const std::vector<kernels::MaterialOverride>& overrides() const { return overrides_; }
  [[nodiscard]] const std::vector<kernels::Action>& actions() const { return actions_; }
  [[nodiscard]] const std::vector<kernels::Pocket>& pockets() const { return pockets_; }
  [[nodiscard]] const std::vector<Pocketed>& pocketed() const { return pocketed_; }
  [[nodiscard]] const GrainModel& grains() const { return grains_; }
  [[nodiscard]] const shapes::VoxelPlan& voxels() const { return voxels_; }
  [[nodiscard]] const shapes::SurfacePlan& surface_plan() const { return surface_plan_; }
  /// How many particles a rigid body is drawn with. `shape` is its voxelization as the device has it.
  [[nodiscard]] int particles_of(int index, const kernels::Voxelization& shape) const;

 private:
  [[nodiscard]] Surroundings surroundings(int material) const;
  void take_back_flows(const Saved& saved);
  void check_name_free(const std::string& name) const;
  void check_room(long long count) const;
  void check_moves(int index) const;
  unsigned group_bit(const char* key, const std::string& name);
  /// What a definition comes to, before it has a place.
  struct Prepared {
    kernels::BodyModel model;
    std::shared_ptr<const shapes::Solid> solid;
    std::shared_ptr<const shapes::SoftLattice> lattice;
    kernels::Body state;
    std::optional<Route> route;
  };
  shapes::Geometry measure(const Shape& shape, const shapes::SolidRequest& request);
  shapes::SolidRequest request_for(const BodyDef& body);
  std::shared_ptr<const shapes::Solid> solid_for(const BodyDef& body);
  Prepared prepare(const BodyDef& body);
  Prepared prepare(const PlaneDef& plane);
  void set_out(const BodyDef& body, Prepared& prepared) const;
  /// Returns the number of its track.
  int add_route(int index, Route route);
  BodyId place(const BodyDef& body);
  /// Finds its middle, and warns if its walls are too thin.
  void prepare_watch(const BodyDef& body, Prepared& prepared);
  [[nodiscard]] int next_place() const;
  [[nodiscard]] double height_of(const Vec3& point) const;
  // These two are for a scene only.
  void check_limits(const Scene& scene);
  void lay_out(const FillDef& fill, int number);
  BodyId insert(std::string name, const char* stem, const kernels::BodyModel& model, const kernels::Body& body);
  Prepared take_back(const SavedBody& body);
  void take_back_lists(const Saved& saved);
  void take_back_routes(const SavedSolver& solver);
  void retire(int index);

  [[nodiscard]] int body_named(const char* key, const std::string& name) const;
  [[nodiscard]] std::vector<int> bodies_like(const std::vector<std::string>& patterns) const;
  /// Of a body that is among the Changes, from place `first` on.
  [[nodiscard]] kernels::Body added_state(int body, std::size_t first) const;
  [[nodiscard]] bool has_whole_joint(const std::string& name) const;
  void check_ends(const kernels::JointSeat& seat) const;
  void check_joint_room(std::size_t count) const;
  /// A scene's own joints begin at `first`.
  void check_loops(std::size_t first) const;
  [[nodiscard]] Joint seated(const JointDef& definition, const BodySource& state_of) const;
  void keep(Joint joint);
  /// Keeps it, and gives it a record.
  void enrol(Joint joint);
  void take_back_joints(const Saved& saved);
  [[nodiscard]] Outline outline_of(int body, const kernels::Body& state) const;
  [[nodiscard]] std::vector<Joint> bonds_among(const std::vector<int>& bodies, const GlueDef& glue,
                                               const BodySource& state_of) const;
  /// They must be the last that were added.
  void glue_added(const std::vector<BodyId>& ids, const GlueDef& glue);
  BodyId add_in_pieces(const BodyDef& body);

  Scene fixtures_;
  unsigned last_generation_ = 0;
  std::vector<std::string> groups_{"default"};
  std::vector<Route> routes_;
  long long frame_ = 0;
  double cell_size_ = std::numeric_limits<double>::infinity();
  int towers_ = 0;
  long long unnamed_ = 0;
  std::vector<Entry> entries_;
  std::vector<kernels::BodyModel> bodies_;
  std::unordered_map<std::string, int> names_;
  std::deque<std::pair<long long, int>> free_;  // the frame from which a place may be used again, and the place
  std::vector<int> planes_;
  std::unordered_map<std::string, int> material_numbers_;
  std::vector<double> densities_;
  std::vector<kernels::ContactMaterial> materials_;
  std::vector<kernels::MaterialOverride> overrides_;
  std::vector<kernels::Action> actions_;
  shapes::VoxelPlan voxels_;
  shapes::SurfacePlan surface_plan_;
  std::vector<kernels::Pocket> pockets_;
  std::vector<Pocketed> pocketed_;
  std::vector<Warning> warnings_;
  float heaviest_ = 0, least_middle_depth_ = kernels::runaway, least_radius_ = kernels::runaway;
  GrainModel grains_;
  std::vector<Emitter> emitters_;
  std::vector<Sink> sinks_;
  bool has_belts_ = false, commanded_ = false;
  double lowest_ = std::numeric_limits<double>::infinity();
  std::unordered_map<std::string, unsigned> assemblies_;
  std::vector<Joint> joints_;
  std::unordered_map<std::string, int> joint_numbers_;
  std::unordered_set<int> jointed_;                  // bodies that have or have had a joint
  std::shared_ptr<const JointTables> joint_tables_;  // null while they are out of date
  Changes changes_;
  bool building_ = true;          // from a scene, which fails whole
  Scene* written_out_ = nullptr;  // during construction
};

}  // namespace clatter::model
