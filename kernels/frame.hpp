// A whole frame of one small world, by one team: a block of the GPU, or a thread of the CPU. Many worlds run side by
// side in one launch.
#pragma once

#include "kernels/pipeline.hpp"

namespace clatter::kernels {

/// Batcher's bitonic network, in the form whose comparisons all point one way and so takes any count.
template <class Team>
CLATTER_KERNEL void sort_by_network(Team& team, const Key* keys, Key* sorted, int count) {
  team.for_each(count, [&](int i) { sorted[i] = keys[i]; });
  for (unsigned size = 2; size / 2 < static_cast<unsigned>(count); size *= 2) {
    for (unsigned step = size / 2; step > 0; step /= 2) {
      team.for_each(count, [&](int i) {
        const auto other = static_cast<int>(static_cast<unsigned>(i) ^ (2 * step == size ? size - 1 : step));
        if (other <= i || other >= count || sorted[i] < sorted[other]) return;
        const Key larger = sorted[i];
        sorted[i] = sorted[other];
        sorted[other] = larger;
      });
    }
  }
}

template <class Team>
CLATTER_KERNEL void scan_by_chunks(Team& team, const int* values, int* sums, int count) {
  constexpr int length = 32;
  const int chunks = (count + length - 1) / length;
  team.for_each(chunks, [&](int chunk) {
    const int first = chunk * length;
    sums[first] = 0;
    for (int i = first; i < lesser(first + length, count); ++i) sums[first] += values[i];
  });
  team.once([&] {
    for (int first = 0, total = 0; first < count; first += length) {
      total += sums[first];
      sums[first] = total - sums[first];
    }
  });
  team.for_each(chunks, [&](int chunk) {
    for (int i = chunk * length + 1; i < lesser((chunk + 1) * length, count); ++i)
      sums[i] = sums[i - 1] + values[i - 1];
  });
}

/// Runs the pipeline inside one launch. Its team also has run_stage<Stage>(state), which ends with a barrier;
/// sort(keys, sorted, count); and scan(values, sums, count).
template <class Team>
class TeamRunner {
 public:
  static constexpr bool rigid_only = true;

  CLATTER_KERNEL TeamRunner(Team& team, const State& s) : team_(team), s_(s) {}

  CLATTER_KERNEL bool another_collision_step() {
    return s_.only_stage > 0 ? next_ == 1 : team_.read(s_.group.control[0].halted) == 0;
  }
  template <class Stage>
  CLATTER_KERNEL void stage() {
    if (is_due()) team_.template run_stage<Stage>(s_);
    ++next_;
  }
  CLATTER_KERNEL void sort(const char* /*label*/, int /*most*/) {
    if (is_due()) team_.sort(s_.sort.keys.start, s_.sort.sorted.start, team_.read(s_.group.control[0].sort_count));
  }
  CLATTER_KERNEL void scan(const char* /*label*/, int /*most*/) {
    if (is_due()) team_.scan(s_.scan.tally.start, s_.scan.offsets.start, team_.read(s_.group.control[0].scan_count));
  }

 private:
  /// A sort or a scan belongs to the stage after it.
  CLATTER_KERNEL bool is_due() const { return s_.only_stage == 0 || s_.only_stage == next_; }

  Team& team_;
  const State& s_;
  int next_ = 1;
};

struct Frame {
  static constexpr const char* label = "frame";
  using Workspace = UpdateContacts::Workspace;  // the only one that a rigid world has

  /// `mailbox` is the world's place in an array that the host copies in one piece each way.
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s, Control& mailbox) {
    team.once([&] { *s.group.control.start = mailbox; });
    TeamRunner<Team> runner(team, s);
    run_frame(runner, s.model, s.group);
    team.once([&] { mailbox = *s.group.control.start; });
  }
};

}  // namespace clatter::kernels
