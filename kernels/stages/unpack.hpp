// The second half of the stage `patches`: copies the results of the substep loop back into the persistent records.
#pragma once

#include "kernels/grains/unpack.hpp"
#include "kernels/narrowphase/pair_slack.hpp"
#include "kernels/output/samples.hpp"
#include "kernels/solver/pack_lists.hpp"
#include "kernels/solver/pack_patches.hpp"
#include "kernels/solver/reactions.hpp"
#include "kernels/solver/substep_control.hpp"
#include "kernels/solver/watch.hpp"

namespace clatter::kernels {

CLATTER_KERNEL void unpack_body(
    Access<Control, Bodies, const Scratch, const Scan, const Solver, const Impacts, Grains> s, int index,
    float elapsed) {
  s.bodies()[index].edited = 0;
  if (s.bodies()[index].mode == BodyMode::soft) unpack_soft_body(s, index, elapsed);
  if (!is_moving(s.bodies()[index].mode)) return;
  Body body = current_body(s, index, elapsed);
  if (s.model().sleep != 0 && s.awake(index)) {
    const Motion& motion = s.solver().motions[solver_index(s, index)];
    body.quiet_shift += vector_of(motion.shift);
    body.quiet_turn += vector_of(motion.turn) * 2.0F;
  }
  if (s.awake(index)) {
    body.burden = s.scratch()[index].burden;
    body.required_for_depth = 0;
  } else {
    atomic_max(s.control().required_for_depth, body.required_for_depth);  // it may wake at any time
  }
  s.bodies()[index] = body;
  const vec3 total = magnitude(vec3(body.position)) + magnitude(body.velocity) +
                     magnitude(body.angular_momentum / s.model().bodies[index].inertia);
  if (!(total.x + total.y + total.z + magnitude(static_cast<float>(body.orientation.w)) < runaway))
    atomic_min(s.control().runaway_body, index);
}

CLATTER_KERNEL void note_depth(Access<Control, Bodies> s, const ContactSummary& contact) {
  const unsigned required = bits_of(substeps_for_depth(s, contact));
  atomic_max(s.control().required_for_depth, required);
  if (s.model().sleep == 0) return;
  for (const int body : {contact.first, contact.second}) {
    if (s.awake(body)) atomic_max(s.bodies()[body].required_for_depth, required);
  }
}

CLATTER_KERNEL int bed_of(Access<const Pairs> s, int pair) {
  const PairBrief& brief = s.briefs()[pair];
  return bed_of(brief.first, s.sweeps()[brief.first].mode, brief.second, s.sweeps()[brief.second].mode);
}

CLATTER_KERNEL void load_bed(Access<const Pairs, Impacts> s, int pair) {
  const ParticleList* lists = s.model().particles.enabled != 0 ? s.lists() + std::ptrdiff_t{2} * pair : nullptr;
  add_sleeping_load(s.pairs()[pair], s.pool(), lists, time_taken(s), s.impacts().reactions[bed_of(s, pair)]);
}

struct Unpack {
  static constexpr const char* label = "patches";
  template <class Team>
  CLATTER_KERNEL static void run(
      Team& team,
      Access<Control, Bodies, const Scratch, const Scan, Pairs, Contacts, const Solver, Impacts, Grains> s) {
    Control& control = s.control();
    if (team.read(control.halted) != 0) return;
    const SubstepParams params = team.read(control.params);
    const int substep = team.read(control.substep);
    const bool frame_ends = substep == params.substeps;
    const float elapsed = static_cast<float>(substep - params.first) * params.h;
    const bool fast = number_of(team.read(control.top_speed)) * elapsed > s.model().least_middle_depth / 2;
    for_bodies(team, s.group(), [&](int body) { s.sweeps()[body] = sweep_of(s, body); });
    for_pairs(team, s.group(),
              choosing([&](int i) { return (use_slack(s, i) && fast) || bed_of(s, i) != no_index; },
                       [&](int i) { bed_of(s, i) != no_index ? load_bed(s, i) : watch_crossing(s, i); }));
    if (s.model().grains.count > 0) unpack_grains(team, s);
    for_bodies(team, s.group(), [&](int body) { unpack_body(s, body, static_cast<float>(substep) * params.h); });
    const auto fetch = [&](int i) {
      if (i < params.patches) fetch_patch(s, i);
    };
    team.for_each(params.patches + params.lists, fetching(fetch, [&](int i) {
                    i < params.patches ? unpack_patch(s, params, i, frame_ends)
                                       : unpack_list(s, params, i - params.patches, frame_ends);
                    end_reaction(s, params, i);
                    watch_overlap(s, params, i);
                    if (frame_ends) note_depth(s, s.contacts().summaries[i]);
                  }));
    if (frame_ends && s.model().grains.count > 0) {
      team.for_each(static_cast<int>(team.read(control.grains.body_contacts)),
                    [&](int i) { watch_grain_overlap(s, params, i); });
    }
    if (frame_ends) watch_energy(team, s);
    team.once([&] {
      raise_contact_alarms(s);
      ++control.collision_step;
      control.substep_control.resting =
          static_cast<int>(params.bodies == 1 && params.first == 0 && frame_ends && s.model().grains.count == 0);
      control.grains.velocity_time_offset = params.h / 2;
      control.grains.listed = 0;
      control.halted = static_cast<int>(frame_ends || control.runaway_body != no_index);
      control.finished = static_cast<int>(frame_ends);
      if (!frame_ends || !on_beat(s)) return;
      control.substep_control.required_for_depth[1] = control.substep_control.required_for_depth[0];
      control.substep_control.required_for_depth[0] = number_of(control.required_for_depth);
    });
  }
};

}  // namespace clatter::kernels
