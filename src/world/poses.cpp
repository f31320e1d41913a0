#include "world/poses.hpp"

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
  model::insist(glm::dot(scaled, scaled) > 0, "a pose's orientation");
  return kernels::normalized(scaled);
}

void put_body(Poses& poses, const model::Model& model, int index, const kernels::Body& body) {
  const std::size_t end = poses.size() + per_body;
  if (body.mode == kernels::Mode::removed) {
    poses.push_back(body.group == kernels::nobody ? removed : pocketed + body.group);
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

void take_body(std::span<const std::int64_t> numbers, const model::Model& model, int index, Lasting& lasting) {
  const model::Entry& entry = model.entries()[index];
  kernels::Body& body = lasting.bodies[index];
  const std::int64_t status = numbers[0];
  model::insist(status >= present && status < pocketed + std::ssize(model.pockets()) &&
                    (entry.present || status >= removed) &&
                    (status != asleep || (model.yields(index) && entry.group < 0)),
                "a pose's status");
  if (status >= removed) {
    body.mode = kernels::Mode::removed;
    body.group = status == removed ? kernels::nobody : static_cast<int>(status - pocketed);
    if (entry.group >= 0) lasting.grains.groups[entry.group].gone = 1;
    return;
  }
  if (!entry.moves) return;
  const Quat orientation = rotation_in(numbers.subspan(4));
  body.position = vector_in(numbers.subspan(1), position_unit) + kernels::rotate(orientation, entry.centre());
  body.orientation = kernels::normalized(orientation * entry.axes());
  body.velocity = vector_in(numbers.subspan(8), velocity_unit);
  const Vec3 turning =
      kernels::rotate(kernels::reversed(body.orientation), vector_in(numbers.subspan(11), velocity_unit));
  body.spin = kernels::rotate(body.orientation, turning * Vec3(model.bodies()[index].inertia));
  if (body.mode == kernels::Mode::asleep) body.mode = kernels::Mode::awake;
  if (status == asleep) sleep_until_next_step(lasting, index);
}

Snapshot::Contents without_contacts(const World& world) {
  model::Saved saved = saved_from(contents_of(world.snapshot()));
  saved.solver.reset();
  return snapshot_from(saved);
}

}  // namespace

Poses poses_of(const World& world) {
  World::Engine& engine = engine_of(world);
  engine.flush();
  const Storage& storage = engine.storage;
  Poses poses;
  const std::vector<kernels::Body> bodies = storage.read_bodies();
  for (int i = 0; std::cmp_less(i, bodies.size()); ++i) put_body(poses, engine.model, i, bodies[i]);
  for (const kernels::Grain& grain : storage.read_grains()) put(poses, grain.position, grain_unit * grain.radius);
  for (const kernels::SoftCluster& cluster :
       storage.arrays.read(storage.state.grains.clusters, storage.state.model.grains.cluster_count))
    put(poses, Quat(cluster.orientation), cluster_unit);
  return poses;
}

Puppet::Puppet(const World& world) : contents_(std::make_unique<Snapshot::Contents>(without_contacts(world))) {}
Puppet::Puppet(Puppet&& other) noexcept = default;
Puppet& Puppet::operator=(Puppet&& other) noexcept = default;
Puppet::~Puppet() = default;

std::size_t Puppet::size() const {
  const Lasting& lasting = contents_->lasting;
  return per_body * lasting.bodies.size() + per_grain * lasting.grains.records.grains.size() +
         per_cluster * lasting.grains.records.clusters.size();
}

void Puppet::step_to(const Poses& poses) {
  const auto in_range = [](std::int64_t number) { return number >= -most_units && number <= most_units; };
  model::insist(poses.size() == size() && std::ranges::all_of(poses, in_range), "a pose");
  std::span<const std::int64_t> rest = poses;
  const auto next = [&](std::size_t count) { return std::exchange(rest, rest.subspan(count)).first(count); };
  Lasting& lasting = contents_->lasting;
  for (int i = 0; std::cmp_less(i, lasting.bodies.size()); ++i) take_body(next(per_body), contents_->model, i, lasting);
  for (kernels::Grain& grain : lasting.grains.records.grains) {
    const Vec3 position = vector_in(next(per_grain), grain_unit * grain.radius);
    grain.velocity = (position - grain.position) / step_seconds;
    grain.position = position;
  }
  for (kernels::SoftCluster& cluster : lasting.grains.records.clusters)
    cluster.orientation = glm::quat(rotation_in(next(per_cluster)));
  contents_->model.end_frame(lasting.bodies);
}

void Puppet::wait() { contents_->model.end_frame({}); }

Snapshot Puppet::snapshot() const { return Snapshot(std::make_shared<const Snapshot::Contents>(*contents_)); }

}  // namespace clatter::world
