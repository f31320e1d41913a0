// Building a model: materials and bodies. What happens to them over time is in schedule.cpp.
#include "world/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "clatter/limits.hpp"
#include "world/checks.hpp"
#include "world/words.hpp"

namespace clatter::world {
namespace {

/// Runs `work`, and puts `prefix` before the key of any error in it that is not about the world's settings.
template <class Prefix, class Work>
void under(const Prefix& prefix, const Work& work) {
  try {
    work();
  } catch (const KeyError& error) {
    if (error.key().starts_with("world.")) throw;
    throw KeyError(prefix() + "." + error.key(), error.problem());
  }
}

template <class Definition>
void add_all(Model& model, const char* table, const std::vector<Definition>& definitions) {
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    under([&] { return fmt::format("{}.{}", table, i); }, [&] { model.add(definitions[i]); });
  }
}

/// The shortest turn that takes +y to the unit vector `normal`.
Quat turn_up_to(const Vec3& normal) {
  // Going by way of -y keeps a normal that points down exact.
  if (normal.y < 0) return kernels::normalized(Quat(1 - normal.y, -normal.z, 0, normal.x)) * Quat(0, 1, 0, 0);
  return kernels::normalized(Quat(1 + normal.y, normal.z, 0, -normal.x));
}

}  // namespace

Model::Model(const Scene& scene) : settings_(scene.world) {
  under([] { return std::string("world"); }, [&] { check(scene.world); });
  auto count = static_cast<long long>(scene.planes.size()) + static_cast<long long>(scene.bodies.size());
  for (std::size_t i = 0; i < scene.towers.size(); ++i) {
    under([&] { return fmt::format("tower.{}", i); },
          [&] {
            check(scene.towers[i]);
            count += static_cast<long long>(shapes::tower_slots) * scene.towers[i].levels;
            if (count > limits::bodies)
              throw KeyError(
                  "levels", fmt::format("this takes the scene over the limit of {} bodies; use fewer", limits::bodies));
          });
  }
  check_room(count);

  add(MaterialDef{});
  for (const MaterialDef& material : scene.materials) {
    under([&] { return "material." + printable(material.name); }, [&] { add(material); });
  }
  add_all(*this, "pair", scene.pairs);
  add_all(*this, "plane", scene.planes);
  add_all(*this, "body", scene.bodies);
  add_all(*this, "tower", scene.towers);
  add_all(*this, "event", scene.events);
}

void Model::add(const MaterialDef& material) {
  check(material);
  if (!materials_.emplace(material.name, static_cast<int>(surfaces_.size())).second) {
    throw KeyError("name", material.name.empty() ? "a material needs a name"
                                                 : "there is already a material " + world::quoted(material.name) +
                                                       "; choose another name");
  }
  densities_.push_back(material.density);
  surfaces_.push_back({static_cast<float>(material.friction), static_cast<float>(material.restitution),
                       static_cast<float>(material.rolling_friction)});
  changes_.tables = true;
}

void Model::add(const PairDef& pair) {
  check(pair);
  const int one = material_of("materials", pair.first);
  const int other = material_of("materials", pair.second);
  const kernels::Key key = kernels::make_key(std::min(one, other), std::max(one, other));
  const auto place = std::ranges::lower_bound(overrides_, key, {}, &kernels::SurfaceOverride::materials);
  if (place != overrides_.end() && place->materials == key)
    throw KeyError("materials", "these two already have a pair; put all their keys in one");
  const auto given = [](const std::optional<double>& value) { return static_cast<float>(value.value_or(-1)); };
  overrides_.insert(place, {key, {given(pair.friction), given(pair.restitution), given(pair.rolling_friction)}, 0});
  changes_.tables = true;
}

BodyId Model::add(const BodyDef& body) {
  check(body);
  check_name_free(body.name);
  check_room(1);
  return place(body);
}

BodyId Model::add(const PlaneDef& plane) {
  check(plane);
  check_name_free(plane.name);
  check_room(1);
  kernels::BodyModel model{};
  model.kind = kernels::ShapeKind::plane;
  model.material = material_of("material", plane.material);
  model.inertia = glm::vec3(1);
  kernels::Body body{};
  body.position = plane.point;
  body.orientation = turn_up_to(checked_direction("normal", plane.normal));
  body.mode = kernels::Mode::fixed;
  const BodyId id = insert(plane.name, "plane", model, body);
  planes_.push_back(id.index);
  changes_.tables = true;
  return id;
}

