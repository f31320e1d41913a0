// From the definition of a body or a plane to the kernels' records of it.
#include "clatter/limits.hpp"
#include "kernels/solver/kinematic.hpp"
#include "model/checks.hpp"
#include "model/inertia.hpp"
#include "model/model.hpp"

namespace clatter::model {
namespace {

/// The shortest turn that takes +y to the unit vector `normal`.
Quat turn_up_to(const Vec3& normal) {
  // Going by way of -y keeps a normal that points down exact.
  if (normal.y < 0) return kernels::normalized(Quat(1 - normal.y, -normal.z, 0, normal.x)) * Quat(0, 1, 0, 0);
  return kernels::normalized(Quat(1 + normal.y, normal.z, 0, -normal.x));
}

/// Puts the shape in the body's frame, which lies at `centre` with those `axes`.
void give_frame(shapes::SolidRequest& request, const Vec3& centre, const Quat& axes) {
  request.frame = shapes::Frame::given;
  request.centre = centre;
  request.axes = axes;
}

bool is_own_frame(const Vec3& centre, const Quat& axes) { return centre == Vec3(0) && axes == Quat(1, 0, 0, 0); }

/// Whether a shape looks the same in the frame of that `geometry`, but for rounding in a mesh's moments. Those of a
/// wheel leave the turn about its axle open.
bool is_same_in(const Shape& shape, const shapes::Geometry& geometry) {
  constexpr double rounding = 1e-6;
  const bool revolved = std::holds_alternative<Cylinder>(shape) || std::holds_alternative<Capsule>(shape) ||
                        std::holds_alternative<Torus>(shape);
  if (!revolved) return is_own_frame(geometry.centre, geometry.axes);
  return glm::length(geometry.centre) < rounding * geometry.radius &&
         std::abs(geometry.axes.x) + std::abs(geometry.axes.z) < rounding;
}

/// What the body collides as. The `request` for its shape, which has that `geometry`, becomes the one for this.
Shape collider_of(const BodyDef& body, const shapes::Geometry& geometry, shapes::SolidRequest& request) {
  if (!body.collision && body.collider == Collider::shape) return body.shape;
  request.frame = shapes::Frame::own;
  if (!body.collision) return shapes::collider_for(geometry, body.collider);
  // What collides as a plain box or sphere is drawn as one, so those are never left plain.
  if (!is_same_in(*body.collision, geometry) || shapes::is_regular(*body.collision))
    give_frame(request, geometry.centre, geometry.axes);
  return *body.collision;
}

/// Mass and inertia come from the exact shape, so neither the spacing nor the collider changes them.
kernels::BodyModel body_model(const BodyDef& body, const shapes::Geometry& shape, const shapes::Geometry& collider,
                              double density) {
  const double mass = body.mass.value_or(density * shape.volume);
  const Vec3 inertia = body.inertia ? principal_inertia(body).moments : shape.inertia * mass;
  const double moment = kernels::largest(inertia);
  return {.kind = collider.kind,
          .half = collider.half,
          .radius = static_cast<float>(collider.radius),
          .size = static_cast<float>(collider.size()),
          .mass = static_cast<float>(mass),
          .moment = static_cast<float>(moment),
          .inertia = inertia / moment};
}

}  // namespace

shapes::Geometry Model::measure(const Shape& shape, const shapes::SolidRequest& request) {
  return request.is_regular(shape) ? shapes::geometry_of(shape) : voxels_.solid_for(shape, request)->geometry;
}

shapes::SolidRequest Model::request_for(const BodyDef& body) {
  shapes::SolidRequest request{settings().spacing, body.inertia ? shapes::Frame::centred : shapes::Frame::principal,
                               !body.is_static && body.stiffness == 1, body.is_static || body.is_kinematic};
  if (!body.centre_of_mass && body.inertia_products == Vec3(0)) return request;
  const Vec3 centre = body.centre_of_mass ? *body.centre_of_mass : measure(body.shape, request).centre;
  const Quat axes = principal_inertia(body).axes;
  request.frame = shapes::Frame::own;
  if (!is_own_frame(centre, axes)) give_frame(request, centre, axes);
  return request;
}

std::shared_ptr<const shapes::Solid> Model::solid_for(const BodyDef& body) {
  return voxels_.solid_for(body.shape, request_for(body));
}

Model::Prepared Model::prepare(const PlaneDef& plane) {
  kernels::BodyModel model{};
  model.group = group_bit("group", plane.group);
  model.kind = kernels::ShapeKind::plane;
  model.material = material_of("material", plane.material);
  if (plane.colour) model.colour = glm::packUnorm4x8(glm::vec4(*plane.colour, 1));
  model.inertia = glm::vec3(1);
  kernels::Body body{};
  body.position = plane.point;
  body.orientation = turn_up_to(base::checked_direction("normal", plane.normal));
  body.mode = kernels::BodyMode::fixed;
  model.half = glm::abs(kernels::rotate(kernels::reversed(body.orientation), plane.drawn_size / 2.0));
  model.belt = kernels::rotate(kernels::reversed(body.orientation), plane.surface_velocity);
  has_belts_ = has_belts_ || plane.surface_velocity != Vec3(0);
  return {model, nullptr, nullptr, body, {}};
}

Model::Prepared Model::prepare(const BodyDef& body) {
  const int material = material_of("material", body.material);
  const bool soft = body.stiffness < 1;
  shapes::SolidRequest request = request_for(body);
  const auto measure = [&](const Shape& shape) { return this->measure(shape, request); };
  Prepared prepared{};
  if (soft || body.collision || !request.is_regular(body.shape)) prepared.solid = solid_for(body);
  if (soft) {
    if (grains_.count() + shapes::soft_cell_count(*prepared.solid, settings().spacing) > limits::grains)
      grains_.check_room(shapes::soft_grain_count(*prepared.solid, settings().spacing));
    prepared.lattice = voxels_.lattice_for(prepared.solid, settings().spacing);
  }
  const shapes::Geometry geometry = measure(body.shape);
  const Shape collider = collider_of(body, geometry, request);
  prepared.model = body_model(body, geometry, measure(collider), densities_[material]);
  prepared.model.material = material;
  prepared.model.linear_damping = static_cast<float>(body.linear_damping.value_or(settings().linear_damping));
  prepared.model.angular_damping = static_cast<float>(body.angular_damping.value_or(settings().angular_damping));
  if (body.colour) prepared.model.colour = glm::packUnorm4x8(glm::vec4(*body.colour, 1));
  prepared.model.belt = kernels::rotate(kernels::reversed(geometry.axes), body.surface_velocity);
  has_belts_ = has_belts_ || body.surface_velocity != Vec3(0);
  prepared.model.group = group_bit("group", body.group);
  for (const std::string& other : body.ignores) prepared.model.ignores |= group_bit("ignores", other);
  if (!body.collides) prepared.model.ignores = kernels::all_groups;
  if (!body.assembly.empty())
    prepared.model.assembly = assemblies_.try_emplace(body.assembly, assemblies_.size() + 1).first->second;
  if (body.is_kinematic) {
    prepared.model.inertia = glm::vec3(1);
    prepared.model.linear_damping = prepared.model.angular_damping = 0;
  }
  set_out(body, prepared);
  prepared.model.voxelization = voxels_.add(collider, request);
  prepare_watch(body, prepared);
  if (soft || settings().contacts == ContactModel::patches) return prepared;
  prepared.model.may_probe = 1;
  surface_plan_.note(prepared.model.kind, prepared.model.radius);
  if (const auto& solid = voxels_.solids()[prepared.model.voxelization])
    prepared.model.probes = surface_plan_.add_probes(solid, request);
  if (settings().contacts == ContactModel::particles && prepared.model.kind == kernels::ShapeKind::box)
    prepared.model.surface = surface_plan_.add_box(measure(collider), request);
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
      route.follow(*body.path, start, prepared.model.radius, step_rate());
      const kernels::Waypoint pose = kernels::pose_on(route.track, route.waypoints.data(), start.time);
      state.position = pose.position;
      state.orientation = kernels::normalized(pose.orientation);
    }
  }
  state.velocity = body.velocity;
  const Vec3 own_angular_velocity = kernels::rotate(kernels::reversed(state.orientation), body.angular_velocity);
  state.angular_momentum = kernels::rotate(state.orientation, own_angular_velocity * Vec3(prepared.model.inertia));
  state.mode = body.is_static ? kernels::BodyMode::fixed : kernels::BodyMode::awake;
}

}  // namespace clatter::model
