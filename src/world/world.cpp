// The public face of the engine: checks on arguments, and calls into the model and the step.
#include "clatter/world.hpp"

#include <fmt/format.h>

#include "clatter/limits.hpp"
#include "model/checks.hpp"
#include "world/engine.hpp"
#include "world/readout.hpp"

namespace clatter {
namespace {

BodyDef with_set_mass(BodyDef body, const model::Entry& entry) {
  if (!entry.mass) return body;
  body.mass = entry.mass;
  if (body.inertia) *body.inertia *= *entry.mass / entry.defined_mass;
  body.inertia_products *= *entry.mass / entry.defined_mass;
  return body;
}

/// In the frame that the kernels use.
Vec3 own_point(const model::Model& model, const BodyState& body, const Vec3& point) {
  base::check_point("point", point);
  const model::Entry& entry = model.entries()[body.id.index];
  const Vec3 seen = kernels::rotate(kernels::reversed(body.orientation), point - body.position);
  return kernels::rotate(kernels::reversed(entry.axes()), seen - entry.centre());
}

}  // namespace

const Snapshot::Contents& contents_of(const Snapshot& snapshot) {
  if (!snapshot.contents_) throw InputError("the snapshot is empty: it has been moved from");
  return *snapshot.contents_;
}

World::World(const Scene& scene, const RunOptions& options)
    : engine_(std::make_unique<Engine>(scene, backend::open(options.backend, options.threads, options.device))) {}
World::World(std::unique_ptr<Engine> engine) : engine_(std::move(engine)) {}
World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

World::Engine& engine_of(const World& world) { return *world.engine_; }

void World::add(const MaterialDef& material) { engine_->model.add(material); }
BodyId World::add(const BodyDef& body) { return engine_->model.add(body); }
BodyId World::add(const PlaneDef& plane) { return engine_->model.add(plane); }
std::vector<BodyId> World::add(const TowerDef& tower) { return engine_->model.add(tower); }
void World::add(const GrainsDef& grains) { engine_->model.add(grains); }
void World::add(const PocketDef& pocket) { engine_->model.add(pocket); }
void World::add(const EventDef& event) { engine_->model.add(event); }
void World::remove(BodyId body) { engine_->model.remove(engine_->model.index_of(body)); }
void World::add(const EmitterDef& emitter) { engine_->model.add(emitter); }
void World::add(const SinkDef& sink) { engine_->model.add(sink); }

void World::release(BodyId body) {
  engine_->model.release(engine_->model.index_of(body));
  if (!engine_->model.is_commanded()) return;
  engine_->flush();
  engine_->storage.arrays.set(engine_->storage.state.model.commands, body.index, {});
}

void World::set_state(const BodyState& state) {
  const std::string& name = engine_->model.entries()[engine_->model.index_of(state.id)].name;
  base::check_point("position", state.position);
  base::check_rotation(state.orientation);
  base::check_range("velocity", state.velocity, base::ranges::speed);
  base::check_range("angular_velocity", state.angular_velocity, base::ranges::angular_speed);
  const Quat q = kernels::normalized(state.orientation);
  const auto& [x, v, w] = std::tie(state.position, state.velocity, state.angular_velocity);
  const std::array row{x.x, x.y, x.z, q.w, q.x, q.y, q.z, v.x, v.y, v.z, w.x, w.y, w.z};
  engine_->exchanger.set_states({{{engine_.get(), 0}}, {&name, 1}}, {row.data(), {1, 1, row.size()}});
}

void World::set_mass(BodyId body, double mass) {
  const std::string& name = engine_->model.entries()[engine_->model.index_of(body)].name;
  engine_->exchanger.set_masses({{{engine_.get(), 0}}, {&name, 1}}, {&mass, {1, 1, 1}});
}

void World::set_friction(const std::string& material, double friction) {
  engine_->exchanger.set_frictions({{{engine_.get(), 0}}, {&material, 1}}, {&friction, {1, 1, 1}});
}

void World::drive(BodyId body, const Pull& pull) {
  engine_->model.schedule(engine_->model.index_of(body), static_cast<double>(frame()), pull);
}

void World::push(BodyId body, const Vec3& force, const Vec3& point, std::optional<double> duration) {
  engine_->model.schedule(body.index, static_cast<double>(frame()), Force{force, duration.value_or(step_time())},
                          own_point(engine_->model, state(body), point));
}

void World::grip(BodyId body, const Grip& grip) {
  Grip own = grip;
  own.point = own_point(engine_->model, state(body), grip.point);
  engine_->model.schedule(body.index, static_cast<double>(frame()), own);
}

void World::twist(BodyId body, const Vec3& torque, std::optional<double> duration) {
  engine_->model.schedule(engine_->model.index_of(body), static_cast<double>(frame()),
                          Torque{torque, duration.value_or(step_time())});
}

void World::servo(BodyId body, const Servo& servo) {
  engine_->model.schedule(engine_->model.index_of(body), static_cast<double>(frame()), servo);
}

void World::follow(BodyId body, const Path& path) { engine_->model.follow(state(body), path); }

void World::step() { engine_->step({}); }

std::vector<std::vector<BodyState>> World::step(std::span<const double> shares) {
  double last = 0;
  for (const double share : shares) {
    if (!(share > last) || share > 1) throw base::KeyError("shares", "they must ascend, from above 0 to at most 1");
    last = share;
  }
  const std::size_t count = engine_->model.bodies().size();
  if (shares.size() * count > limits::samples) {
    throw InputError(fmt::format("{} samples of {} bodies in one step are over the limit of {}; sample less often",
                                 shares.size(), count, limits::samples));
  }
  const std::span<const double> inside = last == 1 ? shares.first(shares.size() - 1) : shares;
  engine_->step(inside);

  const std::vector<kernels::Sample> samples = std::move(engine_->samples);
  std::vector<std::vector<BodyState>> result(inside.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (!kernels::is_reported(samples[i].mode)) continue;
    result[i / count].push_back(
        world::state_of(engine_->model, static_cast<int>(i % count), samples[i], inside[i / count]));
  }
  if (last == 1) result.push_back(states());
  return result;
}

long long World::frame() const { return engine_->model.frame(); }
double World::time() const { return static_cast<double>(frame()) / engine_->model.step_rate(); }
double World::step_time() const { return engine_->model.step_time(); }
int World::substeps() const {
  const auto rank = [](const model::Clock& clock) {
    return std::pair(clock.substep_control.resting == 0, clock.substep_control.substeps);
  };
  return std::ranges::max(engine_->groups.clocks(), {}, rank).substep_control.substeps;
}

Backend World::backend() const { return engine_->device->kind(); }
std::optional<int> World::device() const { return engine_->device->number(); }
std::optional<BodyId> World::find(std::string_view name) const { return engine_->model.find(name); }

bool World::contains(BodyId body) const {
  const model::Entry* entry = engine_->model.entry_of(body);
  return entry != nullptr && entry->present;
}

std::string World::name(BodyId body) const {
  const model::Entry* entry = engine_->model.entry_of(body);
  return entry != nullptr ? entry->name : engine_->model.entries()[engine_->model.index_of(body)].name;
}

double World::mass(BodyId body) const {
  const int index = engine_->model.index_of(body);
  return engine_->model.is_dynamic(index) ? engine_->model.bodies()[index].mass
                                          : std::numeric_limits<double>::infinity();
}

Vec3 World::inertia(BodyId body) const {
  if (std::isinf(mass(body))) return Vec3(mass(body));
  BodyState upright{};
  upright.id = body;
  upright.orientation = {1, 0, 0, 0};
  const glm::dmat3 tensor = inertia_tensor(upright);
  return {tensor[0][0], tensor[1][1], tensor[2][2]};
}

glm::dmat3 World::inertia_tensor(const BodyState& state) const {
  return world::inertia_tensor(engine_->model, engine_->model.index_of(state.id), state.orientation);
}

Vec3 World::centre_of_mass(const BodyState& state) const {
  return state.position +
         kernels::rotate(state.orientation, engine_->model.entries()[engine_->model.index_of(state.id)].centre());
}

glm::dmat4 World::transform(const BodyState& state) const {
  const model::Entry& entry = engine_->model.entries()[engine_->model.index_of(state.id)];
  const auto* body = std::get_if<BodyDef>(entry.definition.get());
  const Mesh* mesh = body != nullptr ? std::get_if<Mesh>(&body->shape) : nullptr;
  glm::dmat4 matrix(glm::mat3_cast(state.orientation) *
                    (mesh != nullptr ? shapes::placement_of(*mesh) : glm::dmat3(1)));
  matrix[3] = {state.position, 1};
  return matrix;
}

Scene World::scene() const {
  engine_->flush();
  const model::Model& model = engine_->model;
  Scene scene = model.fixtures();
  const std::vector<kernels::Body> bodies = engine_->storage.read_bodies();
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const model::Entry& entry = model.entries()[i];
    if (!entry.present) continue;
    if (const auto* plane = std::get_if<PlaneDef>(entry.definition.get())) {
      scene.planes.emplace_back(*plane).name = entry.name;
    } else {
      scene.bodies.push_back(
          with_set_mass(model.definition_of(world::state_of(model, static_cast<int>(i), bodies[i])), entry));
    }
  }
  const std::vector<kernels::JointRecord> joints = engine_->storage.read_joints();
  for (int i = 0; std::cmp_less(i, joints.size()); ++i) {
    if (model.joints()[i].whole) scene.joints.push_back(model.definition_of(i, joints[i], bodies));
  }
  if (!find(scene.view.cue)) scene.view.cue.clear();
  scene.grains = grains();
  std::erase_if(scene.grains, [](const GrainsDef& group) { return group.grains.empty(); });
  for (const model::Sink& sink : model.sinks()) scene.sinks.push_back(sink.definition);
  for (const model::Emitter& emitter : model.emitters()) {
    EmitterDef rest = emitter.definition;
    rest.duration -= std::max(time() - rest.time, 0.0);
    rest.time = std::max(rest.time - time(), 0.0);
    if (rest.duration > 0) scene.emitters.push_back(rest);
  }
  return scene;
}

