// The grains' part of a substep: linear springs and dashpots with sliding and rolling friction, as in discrete
// element codes (Cundall and Strack 1979), and leapfrog.
#pragma once

#include "kernels/grains/neighbours.hpp"
#include "kernels/solver/friction.hpp"

namespace clatter::kernels {

/// Two surfaces, as the grain's side sees them.
struct GrainContactInput {
  vec3 normal;
  float depth;
  vec3 velocity, angular_velocity;
  float stiffness, dashpot, rolling_radius;
};

struct Reaction {
  vec3 force{0}, torque{0};  // the torque is of rolling alone
};

CLATTER_KERNEL Reaction react(const GrainContactInput& input, const GrainMix& mix, float h, GrainSprings& springs) {
  springs.rest_offset = clamped(springs.rest_offset - separation_speed * h, 0.0F, input.depth);
  const float push = greater(
      input.stiffness * (input.depth - springs.rest_offset) - input.dashpot * glm::dot(input.velocity, input.normal),
      0.0F);
  const vec3 slip = across(input.velocity, input.normal) * grain_shear;
  const auto sliding = friction_of<Slips::often>(across(springs.stretch, input.normal), slip * (input.stiffness * h),
                                                 slip * (input.dashpot / 2), mix.friction * push);
  springs.stretch = flushed(sliding.stretch, push * faint_force_share);
  Reaction reaction{input.normal * push + sliding.force(), vec3(0)};
  if (mix.rolling_friction == 0 || input.rolling_radius == 0) return reaction;

  // In units of force, whose square stays a normal float for the finest dust.
  const vec3 rolled = input.angular_velocity * (grain_rolling_stiffness * input.rolling_radius);
  const auto rolling = friction_of<Slips::often>(springs.roll, rolled * (input.stiffness * h),
                                                 rolled * (input.dashpot / 2), mix.rolling_friction * push);
  springs.roll = flushed(rolling.stretch, push * faint_force_share);
  reaction.torque = rolling.trial * (rolling.scale * input.rolling_radius);
  return reaction;
}

CLATTER_KERNEL float dashpot_share(int touching) {
  return full_dashpots / greater(static_cast<float>(touching), full_dashpots);
}

/// The contact as it lies now. On a ball it does not turn with the body, since the surface stays where it is.
CLATTER_KERNEL GrainBodyContact contact_now(Access<const Bodies, const Scan, const Solver> s,
                                            const GrainBodyContact& contact, const vec3& travelled) {
  GrainBodyContact now = contact;
  vec3 moved = travelled;
  if (const int solver_body = solver_index(s, contact.body); solver_body != 0) {
    moved -= vector_of(s.solver().motions[solver_body].shift);
    now.arm += moved;
    if (s.model().bodies[contact.body].kind != ShapeKind::sphere) {
      now.normal = rotate(rotation_of(s.solver().motions[solver_body].turn), contact.normal);
      moved -= swing(rotation_of(s.solver().motions[solver_body].turn), contact.arm);
    }
  }
  now.gap += glm::dot(now.normal, moved);
  return now;
}

class GrainForces {
 public:
  using Data = Access<const Bodies, const Scratch, const Scan, const Solver, Grains>;

  CLATTER_KERNEL GrainForces(Data s, float h, int index)
      : s_(s),
        h_(h),
        index_(index),
        grain_(s.grains().all[index]),
        group_(s.grains().groups[grain_.group]),
        lever_(lever_of(grain_, group_)) {}

  CLATTER_KERNEL void run() {
    GrainSide& side = s_.grain_side();
    const GrainLists lists = side.lists[index_];
    for (int first = 0; first < lists.neighbours; first += batch)
      meet_all(side.neighbours.data() + lists.first_neighbour + first, lesser(lists.neighbours - first, batch));
    for (int i = 0; i < lists.body_contacts; ++i) meet(side.body_contacts[lists.first_body_contact + i]);
    GrainStep& step = s_.grains().steps[index_];
    step.acceleration = total_.force / grain_.mass + group_.applied;
    constexpr float ball_inertia = 0.4F;  // exact: over m r^2
    step.angular_acceleration = lever_ > 0 ? total_.torque / (ball_inertia * grain_.mass * square(lever_)) : vec3(0);
    step.touching = touching_;
    if (group_.body != no_index && group_.gone == 0) step.acceleration += elastic_pull(s_, group_, index_);
  }

