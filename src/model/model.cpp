// The register of materials and bodies. What happens to them over time is in schedule.cpp.
#include "model/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "clatter/limits.hpp"
#include "model/builders.hpp"
#include "model/checks.hpp"
#include "shapes/tolerances.hpp"

namespace clatter::model {

void Model::add(const MaterialDef& material) {
  check(material);
  if (!material_numbers_.emplace(material.name, static_cast<int>(materials_.size())).second) {
    throw base::KeyError("name", material.name.empty() ? "a material needs a name"
                                                       : "there is already a material " + base::quoted(material.name) +
                                                             "; choose another name");
  }
  if (!densities_.empty()) fixtures_.materials.push_back(material);
  densities_.push_back(material.density);
  materials_.push_back({static_cast<float>(material.friction), static_cast<float>(material.restitution),
                        static_cast<float>(material.rolling_friction), static_cast<float>(material.cohesion)});
  changes_.tables = true;
}

void Model::add(const PairDef& pair) {
  check(pair);
  const int one = material_of("materials", pair.first);
  const int other = material_of("materials", pair.second);
  const kernels::Key key = kernels::make_key(std::min(one, other), std::max(one, other));
  const auto place = std::ranges::lower_bound(overrides_, key, {}, &kernels::MaterialOverride::materials);
  if (place != overrides_.end() && place->materials == key)
    throw base::KeyError("materials", "these two already have a pair; put all their keys in one");
  fixtures_.pairs.push_back(pair);
  const auto given = [](const std::optional<double>& value) { return static_cast<float>(value.value_or(-1)); };
  overrides_.insert(
      place,
      {key, {given(pair.friction), given(pair.restitution), given(pair.rolling_friction), given(pair.cohesion)}});
  changes_.tables = true;
}

BodyId Model::add(const BodyDef& body) {
  check(body);
  check_name_free(body.name);
  check_room(1);
  return body.pieces > 1 ? add_in_pieces(body) : place(body);
}

BodyId Model::add(const PlaneDef& plane) {
  check(plane);
  check_name_free(plane.name);
  check_room(1);
  const Prepared prepared = prepare(plane);
  if (glm::dot(plane.normal, settings().gravity) < 0) lowest_ = std::min(lowest_, height_of(plane.point));
  const BodyId id = insert(plane.name, "plane", prepared.model, prepared.state);
  entries_[id.index].definition = std::make_shared<std::variant<BodyDef, PlaneDef>>(plane);
  if (written_out_ != nullptr) written_out_->planes.emplace_back(plane).name = entries_[id.index].name;
  planes_.push_back(id.index);
  changes_.tables = true;
  return id;
}

std::vector<BodyId> Model::add(const TowerDef& tower) {
  check(tower);
  const int count = tower_slots * tower.levels;
  check_room(count);
  static_cast<void>(material_of("material", tower.material));
  voxels_.add(Box{tower.block}, {settings().spacing});  // before the blocks take any memory
  const std::vector<BodyDef> blocks = blocks_of(tower, settings().seed, towers_);
  for (const BodyDef& block : blocks) {
    check_name_free(block.name);
    prepare(block);
  }
  std::vector<BodyId> ids;
  ids.reserve(count);
  for (const BodyDef& block : blocks) ids.push_back(place(block));
  if (tower.glue) glue_added(ids, {.strength = *tower.glue});
  ++towers_;
  return ids;
}

void Model::add(const GrainsDef& grains) {
  check(grains);
  const int material = material_of("material", grains.material);
  grains_.add(grains, densities_[material], surroundings(material));
  changes_.tables = true;
  if (written_out_ != nullptr) written_out_->grains.emplace_back(grains).name = grains_.sets().back().name;
}

void Model::add(const PocketDef& pocket) {
  check(pocket);
  pockets_.push_back({pocket.position, pocket.radius});
  PocketDef& kept = fixtures_.pockets.emplace_back(pocket);
  if (kept.name.empty()) kept.name = fmt::format("pocket#{}", pockets_.size() - 1);
  changes_.tables = true;
  if (written_out_ != nullptr) written_out_->pockets.push_back(kept);
}

void Model::add(const LightDef& light) {
  check(light);
  if (fixtures_.lights.size() == limits::lights)
    throw base::KeyError("intensity",
                         fmt::format("the scene is over the limit of {} lights; use fewer", limits::lights));
  fixtures_.lights.push_back(light);
}

void Model::set_mass(int index, double mass) {
  Entry& entry = entries_[index];
  kernels::BodyModel& body = bodies_[index];
  if (!entry.mass) std::tie(entry.defined_mass, entry.defined_moment) = std::pair(body.mass, body.moment);
  entry.mass = mass;
  body.mass = static_cast<float>(mass);
  body.moment = static_cast<float>(entry.defined_moment * (mass / entry.defined_mass));
  heaviest_ = std::max(heaviest_, body.mass);
  joint_tables_.reset();
}

void Model::set_friction(int material, double friction) {
  materials_[material].friction = static_cast<float>(friction);
  fixtures_.materials[material - 1].friction = friction;
  if (grains_.count() > 0) changes_.tables = true;  // they have mixes of their own
}

Surroundings Model::surroundings(int material) const {
  double cohesion = 0;
  for (const kernels::ContactMaterial& other : materials_)
    cohesion = std::max(cohesion, std::sqrt(double{other.cohesion} * materials_[material].cohesion));
  for (const kernels::MaterialOverride& pair : overrides_) {
    if (kernels::high_of(pair.materials) == material || kernels::low_of(pair.materials) == material)
      cohesion = std::max<double>(cohesion, pair.material.cohesion);
  }
  return {settings(), material, lowest_, cohesion};
}

unsigned Model::group_bit(const char* key, const std::string& name) {
  const auto number = static_cast<unsigned>(std::ranges::find(groups_, name) - groups_.begin());
  if (number == limits::groups)
    throw base::KeyError(key, fmt::format("the world would be over the limit of {} groups; use fewer", limits::groups));
  if (number == groups_.size()) groups_.push_back(name);
  return 1U << number;
}

double Model::height_of(const Vec3& point) const {
  return settings().gravity == Vec3(0) ? 0 : -glm::dot(point, glm::normalize(settings().gravity));
}

BodyId Model::place(const BodyDef& body) {
  auto [model, solid, lattice, state, route] = prepare(body);
  if (route) model.track = add_route(next_place(), *std::move(route));
  if (lattice) {
    state.mode = kernels::BodyMode::soft;
    state.group = grains_.add(body, state, model, next_place(), lattice, surroundings(model.material));
    changes_.tables = true;
  }

  constexpr double margins = 2 * (kernels::margin_share + kernels::padding_share);
  cell_size_ = std::min(cell_size_, shapes::cell_headroom * (2.0 * model.radius + margins * model.size));
  const Vec3 down = settings().gravity == Vec3(0) ? Vec3(0) : glm::normalize(settings().gravity);
  lowest_ = std::min(
      lowest_, height_of(state.position) -
                   glm::dot(glm::abs(kernels::rotate(kernels::reversed(state.orientation), down)), Vec3(model.half)));
  const BodyId id = insert(body.name, "body", model, state);
  entries_[id.index].solid = solid;
  auto definition = std::make_shared<std::variant<BodyDef, PlaneDef>>(body);
  std::get<BodyDef>(*definition).path.reset();
  entries_[id.index].definition = std::move(definition);
  entries_[id.index].group = lattice ? state.group : -1;
  if (written_out_ != nullptr) written_out_->bodies.emplace_back(body).name = entries_[id.index].name;
  return id;
}

int Model::next_place() const {
  return !free_.empty() && free_.front().first <= frame_ ? free_.front().second : static_cast<int>(entries_.size());
}

BodyId Model::insert(std::string name, const char* stem, const kernels::BodyModel& model, const kernels::Body& body) {
  while (name.empty() || names_.contains(name)) name = fmt::format("{}#{}", stem, unnamed_++);
  const int index = next_place();
  if (std::cmp_less(index, entries_.size())) {
    free_.pop_front();
  } else {
    entries_.emplace_back();
    bodies_.emplace_back();
  }
  names_.emplace(name, index);
  base::Digest identity;
  for (const char letter : name) identity.add(letter);
  if (name.starts_with(std::string(stem) + "#"))
    identity.add(static_cast<int>(model.kind));  // a made-up name says little
  entries_[index] = {std::move(name), ++last_generation_, true, body.mode != kernels::BodyMode::fixed};
  constexpr unsigned tagged = 1U << 30U;  // above any count of generations, and within a signed 32-bit integer
  entries_[index].id_tag = tagged | static_cast<unsigned>(identity.value() >> 34U);
  bodies_[index] = model;
  changes_.added.emplace_back(index, body);
  return id_of(index);
}

int Model::material_of(const std::string& key, const std::string& name) const {
  if (const auto found = material_numbers_.find(name); found != material_numbers_.end()) return found->second;
  std::vector<std::string> known;
  for (const auto& [other, index] : material_numbers_) {
    if (index != 0) known.push_back(other);
  }
  std::ranges::sort(known);
  throw base::KeyError(key, fmt::format("there is no material {}; {}", base::quoted(name),
                                        known.empty() ? "define it first" : base::suggestion(name, known)));
}

void Model::check_name_free(const std::string& name) const {
  if (names_.contains(name))
    throw base::KeyError("name", "there is already a body " + base::quoted(name) + "; give each its own name");
}

void Model::check_room(long long count) const {
  if (static_cast<long long>(names_.size()) + count > limits::bodies) {
    throw base::KeyError("body",
                         fmt::format("the world would be over the limit of {} bodies; use fewer", limits::bodies));
  }
}

BodyDef Model::definition_of(const BodyState& state) const {
  const Entry& entry = entries_[state.id.index];
  BodyDef body = std::get<BodyDef>(*entry.definition);
  body.name = entry.name;
  if (body.is_static) return body;
  body.position = state.position;
  body.orientation = state.orientation;
  body.velocity = state.velocity;
  body.angular_velocity = state.angular_velocity;
  if (body.is_kinematic && entry.present)
    body.path = routes_[bodies_[state.id.index].track].path(static_cast<double>(frame_), step_rate());
  return body;
}

int Model::particles_of(int index, const kernels::Voxelization& shape) const {
  const int surface = bodies_[index].surface;
  return surface != kernels::no_index ? surface_plan_.surfaces()[surface]->record.fixed_count
                                      : shape.lattice_count + shape.edge_count;
}

std::string Model::name_of(std::size_t number) const {
  if (number < entries_.size()) return entries_[number].name;
  const int body = grains_.groups()[number - entries_.size()].body;
  return body == kernels::no_index ? grains_.sets()[number - entries_.size()].name : entries_[body].name;
}

const Entry* Model::entry_of(BodyId id) const {
  if (id.index < 0 || std::cmp_greater_equal(id.index, entries_.size())) return nullptr;
  const Entry& entry = entries_[id.index];
  // Ids that were pickled or recorded before there were tags have none.
  return id == id_of(id.index) || id.generation == entry.generation ? &entry : nullptr;
}

int Model::index_of(BodyId id) const {
  const Entry* entry = entry_of(id);
  if (entry == nullptr || !entry->present)
    throw InputError("the id names no body of this world; it may have been removed, or be from another scene");
  return id.index;
}

std::optional<BodyId> Model::find(std::string_view name) const {
  const auto found = names_.find(std::string(name));
  return found == names_.end() ? std::nullopt : std::optional(id_of(found->second));
}

}  // namespace clatter::model