std::vector<BodyState> World::states() const {
  engine_->flush();
  const std::vector<kernels::Body> bodies = engine_->storage.read_bodies();
  std::vector<BodyState> result;
  result.reserve(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (kernels::is_reported(bodies[i].mode))
      result.push_back(world::state_of(engine_->model, static_cast<int>(i), bodies[i]));
  }
  return result;
}

BodyState World::state(BodyId body) const {
  const int index = engine_->model.index_of(body);
  engine_->flush();
  if (!engine_->model.entries()[index].moves) engine_->groups.sum_loads();
  return world::state_of(engine_->model, index, engine_->storage.arrays.at(engine_->storage.state.bodies, index));
}

std::vector<GrainsDef> World::grains() const {
  engine_->flush();
  std::vector<GrainsDef> groups;
  for (world::LooseGrains& loose : world::read_grains(engine_->model, engine_->storage))
    groups.push_back(std::move(loose.group));
  return groups;
}

std::vector<Flow> World::flows() const {
  engine_->flush();
  return engine_->model.flows(engine_->model.sinks().empty() ? std::vector<kernels::Grain>()
                                                             : engine_->storage.read_grains());
}

std::vector<Contact> World::contacts() const {
  engine_->gather();
  return world::read_contacts(engine_->model, engine_->storage);
}

