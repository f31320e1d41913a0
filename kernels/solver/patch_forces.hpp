// The patches' force pass: springs and dashpots at a patch's particles, and friction springs that slip at the Coulomb
// limit. Forces are worked out as lengths, and multiplied by the patch's stiffness at the end.
#pragma once

#include "kernels/solver/friction.hpp"
#include "kernels/solver/reactions.hpp"
#include "kernels/solver/springs.hpp"

namespace clatter::kernels {

template <class T>
CLATTER_KERNEL auto is_kind(T stored, PatchKind kind) {
  return stored == T(static_cast<float>(kind));
}

/// A patch as it lies now.
template <class T>
struct Placement {
  Rotation<T> turn;  // of the particles' body, since the collision step began
  Vector<T> normal, between;
  T depth[patch_points];
  Vector<T> edge;  // these two are set for a PatchKind::pivot only
  T reach;
  Vector<T> slide;  // of the particles along a rolling circle, in their axes at the collision step's start
};

/// Depths are those at the collision step's start plus their change, in which every term is small.
template <class At, class T = typename At::Value>
CLATTER_KERNEL Placement<T> place_patch(Access<const Solver> s, const PatchTile& patch, const At& at) {
  const Motion* motions = s.solver().motions.data();
  const Rotation<T> field_turn = at.rotation(motions, &Motion::turn, patch.solver_body[1]);
  const Vector<T> shift = at.vector(motions, &Motion::shift, patch.solver_body[0]) -
                          at.vector(motions, &Motion::shift, patch.solver_body[1]);
  const Vector<T> normal = at(patch.normal);
  const Vector<T> between = at(patch.between);
  const Vector<T> tilt = swing(field_turn, normal);

  Placement<T> now;
  now.turn = at.rotation(motions, &Motion::turn, patch.solver_body[0]);
  now.normal = normal + tilt;
  now.between = between + shift;
  now.reach = at(patch.reach);
  now.edge = at(patch.edge);
  T opened = glm::dot(tilt, between) + glm::dot(now.normal, shift);

  const auto curved = is_kind(at(patch.kind), PatchKind::pivot);
  if (any(curved)) {
    const Vector<T> out = normal * now.reach;
    now.edge = rotate(field_turn, now.edge);
    Vector<T> moved = shift - swing(field_turn, between - out);
    moved -= now.edge * glm::dot(now.edge, out + moved);
    const T reach = greater(norm(out + moved), T(negligible_length));
    opened = select(curved, glm::dot(moved, out + out + moved) / (reach + now.reach), opened);
    now.normal = select(curved, (out + moved) * (T(1.0F) / reach), now.normal);
    now.reach = select(curved, reach, now.reach);
  }

  const Vector<T> lean = tilt + swing(reversed(now.turn), now.normal);  // change of the normal as the particles see it
  now.slide = Vector<T>(T(0.0F));
  const auto bends = is_kind(at(patch.kind), PatchKind::rim);
  if (any(bends)) {
    const T along = glm::dot(at(patch.edge), lean);
    now.slide = select(bends, at(patch.edge) * -along, now.slide);
    opened = select(bends, opened - along * along * T(0.5F), opened);
  }
  for (int i = 0; i < patch_points; ++i)
    now.depth[i] = at(patch.depth[i]) - (opened + glm::dot(lean, at(patch.arm[i])));
  return now;
}

template <class T>
struct Pressure {
  T total;
  Vector<T> centre;  // from the centre of the particles' body, in its axes at the collision step's start
  T lever;           // of friction about the normal
};

template <class T>
CLATTER_KERNEL Pressure<T> press(Access<Control, Contacts, Impacts> s, const SubstepParams& params, int index,
                                 PatchTile& patch, const Slot<T>& at, const Placement<T>& now) {
  const T zero(0.0F);
  T force[patch_points];
  T total = zero;
  Vector<T> moment(zero);
  auto impact = T(1.0F) < zero;  // false, as a mask
  for (int i = 0; i < patch_points; ++i) {
    const T depth = now.depth[i];
    const T closed = depth - at(patch.last_depth[i]);
    const T offset = offset_after_jump(params, depth, at(patch.last_depth[i]), at(patch.rest_offset[i]), zero);
    const T overlap = depth - offset;
    force[i] = spring_force(greater(overlap, zero), closed);
    total = total + force[i];
    moment += at(patch.arm[i]) * force[i];
    impact = impact || may_strike(params, overlap, closed);
    at.set(patch.rest_offset[i], relaxed_offset(params, depth, offset, at(patch.relaxation), T(runaway)));
    at.set(patch.last_depth[i], depth);
  }
  Lanes<T>::for_each_set(impact, [&](int lane) { queue_impact(s, 0, index + lane); });

  const T share = T(1.0F) / greater(total, T(negligible_length));
  const Vector<T> centre = moment * share;
  T spread = zero;
  for (int i = 0; i < patch_points; ++i) {
    const Vector<T> lever = at(patch.arm[i]) - centre;
    spread = spread + force[i] * glm::dot(lever, lever);
  }
  return {total, centre, root(spread * share) * at(patch.lever_share)};
}

struct Forces {
  using Tile = PatchTile;

