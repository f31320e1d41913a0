// The forces between grains and rigid bodies. Each lane takes one contact.
#pragma once

#include "kernels/data/numbering.hpp"
#include "kernels/grains/contact_law.hpp"
#include "kernels/narrowphase/materials.hpp"

namespace clatter::kernels {

/// Fills in a lane of the tiles. One after the last contact never touches.
CLATTER_KERNEL void pack_body_contact(Access<const Bodies, const Scratch, const Scan, Grains> s, int index) {
  const Slot<float> at(index);
  BodyContactTile& tile = s.grains().body_contacts[at.tile];
  const bool used = static_cast<Key>(index) < s.control().grains.body_contacts;
  if (!used) at.set(tile.place, 0);
  const GrainBodyContact& contact = s.grain_side().body_contacts[used ? index : 0];
  const GrainMotion& grain = s.grains().motions[*at(tile.place)];
  const BodyModel& model = s.model().bodies[contact.body];
  const int solver_body = used ? solver_index(s, contact.body) : 0;
  at.set(tile.solver_body, solver_body);
  at.set(tile.moves, static_cast<float>(solver_body != 0));
  at.set(tile.turns, static_cast<float>(solver_body != 0 && model.kind != ShapeKind::sphere));
  at.set(tile.gap, used ? contact.gap : runaway);
  at.set(tile.normal, contact.normal);
  at.set(tile.arm, contact.arm);
  at.set(tile.springs.rest_offset, contact.springs.rest_offset);
  at.set(tile.springs.stretch, contact.springs.stretch);
  at.set(tile.roll, contact.springs.roll);

  const GrainMix& mix =
      s.model().grains.mixes[static_cast<int>(grain.traits.mixes) * s.model().grains.material_count + model.material];
  const float load = grain_load_of(s, contact.body);
  const float h = s.control().params.h;
  at.set(tile.stiffness, grain.mass() * square(grain.traits.rate) / greater(load / full_stiffness_load, 1.0F));
  at.set(tile.dashpot, grain.mass() * dashpot_rate(mix.damping, grain.traits.rate, h) / greater(2 * load, 1.0F));
  at.set(tile.adhesion, mix.adhesion * grain.traits.lever);
  if (s.model().has_belts != 0) at.set(s.grains().belts[at.tile], belt_of(s, contact.body));
  at.set(tile.ground_force, vec3(0));
  at.set(tile.ground_torque, vec3(0));
  at.set(tile.friction, mix.friction);
  at.set(tile.rolling_friction, mix.rolling_friction);
}

/// A contact's plane as it lies now.
template <class T>
struct PlaneNow {
  T gap;
  Vector<T> normal, arm;
};

template <class T>
CLATTER_KERNEL PlaneNow<T> plane_now(Access<const Solver> s, const BodyContactTile& tile, const Slot<T>& at,
                                     const Vector<T>& travelled) {
  PlaneNow<T> now{at(tile.gap), at(tile.normal), at(tile.arm)};
  Vector<T> moved = travelled;
  if (const auto moves = T(0.0F) < at(tile.moves); any(moves)) {
    const Motion* motions = s.solver().motions.data();
    const Rotation<T> turn = at.rotation(motions, &Motion::turn, tile.solver_body);
    const auto turns = T(0.0F) < at(tile.turns);
    moved = select(moves, moved - at.vector(motions, &Motion::shift, tile.solver_body), moved);
    now.arm = select(moves, now.arm + moved, now.arm);
    now.normal = select(turns, rotate(turn, now.normal), now.normal);
    moved = select(turns, moved - swing(turn, at(tile.arm)), moved);
  }
  now.gap += glm::dot(now.normal, moved);
  return now;
}

struct GrainBodyForces {
  using Data = Access<const Solver, Grains>;

