// Copies an active patch into its tile for the substep loop, and its springs back.
#pragma once

#include "kernels/narrowphase/materials.hpp"
#include "kernels/solver/patch_forces.hpp"
#include "kernels/solver/reactions.hpp"
#include "kernels/solver/springs.hpp"
#include "kernels/solver/stiffness.hpp"

namespace clatter::kernels {

/// What is left out makes a patch that does nothing, as those that fill up the last tile must.
struct PatchLanes {
  int solver_body[2] = {0, 0};
  vec3 normal{0}, between{0}, edge{0}, belt{0};
  PatchKind kind = PatchKind::flat;
  int count = 0;
  vec3 arm[patch_points];
  float closing[patch_points];  // in the last substep
  float relaxation = 0, radius = 0, reach = 0, rolling_lever = 0, rolling_stiffness = 0, lever_share = 0;
};

/// `number` is its number among all contacts. It is `index`, but a spare lane takes one beyond those of the lists.
CLATTER_KERNEL void write_patch(Access<const Scan, const Contacts, Solver> s, int number, int index, const Patch& patch,
                                const PatchLanes& lanes) {
  const Slot<float> at(index);
  PatchTile& tile = s.solver().patches[at.tile];
  for (int side = 0; side < 2; ++side) {
    at.set(tile.solver_body[side], lanes.solver_body[side]);
    at.set(tile.wrench[side], wrench_of(s, number, side, lanes.solver_body[side]));
  }
  for (int i = 0; i < patch_points; ++i) {
    const bool used = i < lanes.count;
    at.set(tile.arm[i], used ? lanes.arm[i] : vec3(0));
    at.set(tile.depth[i], used ? patch.points[i].depth : untouchable);
    at.set(tile.last_depth[i], used ? patch.points[i].depth - lanes.closing[i] : untouchable);
    at.set(tile.rest_offset[i], used ? patch.points[i].rest_offset : 0.0F);
  }
  at.set(tile.normal, lanes.normal);
  at.set(tile.between, lanes.between);
  at.set(tile.edge, lanes.edge);
  at.set(tile.ground, begin_reaction(s, index, lanes.solver_body));
  at.set(tile.belt, lanes.belt);
  at.set(tile.relaxation, lanes.relaxation);
  at.set(tile.lever_share, lanes.lever_share);
  at.set(tile.radius, lanes.radius);
  at.set(tile.kind, static_cast<float>(lanes.kind));
  at.set(tile.reach, lanes.reach);
  at.set(tile.rolling_lever, lanes.rolling_lever);
  at.set(tile.rolling_stiffness, lanes.rolling_stiffness);
  at.set(tile.stiffness, patch.stiffness);
  at.set(tile.shear, patch_shear * static_cast<float>(lanes.count));
  at.set(tile.friction, patch.friction);
  at.set(tile.stretch, patch.flipped != 0 ? -patch.stretch : patch.stretch);
  at.set(tile.twist, patch.twist);
  at.set(tile.roll, patch.roll);
}

CLATTER_KERNEL void add_rolling(Access<const Bodies> s, const Patch& patch, PatchLanes& lanes) {
  const float other = particle_radius(s.model().bodies[patch.second]);
  const float own = patch.radius + glm::dot(patch.bend, patch.bend);
  const float radius = other > 0 ? own * other / (own + other) : own;

  lanes.rolling_lever = patch.rolling_friction * radius;
  lanes.rolling_stiffness = rolling_stiffness_of(s, patch.first, patch.second);
}

/// Changes the stiffness and leaves the force as it was.
CLATTER_KERNEL void set_stiffness(Patch& patch, float stiffness) {
  if (stiffness == patch.stiffness) return;
  const float ratio = patch.stiffness / stiffness;
  for (int i = 0; i < patch.count; ++i) {
    PatchPoint& point = patch.points[i];
    point.rest_offset = offset_after_softening(point.depth, point.rest_offset, ratio, patch.slop);
  }
  patch.stretch *= ratio;
  patch.twist *= ratio;
  patch.roll *= ratio;
  patch.stiffness = stiffness;
}

/// Whether the patch is the whole of a cylinder's end.
CLATTER_KERNEL bool is_disc(const BodyModel& model, const ArmMoments& arms, float points) {
  if (model.kind != ShapeKind::cylinder || points < 3) return false;
  const bool on_rim = arms.squares.x + arms.squares.z > disc_share * points * square(model.half.x);
  return on_rim && magnitude(arms.sum.y) > disc_share * points * model.half.y;
}

/// A patch's points lie on the outline of the area that carries the load. Friction about the normal acts at that
/// area's mean radius, which is this share of theirs: 2/3 for a disc, 1/2 for a line and 0.5411 for a square.
/// Between the last two it is a fit, within 0.3% for any rectangle.
CLATTER_KERNEL float lever_share_of(Access<> s, const ContactSummary& contact) {
  if (is_disc(s.model().bodies[contact.first], contact.arms[0], contact.points) ||
      is_disc(s.model().bodies[contact.second], contact.arms[1], contact.points))
    return 2.0F / 3;
  if (contact.points < 3) return 0.5F;
  const ArmMoments& arms = contact.arms[0];
  const vec3 mean = arms.sum / contact.points;
  const vec3 squares = arms.squares - arms.sum * mean;
  const float total = squares.x + squares.y + squares.z;
  if (!(total > 0)) return 0.5F;
  const vec3 diagonal = squares / total;
  const vec3 off = (arms.products - mixed_products(arms.sum, mean)) / total;
  // For a rectangle, the sine of the angle between its diagonals.
  const float squareness = root(clamped(2 * (1 - glm::dot(diagonal, diagonal) - 2 * glm::dot(off, off)), 0.0F, 1.0F));
  return 0.5F + square_lever_excess * squareness * (1 + squareness) / 2;
}

CLATTER_KERNEL void fetch_patch(Access<const Pairs, const Contacts, const Solver> s, int index) {
  struct Share {
    Column columns[(sizeof(PatchTile) / sizeof(Column) + tile_width - 1) / tile_width - 1];
  };
  const Slot<float> at(index);
  prefetch(s.pool() + s.contacts().places[index]);
  prefetch(&s.contacts().summaries[index]);
  prefetch(reinterpret_cast<const Share*>(&s.solver().patches[at.tile]) + at.lane);
}

CLATTER_KERNEL void pack_patch(Access<const Bodies, const Scratch, const Scan, Pairs, Contacts, Solver, Impacts> s,
                               const SubstepParams& params, int index) {
  Patch& patch = s.pool()[s.contacts().places[index]];
  const ContactSummary& summary = s.contacts().summaries[index];
  patch.misaligned = summary.misaligned;
  set_stiffness(patch, scaled_stiffness_of(s, summary) / square(params.h));
  const Body& owner = s.bodies()[owner_of(patch)];
  const Body& field = s.bodies()[field_of(patch)];
  PatchLanes lanes;
  lanes.solver_body[0] = solver_index(s, owner_of(patch));
  lanes.solver_body[1] = solver_index(s, field_of(patch));
  s.impacts().meetings[index] = {{lanes.solver_body[0], lanes.solver_body[1]}, 0, 0};
  lanes.normal = patch.flipped != 0 ? -summary.normal : summary.normal;
  lanes.lever_share = lever_share_of(s, summary);
  lanes.between = vec3(owner.position - field.position);
  lanes.count = patch.count;
  lanes.belt = belt_of(s, summary);
  lanes.relaxation = relaxation_of(s.model().bodies[patch.first].size, params.h);
  lanes.radius = patch.radius;
  if (patch.bend != vec3(0)) {
    lanes.edge = rotate(quat(owner.orientation), patch.bend);
    lanes.kind = PatchKind::rim;
  }
  if (patch.curved != 0) {
    lanes.edge = rotate(quat(field.orientation), patch.edge);
    lanes.reach = greater(lanes.radius + particle_radius(s.model().bodies[patch.second]) - patch.points[0].depth, 0.0F);
    lanes.kind = lanes.reach > 0 ? PatchKind::pivot : PatchKind::flat;
  }
  if (patch.rolling_friction > 0) add_rolling(s, patch, lanes);

  const Motion& own = s.solver().motions[lanes.solver_body[0]];
  const Motion& other = s.solver().motions[lanes.solver_body[1]];
  const vec3 passing = vector_of(own.velocity) - vector_of(other.velocity) -
                       glm::cross(vector_of(other.angular_velocity), lanes.between);
  const vec3 lever = glm::cross(lanes.normal, vector_of(own.angular_velocity) - vector_of(other.angular_velocity));
  const mat3 axes = glm::mat3_cast(quat(owner.orientation));
  for (int i = 0; i < patch.count; ++i) {
    lanes.arm[i] = axes * particle_of(patch, i);
    lanes.closing[i] = -(glm::dot(lanes.normal, passing) + glm::dot(lever, lanes.arm[i])) * params.h;
  }
  write_patch(s, index, index, patch, lanes);
}

/// Others may have run into a body that waited out the last substep. The next collision step would take that overlap
/// for the springs' compression.
CLATTER_KERNEL void ease_after_wait(Access<const Solver, const Impacts> s, const SubstepParams& params, int index,
                                    Patch& patch) {
  const auto waited = [&](int solver_body) {
    const ImpactSlot& slot = s.impacts().slots[solver_body];
    return solver_body != 0 && slot.substep == s.control().substep - 1 && slot.time == params.h;
  };
  const Slot<float> at(index);
  const PatchTile& tile = s.solver().patches[at.tile];
  if (!waited(*at(tile.solver_body[0])) && !waited(*at(tile.solver_body[1]))) return;
  const Placement<float> now = place_patch(s, tile, at);
  for (int i = 0; i < patch_points; ++i) {
    float& offset = patch.points[i].rest_offset;
    // The last depth may be that of a rewound body.
    const float before = lesser(at(tile.last_depth[i]), at(tile.depth[i]));
    if (i < patch.count) offset = offset_after_jump(params, now.depth[i], before, offset, patch.slop);
  }
}

CLATTER_KERNEL void unpack_patch(Access<const Bodies, Pairs, Contacts, const Solver, const Impacts> s,
                                 const SubstepParams& params, int index, bool frame_ends) {
  Patch& patch = s.pool()[s.contacts().places[index]];
  const Slot<float> at(index);
  const PatchTile& tile = s.solver().patches[at.tile];
  for (int i = 0; i < patch.count; ++i) patch.points[i].rest_offset = at(tile.rest_offset[i]);
  ease_after_wait(s, params, index, patch);
  patch.stretch = patch.flipped != 0 ? -at(tile.stretch) : at(tile.stretch);
  patch.twist = at(tile.twist);
  patch.roll = at(tile.roll);
  if (!frame_ends) return;
  measure_depths(s, patch);
  s.contacts().summaries[index].depth = depth_of(patch);
  s.contacts().summaries[index].compression = compression_of(patch);
}

}  // namespace clatter::kernels