std::vector<BodyId> Model::add(const TowerDef& tower) {
  check(tower);
  const int count = shapes::tower_slots * tower.levels;
  check_room(count);
  static_cast<void>(material_of("material", tower.material));
  voxelize(Box{tower.block}, true);  // before the blocks take any memory
  const std::vector<BodyDef> blocks = blocks_of(tower, settings_.seed, towers_);
  for (const BodyDef& block : blocks) {
    check_name_free(block.name);
    voxelize(block.shape, true);
  }
  std::vector<BodyId> ids;
  ids.reserve(count);
  for (const BodyDef& block : blocks) ids.push_back(place(block));
  ++towers_;
  return ids;
}

int Model::voxelize(const Shape& shape, bool filled) {
  if (const auto index = voxels_.add(shape, settings_.spacing, filled)) return *index;
  throw KeyError("world.spacing",
                 fmt::format("the shapes would need more than the limit of {} particles; use a larger spacing",
                             limits::particles));
}

BodyId Model::place(const BodyDef& body) {
  const int material = material_of("material", body.material);
  kernels::BodyModel model = shapes::body_model(body, densities_[material]);
  model.material = material;
  model.voxelization = voxelize(body.shape, !body.is_static);

  kernels::Body state{};
  state.position = body.position;
  state.orientation = kernels::normalized(body.orientation);
  state.velocity = body.velocity;
  const Vec3 own_spin = kernels::rotate(kernels::reversed(state.orientation), body.angular_velocity);
  state.spin = kernels::rotate(state.orientation, own_spin * Vec3(model.inertia));
  state.mode = body.is_static ? kernels::Mode::fixed : kernels::Mode::awake;

  // The finest cells hold the smallest body with its margins, and a little motion.
  constexpr double margins = 2 * (kernels::allowance_share + kernels::padding_share);
  cell_size_ = std::min(cell_size_, 1.1 * (2.0 * model.radius + margins * model.size));
  return insert(body.name, "body", model, state);
}

BodyId Model::insert(std::string name, const char* stem, const kernels::BodyModel& model, const kernels::Body& body) {
  while (name.empty() || names_.contains(name)) name = fmt::format("{}#{}", stem, unnamed_++);
  int index = static_cast<int>(entries_.size());
  if (!free_.empty() && free_.front().first <= frame_) {
    index = free_.front().second;
    free_.pop_front();
  } else {
    entries_.emplace_back();
    bodies_.emplace_back();
  }
  names_.emplace(name, index);
  entries_[index] = {std::move(name), entries_[index].generation + 1, true, body.mode == kernels::Mode::awake};
  bodies_[index] = model;
  changes_.added.emplace_back(index, body);
  return id_of(index);
}

int Model::material_of(const std::string& key, const std::string& name) const {
  if (const auto found = materials_.find(name); found != materials_.end()) return found->second;
  std::vector<std::string> known;
  for (const auto& [other, index] : materials_) {
    if (index != 0) known.push_back(other);
  }
  std::ranges::sort(known);
  throw KeyError(key, fmt::format("there is no material {}; {}", world::quoted(name),
                                  known.empty() ? "define it first" : suggestion(name, known)));
}

void Model::check_name_free(const std::string& name) const {
  if (names_.contains(name))
    throw KeyError("name", "there is already a body " + world::quoted(name) + "; give each its own name");
}

void Model::check_room(long long count) const {
  if (static_cast<long long>(names_.size()) + count > limits::bodies) {
    throw KeyError("body", fmt::format("the world would be over the limit of {} bodies; use fewer", limits::bodies));
  }
}

const Entry* Model::entry_of(BodyId id) const {
  const bool known =
      id.index >= 0 && std::cmp_less(id.index, entries_.size()) && entries_[id.index].generation == id.generation;
  return known ? &entries_[id.index] : nullptr;
}

int Model::index_of(BodyId id) const {
  const Entry* entry = entry_of(id);
  if (entry == nullptr || !entry->present)
    throw InputError("the id names no body of this world; it may have been removed");
  return id.index;
}

std::optional<BodyId> Model::find(std::string_view name) const {
  const auto found = names_.find(std::string(name));
  return found == names_.end() ? std::nullopt : std::optional(id_of(found->second));
}

}  // namespace clatter::world
