// The grains' part of a substep: their forces, and leapfrog.
#pragma once

#include "kernels/grains/body_forces.hpp"
#include "kernels/grains/clusters.hpp"
#include "kernels/grains/pair_forces.hpp"

namespace clatter::kernels {

/// Each lane takes one grain, and hands over the push on one rigid body.
struct MoveGrains {
  using Data = Access<Control, const Scratch, Solver, Grains>;

  template <class T>
  CLATTER_KERNEL static void run(Data s, const SubstepParams& params, int first) {
    for (int body = first + 1; body < lesser(first + 1 + Lanes<T>::width, params.bodies); ++body)
      hand_over_push(s, body);
    if (first < s.model().grains.count) move<T>(s, params, first);
  }

 private:
  template <class T>
  CLATTER_KERNEL static void move(Data s, const SubstepParams& params, int first) {
    const T zero(0.0F);
    const Slot<T> at(first);
    GrainTile& tile = s.grains().tiles[at.tile];
    GrainMotion* const motions = s.grains().motions.data() + first;
    const OwnRecords<T> records;
    const Quad<T> moving = records.get(motions, &GrainMotion::velocity);
    const T mass = moving.w;
    const T lever = records.get(motions, &GrainMotion::traits).x;
    Vector<T> velocity = vector_of(moving);
    Vector<T> spin = vector_of(records.get(motions, &GrainMotion::angular_velocity));

    Vector<T> acceleration = at(tile.acceleration);
    Vector<T> torque = at(tile.torque);
    T touching = at(tile.touching);
    if (const auto near_bodies = zero < at(tile.body_contacts); any(near_bodies)) {
      const auto sums = Lanes<T>::sum(s.grains().wrenches.data(), &GrainWrench::force, &GrainWrench::torque,
                                      at(tile.first_wrench), at(tile.last_wrench));
      acceleration = select(near_bodies, acceleration + vector_of(sums[0]) * (T(1.0F) / mass), acceleration);
      torque += vector_of(sums[1]);
      touching += sums[0].w;
    }
    const GrainDrive* drives = s.grains().drives.data();
    acceleration += at.vector(drives, &GrainDrive::applied, tile.group) * at(tile.live);
    if (s.model().grains.cluster_count > 0) add_elastic_pull(s, at, acceleration);
    constexpr float ball_inertia = 0.4F;  // exact: over m r^2
    Vector<T> angular_acceleration =
        torque * select(zero < lever, T(1.0F) / (T(ball_inertia) * mass * square(lever)), zero);

    const T kick_time(params.grain_kick_time);
    const Vector<T> damping = at.vector(drives, &GrainDrive::damping, tile.group);
    if (const auto damped = zero < damping.x + damping.y; any(damped)) {
      acceleration = select(damped, damped_rate(velocity, acceleration, damping.x, kick_time), acceleration);
      angular_acceleration =
          select(damped, damped_rate(spin, angular_acceleration, damping.y, kick_time), angular_acceleration);
    }
    velocity = flushed(velocity + acceleration * kick_time, T(faint_velocity));
    spin = flushed(spin + angular_acceleration * kick_time, T(faint_rotation));
    at.set(tile.acceleration, acceleration);
    at.set(tile.touching, touching);
    records.set(motions, &GrainMotion::velocity, velocity, mass);
    records.set(motions, &GrainMotion::angular_velocity, spin, dashpot_share(touching));

    const Vector<T> shift = velocity * T(params.h);
    Lanes<T>::move(s.grains().balls.data() + first, shift);
    const T most =
        Lanes<T>::fold(glm::dot(shift, shift), [](const T& a, const T& b) CLATTER_LAMBDA { return greater(a, b); });
    if (const unsigned bits = bits_of(Lanes<T>::first(most)); bits > atomic_load(s.control().grains.top_shift))
      atomic_max(s.control().grains.top_shift, bits);
    const Quad<T> before = records.get(motions, &GrainMotion::travelled);
    const Vector<T> travelled = vector_of(before) + shift;
    records.set(motions, &GrainMotion::travelled, travelled, before.w);
    if (any(T(square(s.model().grains.skin / 2)) < glm::dot(travelled, travelled)))
      atomic_store(s.control().margin_exceeded, 1);
  }
};

/// Runs before the rigid bodies move.
template <class Team>
CLATTER_KERNEL void step_grains(Team& team, Access<Control, const Bodies, const Scratch, const Scan, Solver, Grains> s,
                                SubstepParams params, int substep) {
  const GrainModel& model = s.model().grains;
  const auto body_contacts = static_cast<int>(team.read(s.control().grains.body_contacts));
  params.grain_kick_time = params.h;
  if (substep == params.first) {
    params.grain_kick_time = s.control().grains.velocity_time_offset + params.h / 2;
    team.for_each(tiles_for(body_contacts) * tile_width, [&](int i) { pack_body_contact(s, i); });
  }
  if (model.cluster_count > 0) team.template for_lanes<MatchClusters>(model.cluster_count, s, params);
  if (body_contacts > 0) team.template for_lanes<GrainBodyForces>(body_contacts, s, params);
  team.template for_lanes<GrainPairForces>(model.count, s, params);
  team.template for_lanes<MoveGrains>(greater(model.count, params.bodies - 1), s, params);
}

}  // namespace clatter::kernels
