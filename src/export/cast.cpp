#include "export/cast.hpp"

#include <algorithm>

#include "shapes/paint.hpp"
#include "shapes/solid.hpp"
#include "world/engine.hpp"

namespace clatter::exports {
namespace {

/// In the shape's own frame, and without the caps over a mesh's holes.
Triangles triangles_of(const Shape& shape) {
  const auto* mesh = std::get_if<Mesh>(&shape);
  if (mesh == nullptr) return shapes::triangles_of(shape);
  const MeshData::Repaired& data = *repaired_of(mesh->data);
  const glm::dmat3 placement = shapes::placement_of(*mesh);
  Triangles result;
  for (const Vec3& vertex : data.mesh.vertices) result.vertices.push_back(placement * vertex);
  for (std::size_t i = 0; i < data.roles.size(); ++i) {
    if (data.roles[i] != shapes::Role::cap) result.corners.push_back(data.mesh.corners[i]);
  }
  return result;
}

/// An endless plane is a square that reaches well beyond the bodies, centred under them.
Triangles square_of(const PlaneDef& plane, const BodyState& state, const shapes::Extent& bodies) {
  const Quat back = glm::conjugate(state.orientation);
  const bool endless = plane.drawn_size == Vec3(0);
  const Vec3 half = endless ? Vec3(2 * glm::length(bodies.size())) : glm::abs(back * plane.drawn_size) / 2.0;
  const Vec3 middle = endless ? back * ((bodies.low + bodies.high) / 2.0 - plane.point) * Vec3(1, 0, 1) : Vec3(0);
  Triangles square{.corners = {{0, 1, 2}, {0, 2, 3}}};
  for (const Vec3& corner : {Vec3(-1, 0, -1), Vec3(-1, 0, 1), Vec3(1, 0, 1), Vec3(1, 0, -1)})
    square.vertices.push_back(middle + corner * half);
  return square;
}

std::shared_ptr<const Surface> surface_of(const Shape& shape) {
  auto surface = std::make_shared<Surface>(shapes::shaded(triangles_of(shape)));
  if (shapes::paintwork_of(shape) == nullptr) return surface;
  surface->paint = [shape, own = surface.get()] {
    const glm::dmat3 back = glm::inverse(shapes::placement_of(std::get<Mesh>(shape)));
    std::vector<Vec3> corners;
    corners.reserve(own->corners.size());
    for (const Surface::Corner& corner : own->corners)
      corners.push_back(back * Vec3(own->points[corner.point].position));
    return shapes::paint_at(*shapes::paintwork_of(shape), corners);
  };
  return surface;
}

std::shared_ptr<const Surface> surface_of(const std::shared_ptr<const shapes::SoftLattice>& lattice) {
  auto surface = std::make_shared<Surface>(*lattice->skin());
  if (lattice->paint()) surface->paint = [lattice] { return lattice->paint(); };
  return surface;
}

/// Those that no emitter makes.
std::size_t given_grains(const World& world) {
  const model::Model& model = engine_of(world).model;
  std::size_t count = 0;
  for (int i = 0; const kernels::GrainGroup& group : model.grains().groups())
    count +=
        std::ranges::count(model.emitters(), i++ - group.after_lead, &model::Emitter::group) == 0 ? group.count : 0;
  return count;
}

std::vector<Vertex> coarse_ball() {
  std::vector<Vertex> vertices = shapes::shaded(triangles_of(tessellated_sphere(1, 32)));
  for (Vertex& vertex : vertices) vertex.normal = glm::vec4(glm::normalize(glm::vec3(vertex.position)), 0);
  return vertices;
}

}  // namespace

Surface::Surface(const std::vector<Vertex>& triangles) {
  std::map<std::array<float, 7>, int> known_points;
  std::map<std::array<float, 3>, int> known_normals;
  for (const Vertex& vertex : triangles) {
    const glm::vec4 p = vertex.position;
    const glm::vec4 g(vertex.grains);
    const float length = glm::length(glm::vec3(vertex.normal));
    const glm::vec3 n = length > 0 ? glm::vec3(vertex.normal) / length : glm::vec3(0, 1, 0);
    const auto [point, new_point] = known_points.try_emplace({p.x, p.y, p.z, g.x, g.y, g.z, g.w}, points.size());
    const auto [normal, new_normal] = known_normals.try_emplace({n.x, n.y, n.z}, normals.size());
    if (new_point) points.push_back(vertex);
    if (new_normal) normals.push_back(n);
    corners.push_back({point->second, normal->second});
  }
}

Cast::Cast(const World& world) : world_(world), grains_(given_grains(world)), grain_(coarse_ball()) { meet(); }

void Cast::cast(Actor actor) {
  const auto [first, last] = by_name_.equal_range(actor.name);
  const auto same = std::find_if(first, last, [&](const auto& entry) {
    const Actor& old = actors_[entry.second];
    const bool in_place = glm::distance(old.start.position, actor.start.position) < 1e-6 &&
                          std::abs(glm::dot(old.start.orientation, actor.start.orientation)) > 1 - 1e-10;
    return old.moves == actor.moves && (actor.moves || in_place) && old.first_grain == actor.first_grain &&
           (old.surface == actor.surface ||
            std::ranges::equal(old.surface->points, actor.surface->points, {}, &Vertex::position, &Vertex::position));
  });
  if (same != last) {
    actors_[same->second].id = actor.id;
    return;
  }
  by_name_.emplace(actor.name, actors_.size());
  actors_.push_back(std::move(actor));
}

void Cast::meet() {
  if (given_grains(world_) != grains_)
    throw InputError(
        "an edit in the recording changes its grains or soft bodies, which an export cannot follow; write .csv");
  for (Actor& actor : actors_) actor.id = {};
  constexpr Vec3 wood{0.8, 0.62, 0.4};
  constexpr Vec3 grey{0.55};
  const Scene scene = world_.scene();
  const model::Model& model = engine_of(world_).model;
  shapes::Extent extent;
  for (const BodyDef& body : scene.bodies) {
    const BodyState state = world_.state(world_.find(body.name).value_or(BodyId{}));
    Actor actor{state.id, body.name, {}, body.colour.value_or(body.is_static ? grey : wood), !body.is_static, state};
    if (const int group = model.entries()[state.id.index].group; group >= 0) {
      actor.surface = surface_of(model.grains().sets()[group].lattice);
      actor.first_grain = model.grains().groups()[group].first;
      actor.grains = model.grains().groups()[group].count;
    } else {
      const auto* mesh = std::get_if<Mesh>(&body.shape);
      auto& [shape, shared] =
          surfaces_[{mesh != nullptr ? repaired_of(mesh->data) : nullptr, shapes::SolidRequest{}.key_for(body.shape)}];
      if (!shared) shared = surface_of(shape = body.shape);
      actor.surface = shared;
    }
    actor.painted = actor.surface->paint && !body.colour;
    extent.include(world_.centre_of_mass(state), model.bodies()[state.id.index].radius);
    cast(std::move(actor));
  }
  for (const GrainsDef& group : scene.grains) {
    for (const Grain& grain : group.grains) extent.include(grain.position, grain.radius);
  }
  for (const EmitterDef& emitter : scene.emitters)
    extent.include(emitter.min, glm::distance(emitter.min, emitter.max) + emitter.radius);
  if (extent.low.x > extent.high.x) extent.include(Vec3(0), 1);
  for (const PlaneDef& plane : scene.planes) {
    const BodyState state = world_.state(world_.find(plane.name).value_or(BodyId{}));
    const auto known = by_name_.find(plane.name);
    const auto surface = known != by_name_.end()
                             ? actors_[known->second].surface
                             : std::make_shared<Surface>(shapes::shaded(square_of(plane, state, extent)));
    cast({state.id, plane.name, surface, plane.colour.value_or(grey), false, state});
  }
}

Frame Cast::frame(double time, const std::vector<BodyState>& states) const {
  Frame frame{time, {}, std::vector<Particle>(grain_count(world_))};
  write_grains(world_, Vec3(0), frame.grains, Memory::host);
  for (const Actor& actor : actors_) {
    std::optional<BodyState>& state = frame.actors.emplace_back();
    const auto found = std::ranges::lower_bound(states, actor.id, {}, &BodyState::id);
    if (found != states.end() && found->id == actor.id) state = *found;
    if (!actor.moves && world_.contains(actor.id)) state = actor.start;
  }
  return frame;
}

glm::quat rotation_of(const Particle& grain) {
  const glm::vec2 low = glm::unpackSnorm2x16(grain.rotation[0]);
  const glm::vec2 high = glm::unpackSnorm2x16(grain.rotation[1]);
  return glm::normalize(glm::quat(high.y, low.x, low.y, high.x));
}

Vec3 place_of(const Actor& actor, const BodyState& state, const Frame& frame, const Vertex& point) {
  if (actor.first_grain < 0) return state.position + state.orientation * Vec3(point.position);
  glm::vec3 sum(0);
  for (int k = 0; k < 4; ++k) {
    const Particle& grain = frame.grains[actor.first_grain + point.grains[k]];
    sum += (grain.position + rotation_of(grain) * glm::vec3(point.position)) * point.weights[k];
  }
  return sum;
}

Vec3 normal_of(const Actor& actor, const BodyState& state, const Frame& frame, const Surface::Corner& corner) {
  const glm::vec3 normal = actor.surface->normals[corner.normal];
  if (actor.first_grain < 0) return state.orientation * Vec3(normal);
  return rotation_of(frame.grains[actor.first_grain + actor.surface->points[corner.point].grains[0]]) * normal;
}

}  // namespace clatter::exports
