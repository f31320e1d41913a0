// Building a model: materials and bodies. What happens to them over time is in schedule.cpp.
#include "world/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "clatter/limits.hpp"
#include "kernels/paths.hpp"
#include "world/checks.hpp"
#include "world/words.hpp"

namespace clatter::world {
namespace {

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

Model::Model(const Scene& scene, Scene* written_out, unsigned last_generation)
    : settings_(scene.world),
      fixtures_{.world = scene.world, .view = scene.view},
      last_generation_(last_generation),
      written_out_(written_out) {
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
  const auto lay_out_all = [&](const char* table, const auto& definitions) {
    for (int i = 0; std::cmp_less(i, definitions.size()); ++i)
      under([&] { return fmt::format("{}.{}", table, i); }, [&] { lay_out(definitions[i], i); });
  };
  lay_out_all("bin", scene.bins);
  add_all(*this, "pocket", scene.pockets);
  add_all(*this, "body", scene.bodies);
  add_all(*this, "tower", scene.towers);
  lay_out_all("table", scene.tables);
  add_all(*this, "grains", scene.grains);
  lay_out_all("fill", scene.fills);
  add_all(*this, "event", scene.events);
  under([] { return std::string("view"); },
        [&] {
          check(scene.view);
          if (const auto cue = find(scene.view.cue); !scene.view.cue.empty() && !(cue && entries_[cue->index].moves))
            throw KeyError("cue", "there is no moving body " + world::quoted(scene.view.cue) + "; name one");
        });
  written_out_ = nullptr;
}

void Model::add(const MaterialDef& material) {
  check(material);
  if (!materials_.emplace(material.name, static_cast<int>(surfaces_.size())).second) {
    throw KeyError("name", material.name.empty() ? "a material needs a name"
                                                 : "there is already a material " + world::quoted(material.name) +
                                                       "; choose another name");
  }
  if (!densities_.empty()) fixtures_.materials.push_back(material);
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
  fixtures_.pairs.push_back(pair);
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

Model::Prepared Model::prepare(const PlaneDef& plane) {
  kernels::BodyModel model{};
  model.track = kernels::nobody;
  model.group = group_bit("group", plane.group);
  model.kind = kernels::ShapeKind::plane;
  model.material = material_of("material", plane.material);
  model.inertia = glm::vec3(1);
  kernels::Body body{};
  body.position = plane.point;
  body.orientation = turn_up_to(checked_direction("normal", plane.normal));
  body.mode = kernels::Mode::fixed;
  model.half = glm::abs(kernels::rotate(kernels::reversed(body.orientation), plane.drawn_size / 2.0));
  return {model, nullptr, nullptr, body, {}};
}

BodyId Model::add(const PlaneDef& plane) {
  check(plane);
  check_name_free(plane.name);
  check_room(1);
  const Prepared prepared = prepare(plane);
  if (glm::dot(plane.normal, settings_.gravity) < 0) lowest_ = std::min(lowest_, height_of(plane.point));
  const BodyId id = insert(plane.name, "plane", prepared.model, prepared.state);
  entries_[id.index].definition = std::make_shared<std::variant<BodyDef, PlaneDef>>(plane);
  if (written_out_ != nullptr) written_out_->planes.emplace_back(plane).name = entries_[id.index].name;
  planes_.push_back(id.index);
  changes_.tables = true;
  return id;
}

std::vector<BodyId> Model::add(const TowerDef& tower) {
  check(tower);
  const int count = shapes::tower_slots * tower.levels;
  check_room(count);
  static_cast<void>(material_of("material", tower.material));
  voxels_.add(Box{tower.block}, {settings_.spacing});  // before the blocks take any memory
  const std::vector<BodyDef> blocks = blocks_of(tower, settings_.seed, towers_);
  for (const BodyDef& block : blocks) {
    check_name_free(block.name);
    prepare(block);
  }
  std::vector<BodyId> ids;
  ids.reserve(count);
  for (const BodyDef& block : blocks) ids.push_back(place(block));
  ++towers_;
  return ids;
}

void Model::add(const GrainsDef& grains) {
  check(grains);
  const int material = material_of("material", grains.material);
  grains_.add(grains, densities_[material], {settings_, material, lowest_});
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

Model::Prepared Model::prepare(const BodyDef& body) {
  const int material = material_of("material", body.material);
  const bool soft = body.stiffness < 1;
  shapes::SolidRequest request{settings_.spacing, body.inertia ? shapes::Frame::centred : shapes::Frame::principal,
                               !body.is_static && !soft};
  const auto measure = [&](const Shape& shape) {
    return shapes::is_regular(shape) ? shapes::geometry_of(shape) : voxels_.solid_for(shape, request)->geometry;
  };
  Prepared prepared{};
  if (soft || !shapes::is_regular(body.shape)) prepared.solid = voxels_.solid_for(body.shape, request);
  if (soft) prepared.lattice = voxels_.lattice_for(prepared.solid, settings_.spacing);
  const shapes::Geometry geometry = measure(body.shape);
  const Shape collider = body.collider == Collider::shape ? body.shape : shapes::collider_for(geometry, body.collider);
  if (body.collider != Collider::shape) request.frame = shapes::Frame::own;
  prepared.model = shapes::body_model(body, geometry, measure(collider), densities_[material]);
  prepared.model.material = material;
  prepared.model.linear_damping = static_cast<float>(body.linear_damping.value_or(settings_.linear_damping));
  prepared.model.angular_damping = static_cast<float>(body.angular_damping.value_or(settings_.angular_damping));
  if (body.colour) prepared.model.colour = glm::packUnorm4x8(glm::vec4(*body.colour, 1));
  prepared.model.group = group_bit("group", body.group);
  for (const std::string& other : body.ignores) prepared.model.ignores |= group_bit("ignores", other);
  if (body.is_kinematic) {
    prepared.model.inertia = glm::vec3(1);
    prepared.model.linear_damping = prepared.model.angular_damping = 0;
  }
  set_out(body, prepared);
  prepared.model.voxelization = voxels_.add(collider, request);
  if (settings_.contacts == ContactModel::particles && !soft)
    prepared.model.surface =
        surface_plan_.add(measure(collider), voxels_.solids()[prepared.model.voxelization], request);
  return prepared;
}

/// Gives it its first state, and its route if it is kinematic.
void Model::set_out(const BodyDef& body, Prepared& prepared) const {
  kernels::Body& state = prepared.state;
  state.position = body.position;
  state.orientation = kernels::normalized(body.orientation);
  const kernels::Waypoint start{static_cast<double>(frame_), state.position, state.orientation};
  const Entry frame{.name = {}, .solid = prepared.solid};
  if (prepared.solid) {
    state.position += kernels::rotate(state.orientation, frame.centre());
    state.orientation = kernels::normalized(state.orientation * frame.axes());
  }
  if (body.is_kinematic) {
    Route& route = prepared.route.emplace();
    route.track.centre = frame.centre();
    route.track.axes = frame.axes();
    if (body.path) {
      route.follow(*body.path, start, prepared.model.radius);
      const kernels::Waypoint pose = kernels::pose_on(route.track, route.waypoints.data(), start.time);
      state.position = pose.position;
      state.orientation = kernels::normalized(pose.orientation);
    }
  }
  state.velocity = body.velocity;
  const Vec3 own_spin = kernels::rotate(kernels::reversed(state.orientation), body.angular_velocity);
  state.spin = kernels::rotate(state.orientation, own_spin * Vec3(prepared.model.inertia));
  state.mode = body.is_static ? kernels::Mode::fixed : kernels::Mode::awake;
}

unsigned Model::group_bit(const char* key, const std::string& name) {
  const auto number = static_cast<unsigned>(std::ranges::find(groups_, name) - groups_.begin());
  if (number == limits::groups)
    throw KeyError(key, fmt::format("the world would be over the limit of {} groups; use fewer", limits::groups));
  if (number == groups_.size()) groups_.push_back(name);
  return 1U << number;
}

double Model::height_of(const Vec3& point) const {
  return settings_.gravity == Vec3(0) ? 0 : -glm::dot(point, glm::normalize(settings_.gravity));
}

BodyId Model::place(const BodyDef& body) {
  auto [model, solid, lattice, state, route] = prepare(body);
  if (route) model.track = add_route(next_place(), *std::move(route));
  if (lattice) {
    state.mode = kernels::Mode::soft;
    state.group = grains_.add(body, state, model, next_place(), lattice, {settings_, model.material, lowest_});
    changes_.tables = true;
  }

  // The finest cells hold the smallest body with its margins, and a little motion.
  constexpr double margins = 2 * (kernels::allowance_share + kernels::padding_share);
  cell_size_ = std::min(cell_size_, 1.1 * (2.0 * model.radius + margins * model.size));
  const Vec3 down = settings_.gravity == Vec3(0) ? Vec3(0) : glm::normalize(settings_.gravity);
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
  entries_[index] = {std::move(name), ++last_generation_, true, body.mode != kernels::Mode::fixed};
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
    body.path = routes_[bodies_[state.id.index].track].path(static_cast<double>(frame_));
  return body;
}

int Model::particles_of(int index, const kernels::Voxelization& shape) const {
  const int surface = bodies_[index].surface;
  return surface != kernels::nobody ? surface_plan_.surfaces()[surface]->record.fixed_count
                                    : shape.lattice_count + shape.edge_count;
}

std::string Model::name_of(std::size_t number) const {
  if (number < entries_.size()) return entries_[number].name;
  const int body = grains_.groups()[number - entries_.size()].body;
  return body == kernels::nobody ? grains_.sets()[number - entries_.size()].name : entries_[body].name;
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