 private:
  static constexpr int batch = 16;

  CLATTER_KERNEL const GrainMix& mix_with(int material) const {
    return s_.model().grains.mixes[group_.mixes * s_.model().grains.material_count + material];
  }

  CLATTER_KERNEL Reaction take(const GrainContactInput& input, const GrainMix& mix, GrainSprings& springs) {
    const Reaction reaction = react(input, mix, h_, springs);
    total_.force += reaction.force;
    total_.torque += reaction.torque + glm::cross(reaction.force, input.normal) * lever_;
    ++touching_;
    return reaction;
  }

  /// Which ones touch cannot be foreseen, so they are sorted out without a branch.
  CLATTER_KERNEL void meet_all(GrainPair* neighbours, int count) {
    int pressed[batch];
    int parted[batch];
    int pressed_count = 0;
    int parted_count = 0;
    for (int i = 0; i < count; ++i) {
      const Grain& other = s_.grains().all[neighbours[i].other];
      const dvec3 between = grain_.position - other.position;
      const auto touching = static_cast<int>(glm::dot(between, between) < square(grain_.radius + other.radius));
      pressed[pressed_count] = parted[parted_count] = i;
      pressed_count += touching;
      parted_count += 1 - touching;
    }
    for (int i = 0; i < parted_count; ++i) neighbours[parted[i]].springs = {0, vec3(0), vec3(0)};
    for (int i = 0; i < pressed_count; ++i) meet(neighbours[pressed[i]]);
  }

  /// Every expression gives the other grain the same bits with the opposite sign, so momentum is kept.
  CLATTER_KERNEL void meet(GrainPair& pair) {
    const Grain& other = s_.grains().all[pair.other];
    const vec3 between(grain_.position - other.position);
    const float reach = grain_.radius + other.radius;
    const GrainGroup& other_group = s_.grains().groups[other.group];
    const GrainMix& mix = mix_with(other_group.material);
    const float other_lever = lever_of(other, other_group);
    const float distance = norm(between);
    const vec3 normal = distance > 0 ? between * (1 / distance) : vec3(0, index_ < pair.other ? -1 : 1, 0);
    const auto in_series = [](float a, float b) { return a + b > 0 ? (a * b) / (a + b) : 0.0F; };
    const float mass = in_series(grain_.mass, other.mass);
    const float rate = lesser(group_.rate, other_group.rate);
    take({.normal = normal,
          .depth = greater(reach - distance, 0.0F),
          .velocity = (grain_.velocity - other.velocity) -
                      glm::cross(grain_.angular_velocity * lever_ + other.angular_velocity * other_lever, normal),
          .angular_velocity = grain_.angular_velocity - other.angular_velocity,
          .stiffness = mass * square(rate),
          .dashpot = 2 * mix.damping * mass * rate * dashpot_share(greater(grain_.touching, other.touching)),
          .rolling_radius = in_series(lever_, other_lever)},
         mix, pair.springs);
  }

  CLATTER_KERNEL void meet(GrainBodyContact& contact) {
    const GrainBodyContact now = contact_now(s_, contact, s_.grains().steps[index_].travelled);
    if (now.gap >= 0) {
      contact.springs = {0, vec3(0), vec3(0)};
      return;
    }
    const BodyModel& model = s_.model().bodies[contact.body];
    const GrainMix& mix = mix_with(model.material);
    const int solver_body = solver_index(s_, contact.body);
    const vec3 angular_velocity = vector_of(s_.solver().motions[solver_body].angular_velocity);
    const vec3 arm = now.arm - now.normal * lever_;
    const float load = grain_load_of(s_, contact.body);
    const Reaction reaction =
        take({.normal = now.normal,
              .depth = -now.gap + (solver_body == 0 ? wall_stiffening * greater(-now.gap - contact.springs.rest_offset -
                                                                                    stiffening_share * grain_.radius,
                                                                                0.0F)
                                                    : 0.0F),
              .velocity = grain_.velocity - glm::cross(grain_.angular_velocity * lever_, now.normal) -
                          (vector_of(s_.solver().motions[solver_body].velocity) + glm::cross(angular_velocity, arm)),
              .angular_velocity = grain_.angular_velocity - angular_velocity,
              .stiffness = grain_.mass * square(group_.rate) / greater(load / full_stiffness_load, 1.0F),
              .dashpot = 2 * mix.damping * grain_.mass * group_.rate * dashpot_share(grain_.touching) /
                         greater(2 * load, 1.0F),
              .rolling_radius = lever_},
             mix, contact.springs);
    if (solver_body == 0) return;
    s_.grains().pushes[solver_body].force.add(reaction.force / -model.mass);
    s_.grains().pushes[solver_body].torque.add((glm::cross(reaction.force, arm) - reaction.torque) / model.moment);
  }