void World::record_impacts(bool recorded) {
  constexpr int first_capacity = 256;
  engine_->storage.reserve_log(recorded ? std::max(engine_->storage.state.group.log_capacity, first_capacity) : 0);
  if (!recorded) engine_->impacts.clear();
}

std::vector<Impact> World::impacts() const { return world::impacts_of(engine_->model, engine_->impacts); }
std::vector<Pocketed> World::pocketed() const { return engine_->model.pocketed(); }

Totals World::totals(std::span<const BodyState> states) const {
  engine_->flush();
  return world::read_totals(engine_->model, engine_->storage, states);
}

Statistics World::statistics() const {
  engine_->gather();
  Statistics statistics = world::read_statistics(engine_->model, engine_->storage);
  statistics.warnings = warnings();
  statistics.step_groups = static_cast<int>(engine_->groups.clocks().size());
  return statistics;
}

std::vector<Warning> World::warnings() const { return engine_->model.warnings(); }

std::uint64_t World::hash() const {
  engine_->gather();
  base::Digest digest;
  digest.add(frame());
  for (const model::Clock& clock : engine_->groups.clocks()) digest.add(clock.substep_control);
  for (const base::Digest& body : world::digest_bodies(engine_->model, engine_->storage)) digest.add(body.value());
  return digest.value();
}

Snapshot World::snapshot() const {
  engine_->flush();
  return Snapshot(std::make_shared<const Snapshot::Contents>(
      Snapshot::Contents{engine_->model, engine_->groups.read(), engine_->failure}));
}

void World::restore(const Snapshot& snapshot) {
  const Snapshot::Contents& contents = contents_of(snapshot);
  engine_->restore(contents.model, contents.persistent, contents.failure);
}

}  // namespace clatter
