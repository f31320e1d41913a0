#include "world/poses.hpp"

#include "kernels/joints/placing.hpp"
#include "world/readout.hpp"
#include "world/saved.hpp"

namespace clatter::world {
namespace {

constexpr double position_unit = 0x1p-24;  // m
constexpr double rotation_unit = 0x1p-20;  // of a quaternion's component
constexpr double velocity_unit = 0x1p-12;  // m/s, and rad/s
// There may be very many grains and clusters, so theirs are only as fine as the eye needs.
constexpr double grain_unit = 0x1p-7;  // radii
constexpr double cluster_unit = 0x1p-10;
constexpr std::int64_t most_units = std::int64_t{1} << 54U;

constexpr std::size_t per_body = 14;
constexpr std::size_t per_grain = 3;
constexpr std::size_t per_cluster = 4;
constexpr std::size_t per_flowing_grain = 2;
constexpr std::size_t per_joint = 9;

/// A body's first number. One that a pocket took has `pocketed` plus the pocket's number.
enum Status : std::int64_t { present = 0, asleep = 1, removed = 2, pocketed = 3 };

void put(Poses& poses, std::initializer_list<double> values, double unit) {
  constexpr auto most = static_cast<double>(most_units);
  for (const double value : values) poses.push_back(std::llround(std::clamp(value / unit, -most, most)));
}
void put(Poses& poses, const Vec3& v, double unit) { put(poses, {v.x, v.y, v.z}, unit); }
void put(Poses& poses, const Quat& q, double unit) { put(poses, {q.w, q.x, q.y, q.z}, unit); }

Vec3 vector_in(std::span<const std::int64_t> numbers, double unit) {
  return Vec3(numbers[0], numbers[1], numbers[2]) * unit;
}

Quat rotation_in(std::span<const std::int64_t> numbers) {
  const Quat scaled(static_cast<double>(numbers[0]), vector_in(numbers.subspan(1), 1));
  model::require_valid(glm::dot(scaled, scaled) > 0, "a pose's orientation");
  return kernels::normalized(scaled);
}

/// Whether grains come and go, so that each has two more numbers.
bool has_flows(const model::Model& model) { return !model.emitters().empty() || !model.sinks().empty(); }

void take_flow(std::span<const std::int64_t> numbers, const model::Model& model, kernels::Grain& grain) {
  const float radius = kernels::number_of(static_cast<unsigned>(numbers[1]));
  model::require_valid(
      numbers[0] >= kernels::unborn && numbers[0] <= std::ssize(model.sinks()) && radius > 1e-9F && radius < 1e7F,
      "a grain's pose");
  const int material = model.grains().groups()[grain.group].material;
  const double density = material > 0 ? model.fixtures().materials[material - 1].density : MaterialDef{}.density;
  if (radius != grain.radius) grain.mass = static_cast<float>(model::mass_of_ball(radius, density));
  grain.gone = static_cast<int>(numbers[0]);
  grain.radius = radius;
}

void put_body(Poses& poses, const model::Model& model, int index, const kernels::Body& body) {
  const std::size_t end = poses.size() + per_body;
  if (body.mode == kernels::BodyMode::removed) {
    poses.push_back(body.group == kernels::no_index ? removed : pocketed + body.group);
  } else if (model.entries()[index].moves) {
    const BodyState state = state_of(model, index, body);
    poses.push_back(state.asleep ? asleep : present);
    put(poses, state.position, position_unit);
    put(poses, state.orientation, rotation_unit);
    put(poses, state.velocity, velocity_unit);
    put(poses, state.angular_velocity, velocity_unit);
  }
  poses.resize(end);
}

void take_body(std::span<const std::int64_t> numbers, const model::Model& model, int index, Persistent& persistent) {
  const model::Entry& entry = model.entries()[index];
  kernels::Body& body = persistent.bodies[index];
  const std::int64_t status = numbers[0];
  model::require_valid(status >= present && status < pocketed + std::ssize(model.pockets()) &&
                           (entry.present || status >= removed) &&
                           (status != asleep || (model.is_dynamic(index) && entry.group < 0)),
                       "a pose's status");
  if (status >= removed) {
    body.mode = kernels::BodyMode::removed;
    body.group = status == removed ? kernels::no_index : static_cast<int>(status - pocketed);
    if (entry.group >= 0) persistent.grains.groups[entry.group].gone = 1;
    return;
  }
  if (!entry.moves) return;
  const Quat orientation = rotation_in(numbers.subspan(4));
  body.position = vector_in(numbers.subspan(1), position_unit) + kernels::rotate(orientation, entry.centre());
  body.orientation = kernels::normalized(orientation * entry.axes());
  body.velocity = vector_in(numbers.subspan(8), velocity_unit);
  const Vec3 turning =
      kernels::rotate(kernels::reversed(body.orientation), vector_in(numbers.subspan(11), velocity_unit));
  body.angular_momentum = kernels::rotate(body.orientation, turning * Vec3(model.bodies()[index].inertia));
  if (body.mode == kernels::BodyMode::asleep) body.mode = kernels::BodyMode::awake;
  if (status == asleep) sleep_until_next_step(persistent, index);
}

/// Loads may be of any size, so they are the upper 24 bits of floats.
void put_joint(Poses& poses, const kernels::JointRecord& record) {
  const kernels::JointMeans means(record);
  poses.push_back(static_cast<int>(record.status));
  put(poses, {record.position}, rotation_unit);
  for (const double load :
       {means.effort, means.force.x, means.force.y, means.force.z, means.torque.x, means.torque.y, means.torque.z})
    poses.push_back(kernels::bits_of(static_cast<float>(load)) >> 8U);
}

void take_joint(std::span<const std::int64_t> numbers, model::Model& model, int index, kernels::JointRecord& record) {
  const auto status = static_cast<kernels::JointStatus>(std::clamp<std::int64_t>(numbers[0], 0, 2));
  const auto load = [&](int k) { return kernels::number_of(static_cast<unsigned>(numbers[2 + k]) << 8U); };
  for (int k = 0; k < 7; ++k) model::require_valid(std::isfinite(load(k)), "a joint's load");
  record.position = static_cast<double>(numbers[1]) * rotation_unit;
  record.time = 1;
  record.motor_impulse = load(0);
  record.impulse = {load(1), load(2), load(3)};
  record.angular_impulse = {load(4), load(5), load(6)};
  if (status == kernels::JointStatus::whole || record.status != kernels::JointStatus::whole) return;
  record.status = status;
  record.broken_at = static_cast<double>(model.frame());
  record.force = record.impulse;
  record.torque = record.angular_impulse;
  model.lose_joint(index);
}

}  // namespace

Poses poses_of(const World& world) {
  World::Engine& engine = engine_of(world);
  engine.flush();
  const Storage& storage = engine.storage;
  Poses poses;
  const std::vector<kernels::Body> bodies = storage.read_bodies();
  for (int i = 0; std::cmp_less(i, bodies.size()); ++i) put_body(poses, engine.model, i, bodies[i]);
  for (const kernels::JointRecord& record : storage.read_joints()) put_joint(poses, record);
  for (const kernels::Grain& grain : storage.read_grains()) put(poses, grain.position, grain_unit * grain.radius);
  for (const kernels::SoftCluster& cluster : storage.read_clusters())
    put(poses, Quat(cluster.orientation), cluster_unit);
  if (!has_flows(engine.model)) return poses;
  for (const kernels::Grain& grain : storage.read_grains())
    poses.insert(poses.end(), {grain.gone, kernels::bits_of(grain.radius)});
  return poses;
}

PosedWorld::PosedWorld(const World& world)
    : contents_(std::make_unique<Snapshot::Contents>(
          without_contacts(contents_of(world.snapshot()), engine_of(world).model.settings().contacts))) {}
PosedWorld::PosedWorld(PosedWorld&& other) noexcept = default;
PosedWorld& PosedWorld::operator=(PosedWorld&& other) noexcept = default;
PosedWorld::~PosedWorld() = default;

std::size_t PosedWorld::size() const {
  const Persistent& persistent = contents_->persistent;
  return per_body * persistent.bodies.size() + per_joint * persistent.joints.size() +
         (per_grain + (has_flows(contents_->model) ? per_flowing_grain : 0)) * persistent.grains.records.grains.size() +
         per_cluster * persistent.grains.records.clusters.size();
}

void PosedWorld::step_to(const Poses& poses) {
  const auto in_range = [](std::int64_t number) { return number >= -most_units && number <= most_units; };
  model::require_valid(poses.size() == size() && std::ranges::all_of(poses, in_range), "a pose");
  std::span<const std::int64_t> rest = poses;
  const auto next = [&](std::size_t count) { return std::exchange(rest, rest.subspan(count)).first(count); };
  Persistent& persistent = contents_->persistent;
  for (int i = 0; std::cmp_less(i, persistent.bodies.size()); ++i)
    take_body(next(per_body), contents_->model, i, persistent);
  for (int i = 0; std::cmp_less(i, persistent.joints.size()); ++i)
    take_joint(next(per_joint), contents_->model, i, persistent.joints[i]);
  std::vector<kernels::Grain>& grains = persistent.grains.records.grains;
  for (std::size_t i = 0; has_flows(contents_->model) && i < grains.size(); ++i)
    take_flow(rest.last(per_flowing_grain * (grains.size() - i)), contents_->model, grains[i]);
  for (kernels::Grain& grain : grains) {
    const Vec3 position = vector_in(next(per_grain), grain_unit * grain.radius);
    grain.velocity = (position - grain.position) / step_seconds;
    grain.position = position;
  }
  for (kernels::SoftCluster& cluster : persistent.grains.records.clusters)
    cluster.orientation = glm::quat(rotation_in(next(per_cluster)));
  contents_->model.end_frame(persistent.bodies);
  while (!contents_->model.begins_beats(1)) contents_->model.end_frame({});
}

void PosedWorld::wait() {
  contents_->model.end_frame({});
  while (!contents_->model.begins_beats(1)) contents_->model.end_frame({});
}

Snapshot PosedWorld::snapshot() const { return Snapshot(std::make_shared<const Snapshot::Contents>(*contents_)); }

}  // namespace clatter::world