  template <class T>
  CLATTER_KERNEL static void run(Access<Control, Contacts, Solver, Impacts> s, const SubstepParams& params, int index) {
    const Slot<T> at(index);
    PatchTile& patch = s.solver().patches[at.tile];
    const Placement<T> now = place_patch(s, patch, at);
    const Pressure<T> pressure = press(s, params, index, patch, at, now);

    const Motion* motions = s.solver().motions.data();
    const T radius = at(patch.radius);
    const Vector<T> own_arm = rotate(now.turn, pressure.centre + now.slide) - now.normal * radius;
    const Vector<T> field_arm = own_arm + now.between;
    const Vector<T> own_angular_velocity = at.vector(motions, &Motion::angular_velocity, patch.solver_body[0]);
    const Vector<T> field_angular_velocity = at.vector(motions, &Motion::angular_velocity, patch.solver_body[1]);
    const Vector<T> passing = at.vector(motions, &Motion::velocity, patch.solver_body[0]) -
                              at.vector(motions, &Motion::velocity, patch.solver_body[1]);
    Vector<T> velocity = lagging_velocity(
        params, passing + (glm::cross(own_angular_velocity, own_arm) - glm::cross(field_angular_velocity, field_arm)),
        glm::cross(field_angular_velocity, passing));
    if (s.model().has_belts != 0) velocity += at(patch.belt);
    const Vector<T> angular_velocity = own_angular_velocity - field_angular_velocity;

    // Sliding and twisting share one limit, an ellipsoid (Howe and Cutkosky 1996).
    const T rate = at(patch.shear) * T(params.h);
    const Vector<T> slid = across(velocity, now.normal) * rate;
    const T twisting = glm::dot(angular_velocity, now.normal);
    const T twisted = twisting * pressure.lever * rate;
    const Vector<T> stretch = across(at(patch.stretch), now.normal) - slid;
    const T twist = at(patch.twist) - twisted;
    const Vector<T> drag = flushed(stretch - slid * T(dashpot), T(faint_length));
    const T twist_drag = flushed(twist - twisted * T(dashpot), T(faint_length));
    const T limit = at(patch.friction) * pressure.total;
    const T drag_squared = glm::dot(drag, drag) + square(twist_drag);
    const T scale = slip_scale(limit, drag_squared);
    at.set(patch.stretch, flushed(stretch * scale, T(faint_length)));
    at.set(patch.twist, flushed(twist * scale, T(faint_length)));
    Vector<T> torque = now.normal * (twist_drag * scale * pressure.lever);

    // A round particle's own footprint is too small for a spring, which would ring. It gets a dashpot up to the limit.
    const auto round = T(0.0F) < radius;
    if (any(round)) {
      const T most = limit * (radius * T(footprint_share));
      const T footprint = clamped(twisting * square(radius) * T(-footprint_dashpot * params.h), -most, most);
      torque = select(round, torque + now.normal * footprint, torque);
    }

    const auto rolls = T(0.0F) < at(patch.rolling_lever);
    if (any(rolls)) {
      const Vector<T> rolled = angular_velocity * (at(patch.rolling_stiffness) * T(params.h));
      const auto rolling =
          friction_of(at(patch.roll), rolled, rolled * T(dashpot), at(patch.rolling_lever) * pressure.total);
      at.set(patch.roll, select(rolls, flushed(rolling.stretch, T(faint_roll)), at(patch.roll)));
      torque = select(rolls, torque + rolling.force(), torque);
    }

    const T stiffness = at(patch.stiffness);
    const Vector<T> force = (now.normal * pressure.total + drag * scale) * stiffness;
    torque *= stiffness;
    put_wrench(s, patch, at, 0, force, glm::cross(own_arm, force) + torque);
    put_wrench(s, patch, at, 1, -force, glm::cross(force, field_arm) - torque);
  }
};

}  // namespace clatter::kernels