  template <class T>
  CLATTER_KERNEL static void run(Data s, const SubstepParams& params, int first) {
    const T zero(0.0F);
    const Vector<T> none(zero);
    const Slot<T> at(first);
    BodyContactTile& tile = s.grains().body_contacts[at.tile];
    const GrainMotion* grains = s.grains().motions.data();
    const Quad<T> travelled = Lanes<T>::gather(grains, &GrainMotion::travelled, at(tile.place));
    const PlaneNow<T> now = plane_now(s, tile, at, vector_of(travelled));
    const auto touching = now.gap < zero;
    const OwnRecords<T> records;
    GrainWrench* const wrenches = s.grains().wrenches.data() + first;
    if (!any(touching)) {
      let_go(tile.springs, at);
      at.set(tile.roll, none);
      for (int lane = 0; lane < Lanes<T>::width; ++lane) wrenches[lane] = {};
      return;
    }

    const Quad<T> motion = Lanes<T>::gather(grains, &GrainMotion::velocity, at(tile.place));  // and its mass
    const Quad<T> spin = Lanes<T>::gather(grains, &GrainMotion::angular_velocity, at(tile.place));
    const T lever = Lanes<T>::gather(grains, &GrainMotion::traits, at(tile.place)).x;
    const Vector<T> arm = now.arm - now.normal * lever;
    const auto moves = zero < at(tile.moves);
    const T beyond = -now.gap - offset_of(at(tile.springs.rest_offset)) - T(stiffening_share) * travelled.w;
    GrainContact<T> contact{.touching = touching,
                            .normal = now.normal,
                            .depth = select(moves, zero, T(wall_stiffening) * greater(beyond, zero)) - now.gap,
                            .velocity = vector_of(motion) - glm::cross(vector_of(spin) * lever, now.normal),
                            .angular_velocity = vector_of(spin),
                            .stiffness = at(tile.stiffness),
                            .dashpot = at(tile.dashpot) * spin.w,
                            .friction = at(tile.friction),
                            .rolling_friction = at(tile.rolling_friction),
                            .rolling_radius = lever,
                            .adhesion = at(tile.adhesion),
                            .step_squared = at(tile.stiffness) / motion.w * T(square(params.h)),
                            .most_forgiven = lever * T(forgiven_share),
                            .push = zero};
    if (s.model().has_belts != 0) contact.velocity -= across(at(s.grains().belts[at.tile]), now.normal);
    if (any(moves)) {
      const Motion* motions = s.solver().motions.data();
      const Vector<T> turning = at.vector(motions, &Motion::angular_velocity, tile.solver_body);
      contact.velocity -=
          select(moves, at.vector(motions, &Motion::velocity, tile.solver_body) + glm::cross(turning, arm), none);
      contact.angular_velocity -= select(moves, turning, none);
    }
    press(contact, params.h, tile.springs, at);
    const Vector<T> force = slide(contact, params.h, tile.springs, at);
    const Vector<T> torque = roll(contact, params.h, tile.roll, at);
    records.set(wrenches, &GrainWrench::force, force, select(touching, T(1.0F), zero));
    records.set(wrenches, &GrainWrench::torque, torque + glm::cross(force, now.normal) * lever, zero);
    const auto grounded = touching && at(tile.moves) == zero;
    if (any(grounded)) {
      at.set(tile.ground_force, at(tile.ground_force) - force);
      at.set(tile.ground_torque, at(tile.ground_torque) + (glm::cross(force, arm + vector_of(travelled)) - torque));
    }
    if (!any(touching && moves)) return;

    GrainWrench on_bodies[Lanes<T>::width];
    records.set(&on_bodies[0], &GrainWrench::force, -force, zero);
    records.set(&on_bodies[0], &GrainWrench::torque, glm::cross(force, arm) - torque, zero);
    Lanes<T>::for_each_set(touching && moves, [&](int lane) CLATTER_LAMBDA {
      push_body(s, first + lane, at(tile.solver_body)[lane], on_bodies[lane]);
    });
  }

 private:
  CLATTER_KERNEL static void push_body(Data s, int contact, int solver_body, const GrainWrench& wrench) {
    const BodyModel& model = s.model().bodies[s.grain_side().body_contacts[contact].body];
    s.grains().pushes[solver_body].force.add(vector_of(wrench.force) / model.mass);
    s.grains().pushes[solver_body].torque.add(vector_of(wrench.torque) / model.moment);
  }
};

/// Turns the sums into the body's last wrench.
CLATTER_KERNEL void hand_over_push(Access<const Scratch, Solver, Grains> s, int solver_body) {
  const Slot<float> at(solver_body);
  const SolverBodyTile& tile = s.solver().bodies[at.tile];
  if (s.scratch()[*at(tile.body)].grain_load == 0) return;
  const BodyModel& model = s.model().bodies[*at(tile.body)];
  GrainPush& push = s.grains().pushes[solver_body];
  s.solver().wrenches[*at(tile.last_wrench) - 1] = {row_of(push.force.value() * model.mass),
                                                    row_of(push.torque.value() * model.moment)};
  push = {};
}

}  // namespace clatter::kernels
