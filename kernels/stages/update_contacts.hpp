// The stage `contacts`: brings each pair's contacts up to date, and counts those that take part in this collision step.
#pragma once

#include "kernels/narrowphase/deep_overlap.hpp"
#include "kernels/narrowphase/list_pools.hpp"
#include "kernels/narrowphase/pair_slack.hpp"
#include "kernels/narrowphase/probe_lists.hpp"
#include "kernels/solver/wake.hpp"

namespace clatter::kernels {

/// Decides which of the pair's contacts take part in this collision step, and wakes a sleeper that one touches.
CLATTER_KERNEL void refresh_pair(Access<Control, Bodies, const Scratch, Pairs, Contacts> s, int index,
                                 PairWorkspace& workspace, Rebuild rebuild) {
  Pair& pair = s.pairs()[index];
  if (pair.refreshed == s.control().collision_step) return;
  pair.active = 0;
  const BodyMode first = s.bodies()[pair.first].mode;
  const BodyMode second = s.bodies()[pair.second].mode;
  const bool awake = first == BodyMode::awake || second == BodyMode::awake;
  if (!awake && pair.built_margin >= 0) return;  // a new pair may be a static body added beside a sleeper
  const float margin = margin_of(s, s.briefs()[index]);
  if (is_clear(s, index, margin)) return;
  if (has_lists(s, pair)) {
    if (!update_lists_or_patches(s, index, margin, workspace)) return;
  } else if (!update_patches(s, pair, margin, workspace.patches, rebuild)) {
    if (rebuild == Rebuild::later) s.contacts().stale[atomic_add(s.control().stale_pairs, 1)] = index;
    return;
  }
  pair.refreshed = s.control().collision_step;
  if (pair.active == 0) return;
  if (first == BodyMode::asleep) request_wake(s, pair.first);
  if (second == BodyMode::asleep) request_wake(s, pair.second);
}

CLATTER_KERNEL void tally_pair(Access<Scan, const Pairs> s, int index) {
  const Pair& pair = s.pairs()[index];
  s.scan().tally[contact_part(s, contact_slot(s, pair, index))] = pair.active;
}

/// Counts no contact for the pair so far, and returns whether it may have one.
CLATTER_KERNEL bool needs_look(Access<const Scratch, Scan, const Pairs> s, int index) {
  for (int run = 0; run < slot_count(s, 1); ++run)
    s.scan().tally[contact_part(s, run * s.control().pair_count + index)] = 0;
  const bool needed = s.briefs()[index].slack <= margin_of(s, s.briefs()[index]);
  prefetch(s.pairs() + index * static_cast<long>(needed));
  return needed;
}

/// Grains push on a body through one more wrench, after those of its contacts.
CLATTER_KERNEL void tally_body(Access<const Bodies, Scratch, const Grid, Scan, const Pairs, Contacts> s, int body) {
  int wrenches = 0;
  if (s.awake(body)) {
    const Span span = s.grid().spans[body];
    int listed = span.first;
    for (int i = span.first; i < span.last; ++i) {  // with no branch, since which pairs are active cannot be guessed
      int end = s.grid().ends[i];
      if (s.model().particles.enabled != 0) end = 2 * contact_slot(s, s.pairs()[end / 2], end / 2) + end % 2;
      const int active = s.scan().tally[contact_part(s, end / 2)];
      s.contacts().live_ends[listed] = end;
      listed += static_cast<int>(active > 0);
      wrenches += active;
    }
    s.scratch()[body].listed = listed - span.first;
    wrenches += static_cast<int>(s.scratch()[body].grain_load > 0);
  }
  s.scan().tally[body_part(s, body)] = static_cast<int>(s.awake(body));
  s.scan().tally[wrench_part(s, body)] = wrenches;
}

/// A pair that needs new lists of probes is put off until a crew has made them, and is then refreshed again. So is one
/// that needs new patches, if its warp would otherwise wait for it many times over.
template <class Team>
CLATTER_KERNEL void refresh_pairs(Team& team, Access<Control, Bodies, const Scratch, Scan, Pairs, Contacts> s,
                                  int count) {
  Control& control = s.control();
  const Key* relistings = s.contacts().relistings.data();
  int relisted = 0;
  for (bool again = false;; again = true) {
    const Rebuild rebuild = !again && team.diverges(count) ? Rebuild::later : Rebuild::now;
    const auto pair_of = [&](int i) {
      if (!again) return i;
      return i < relisted ? high_of(relistings[i]) : s.contacts().stale[i - relisted];
    };
    team.template for_each_with<PairWorkspace>(
        count, choosing([&](int i) { return pair_of(i) != no_index && needs_look(s, pair_of(i)); },
                        fetching([&](int i) { prefetch(s.pool() + s.pairs()[pair_of(i)].first_patch); },
                                 [&](int i, PairWorkspace& workspace) {
                                   refresh_pair(s, pair_of(i), workspace, rebuild);
                                   tally_pair(s, pair_of(i));
                                 })));
    if (again) break;
    relisted = team.read(control.probe_queues.relistings);
    count = relisted + team.read(control.stale_pairs);
    if (count == 0) return;
    if (relisted == 0) continue;
    team.template for_crews_with<ProbeWorkspace, PairWorkspace>(
        relisted, [&](const auto& crew, int i, ProbeWorkspace& workspace) {
          const Key relisting = relistings[i];
          if (!make_probe_lists(crew, s, high_of(relisting), number_of(static_cast<unsigned>(low_of(relisting))),
                                workspace))
            crew.each(1, [&](int /*i*/) { s.contacts().relistings[i] = make_key(no_index, 0); });
        });
  }
  team.once([&] { control.probe_queues.relistings = control.stale_pairs = 0; });
}

struct UpdateContacts {
  static constexpr const char* label = "contacts";
  using Workspace = PairWorkspace;

  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, Bodies, Scratch, const Grid, Scan, Pairs, Contacts> s) {
    Control& control = s.control();
    if (team.read(control.halted) != 0) return;
    const int count = team.read(control.pair_count);
    if (s.model().particles.enabled != 0) {
      compact_lists(team, s);
      team.once([] {});  // it may only have read how many tiles are used, which the next phase changes
    }
    for (bool again = true; again; again = wake_islands(team, s)) {
      refresh_pairs(team, s, count);
      if (team.read(control.pool_used) > s.group().pool_capacity ||
          team.read(control.particles.used) > s.group().tile_capacity ||
          team.read(control.probes.used) > s.group().probe_capacity) {
        team.once([&] { control.halted = 1; });  // the host grows the pool, and the collision step starts again
        return;
      }
    }
    team.for_each(s.group().body_count + 1, [&](int body) {
      if (body < s.group().body_count) {
        tally_body(s, body);
      } else {
        control.scan_count = tally_length(s, count);
        s.scan().tally[tally_length(s, count) - 1] = 0;
      }
    });
  }
};

}  // namespace clatter::kernels
