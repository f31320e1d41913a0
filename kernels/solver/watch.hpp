// A run's checks on itself: overlap far past the tolerance, a body that goes through another, and energy that no force
// put in.
#pragma once

#include "kernels/data/output.hpp"
#include "kernels/geometry/distance.hpp"
#include "kernels/narrowphase/summaries.hpp"
#include "kernels/solver/actuators.hpp"
#include "kernels/solver/patch_forces.hpp"

namespace clatter::kernels {

/// How deep a contact is as the collision step ends, or a little before. It may be exact only if that is beyond
/// `limit`.
CLATTER_KERNEL float final_depth(Access<const Pairs, const Contacts, const Solver> s, const SubstepParams& params,
                                 int contact, float limit) {
  if (contact >= params.patches) return s.lists()[s.contacts().places[contact]].depth;
  const Slot<float> at(contact);
  const PatchTile& patch = s.solver().patches[at.tile];
  float depth = -runaway;
  for (const Column& last : patch.last_depth) depth = greater(depth, at(last));
  if (depth <= limit) return depth;
  // An impact may have left it the depth of a rewound body.
  depth = -runaway;
  for (const float now : place_patch(s, patch, at).depth) depth = greater(depth, now);
  return depth;
}

CLATTER_KERNEL void watch_overlap(Access<Control, const Pairs, const Contacts, const Solver> s,
                                  const SubstepParams& params, int contact) {
  const float limit = alarming_overlap_share * size_of(s, s.contacts().summaries[contact]);
  if (const float depth = final_depth(s, params, contact, limit); depth > limit)
    atomic_max(s.control().watch.overlap.worst, make_key(bits_of(depth), contact));
}

/// Whether the centre of a loose grain lies inside a body. The alarm names that body, by a number after the contacts'.
CLATTER_KERNEL void watch_grain_overlap(Access<Control, const Grains> s, const SubstepParams& params, int index) {
  const Slot<float> at(index);
  const GrainBodyContact& contact = s.grain_side().body_contacts[index];
  const int place = *at(s.grains().body_contacts[at.tile].place);
  const Slot<float> grain(place);
  const float radius = s.grains().motions[place].travelled.w;
  if (-contact.gap > radius && s.grains().groups[*grain(s.grains().tiles[grain.tile].group)].body == no_index)
    atomic_max(s.control().watch.overlap.worst,
               make_key(bits_of(-contact.gap), params.patches + params.lists + contact.body));
}

/// Whether the middle of one body has gone into the other in this collision step. It is followed only if it has come
/// further than it lies deep, since otherwise it is found overlapping.
CLATTER_CALLED bool has_entered(Access<const Bodies, const Scan, const Solver> s, int body, int other) {
  const BodyModel& model = s.model().bodies[body];
  const BodyModel& wall = s.model().bodies[other];
  const Motion& own = s.solver().motions[solver_index(s, body)];
  const Motion& field = s.solver().motions[solver_index(s, other)];
  const quat back = reversed(quat(s.bodies()[other].orientation));
  const vec3 between = vec3(s.bodies()[body].position - s.bodies()[other].position) +
                       rotate(quat(s.bodies()[body].orientation), model.middle);
  const vec3 moved = between + vector_of(own.shift) - vector_of(field.shift) +
                     swing(rotation_of(own.turn), rotate(quat(s.bodies()[body].orientation), model.middle));
  const vec3 from = rotate(back, between);
  const vec3 path = rotate(back, rotate(reversed(rotation_of(field.turn)), moved)) - from;
  const float length = norm(path);
  // A path on which either turns much is no straight line.
  const float bend = length * norm(vector_of(field.turn)) + norm(model.middle) * square(norm(vector_of(own.turn)));
  if (length < model.middle_depth || bend > model.middle_depth / 4) return false;
  float along = 0;
  for (int step = 0; step < crossing_steps && along < length; ++step) {
    const float distance = nearest_on(view_of(s, wall), from + path * (along / length), length).distance;
    if (distance < model.middle_depth * crossing_share) return step > 0;
    along += distance;
  }
  return false;
}

/// Runs before the bodies' poses are brought up to date.
CLATTER_KERNEL void watch_crossing(Access<Control, const Bodies, const Scan, const Pairs, const Solver> s, int index) {
  const int a = s.briefs()[index].first;
  const int b = s.briefs()[index].second;
  const float travel = s.sweeps()[a].travel + s.sweeps()[b].travel;
  const auto enters = [&](int body, int other) {
    return travel > s.sweeps()[body].depth && is_solid(s.bodies()[other].mode) &&
           s.model().bodies[body].radius <= (s.dynamic(other) ? s.model().bodies[other].radius : runaway) &&
           has_entered(s, body, other);
  };
  if (enters(a, b) || enters(b, a)) atomic_max(s.control().watch.crossing.worst, make_key(1, index));
}

/// Once for each collision step, after the others.
CLATTER_KERNEL void raise_contact_alarms(Access<Control, const Pairs, const Contacts> s) {
  Watch& watch = s.control().watch;
  if (watch.overlap.worst != 0 && watch.overlap.time == 0) {
    const int number = low_of(watch.overlap.worst);
    const int crusher = number - (s.control().params.patches + s.control().params.lists);
    watch.overlap = {0,
                     now_of(s),
                     crusher >= 0 ? crusher : s.contacts().summaries[number].first,
                     crusher >= 0 ? no_index : s.contacts().summaries[number].second,
                     number_of(static_cast<unsigned>(high_of(watch.overlap.worst))),
                     0};
  }
  if (watch.crossing.worst != 0 && watch.crossing.time == 0) {
    const Pair& pair = s.pairs()[low_of(watch.crossing.worst)];
    watch.crossing = {0, now_of(s), pair.first, pair.second, 0, 0};
  }
  if (watch.joint.worst != 0 && watch.joint.time == 0)
    watch.joint = {0, now_of(s), low_of(watch.joint.worst), no_index, 0, 0};
  watch.overlap.worst = watch.crossing.worst = watch.joint.worst = 0;
}

/// Sums wrap round, which leaves their differences right.
CLATTER_KERNEL Key fixed_energy(double energy) {
  constexpr double unit = Key{1} << 32U;
  constexpr double most = Key{1} << 30U;
  return static_cast<Key>(static_cast<long long>(clamped(energy, -most, most) * unit));
}

/// `kinetic` is per kilogram. Easing an overlap apart may lift it by a little of its `size`.
CLATTER_KERNEL void count_energy(Access<Control> s, double mass, double kinetic, const dvec3& position, float size,
                                 int number) {
  Watch& watch = s.control().watch;
  const double share = mass / s.model().heaviest;
  atomic_add(watch.total, fixed_energy(share * (kinetic - glm::dot(dvec3(s.model().gravity), position))));
  atomic_add(watch.kinetic, fixed_energy(share * kinetic));
  atomic_add(watch.allowance, fixed_energy(share * (norm(s.model().gravity) * size * alarming_overlap_share +
                                                    square(2 * separation_speed))));
  atomic_max(watch.energy.worst, make_key(bits_of(static_cast<float>(share * kinetic)), number));
}

CLATTER_KERNEL void count_body_energy(Access<Control, const Bodies> s, int index) {
  if (!s.dynamic(index)) return;
  const BodyModel& model = s.model().bodies[index];
  const Sample now = sample_of(s.bodies()[index], model);
  const vec3 turning = rotate(reversed(quat(now.orientation)), now.angular_velocity);
  const double kinetic = (glm::dot(now.velocity, now.velocity) +
                          glm::dot(turning, turning * model.inertia) * (model.moment / model.mass)) /
                         2;
  count_energy(s, model.mass, kinetic, now.position, model.size, index);
}

/// A grain is reported as the number of bodies plus the number of its group.
CLATTER_KERNEL void count_grain_energy(Access<Control, const Grains> s, int index) {
  const Grain& grain = s.grains().all[index];
  if (grain.gone != 0 || s.grains().groups[grain.group].gone != 0) return;
  const double kinetic = glm::dot(grain.velocity, grain.velocity) / 2 +
                         glm::dot(grain.angular_velocity, grain.angular_velocity) * square(grain.radius) / 5;
  count_energy(s, grain.mass, kinetic, grain.position, 2 * grain.radius, s.group().body_count + grain.group);
}

/// Springs hold some energy that is not counted, so the total is compared with the baseline and not with the last one.
CLATTER_KERNEL void raise_energy_alarm(Access<Control> s) {
  Watch& watch = s.control().watch;
  if (watch.settled == 0) {
    watch.baseline = watch.total;
    watch.most_kinetic = 0;
  }
  watch.most_kinetic = watch.kinetic > watch.most_kinetic ? watch.kinetic : watch.most_kinetic;
  const auto gain = static_cast<double>(static_cast<long long>(watch.total - watch.baseline));
  const auto kinetic = static_cast<double>(watch.most_kinetic);
  if (watch.energy.time == 0 && watch.strained == 0 &&
      gain > alarming_energy_share * kinetic + static_cast<double>(watch.allowance))
    watch.energy = {
        0, s.group().frame + 1, low_of(watch.energy.worst), no_index, static_cast<float>(gain / greater(kinetic, gain)),
        0};
  watch.total = watch.kinetic = watch.allowance = watch.energy.worst = 0;
  watch.settled = 1;
}

/// At the end of a frame. While forces or moving supports do work, the baseline follows the total.
template <class Team>
CLATTER_KERNEL void watch_energy(Team& team, Access<Control, const Bodies, const Grains> s) {
  const long long beats = beats_before(static_cast<long long>(s.group().frame), s.model().step_rate);
  if (!on_beat(s) || (team.read(s.control().watch.settled) != 0 && beats % energy_watch_frames != 0)) return;
  for_bodies(team, s.group(), [&](int body) { count_body_energy(s, body); });
  if (s.model().grains.count > 0)
    team.for_each(s.model().grains.count, [&](int grain) { count_grain_energy(s, grain); });
  team.once([&] { raise_energy_alarm(s); });
}

}  // namespace clatter::kernels