  Data s_;
  float h_;
  int index_;
  Grain grain_;
  const GrainGroup& group_;
  float lever_;
  Reaction total_;
  int touching_ = 0;
};

CLATTER_KERNEL void move_grain(Access<Control, Grains> s, float h, float kick_time, int index) {
  if (is_gone(s, index)) return;
  Grain& grain = s.grains().all[index];
  GrainStep& step = s.grains().steps[index];
  if (const GrainGroup& group = s.grains().groups[grain.group]; group.linear_damping + group.angular_damping > 0) {
    step.acceleration = damped_rate(grain.velocity, step.acceleration, group.linear_damping, kick_time);
    step.angular_acceleration =
        damped_rate(grain.angular_velocity, step.angular_acceleration, group.angular_damping, kick_time);
  }
  grain.velocity = flushed(grain.velocity + step.acceleration * kick_time, faint_velocity);
  grain.angular_velocity = flushed(grain.angular_velocity + step.angular_acceleration * kick_time, faint_rotation);
  grain.touching = step.touching;
  const vec3 shift = grain.velocity * h;
  grain.position += dvec3(shift);
  step.travelled += shift;
  if (glm::dot(step.travelled, step.travelled) > square(s.model().grains.skin / 2))
    atomic_store(s.control().margin_exceeded, 1);
}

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

/// Runs before the rigid bodies move.
template <class Team>
CLATTER_KERNEL void step_grains(Team& team, Access<Control, const Bodies, const Scratch, const Scan, Solver, Grains> s,
                                const SubstepParams& params, int substep) {
  if (s.model().grains.cluster_count > 0)
    team.for_each(s.model().grains.cluster_count, Cost::heavy, [&](int i) { match_cluster(s, params.h, i); });
  team.for_each(s.model().grains.count, Cost::heavy, [&](int i) { GrainForces(s, params.h, i).run(); });
  const float kick_time = substep == params.first ? s.control().grains.velocity_time_offset + params.h / 2 : params.h;
  team.for_each(s.model().grains.count + params.bodies - 1, [&](int i) {
    if (i < s.model().grains.count) move_grain(s, params.h, kick_time, i);
    if (i >= s.model().grains.count) hand_over_push(s, 1 + i - s.model().grains.count);
  });
}

/// Brings the grain's contacts with bodies up to the end of the collision step. A grain whose state has run away is
/// reported as the number of bodies plus the number of its group.
CLATTER_KERNEL void unpack_grain(Access<Control, const Bodies, const Scan, const Solver, Grains> s, int index) {
  GrainSide& side = s.grain_side();
  GrainLists& lists = side.lists[index];
  lists.covered -= norm(s.grains().steps[index].travelled);
  for (int i = lists.first_body_contact; i < lists.first_body_contact + lists.body_contacts; ++i)
    side.body_contacts[i] = contact_now(s, side.body_contacts[i], s.grains().steps[index].travelled);
  const Grain& grain = s.grains().all[index];
  const vec3 total = magnitude(vec3(grain.position)) + magnitude(grain.velocity) + magnitude(grain.angular_velocity);
  if (!(total.x + total.y + total.z < runaway))
    atomic_min(s.control().runaway_body, s.group().body_count + grain.group);
}

}  // namespace clatter::kernels
