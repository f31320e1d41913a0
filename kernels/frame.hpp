// A whole frame of one step group, by one team: a thread of the CPU, or a block or a grid of the GPU. Many small groups
// run side by side in one launch.
#pragma once

#include "kernels/pipeline.hpp"

namespace clatter::kernels {

/// Whether a GPU's Frame can run the world. The general substep loop needs so much stack that it has to be a kernel.
CLATTER_KERNEL bool runs_in_one_launch(const Model& model) { return loop_for(model) != Loop::general; }

/// Runs the pipeline inside one launch. Its team also has run_stage<Stage>(state), which begins with a barrier;
/// sort(keys, sorted, count); and scan(values, sums, count, scratch).
template <class Team, bool with_grains>
class TeamRunner {
 public:
  static constexpr bool rigid_only = !with_grains;

  CLATTER_KERNEL TeamRunner(Team& team, const State& s) : team_(team), s_(s) {}

  CLATTER_KERNEL bool another_collision_step() {
    return s_.only_stage > 0 ? next_ == 1 : team_.read(s_.group.control[0].halted) == 0;
  }
  template <class Stage>
  CLATTER_KERNEL void stage() {
    if constexpr (!std::is_same_v<Stage, Substeps<Loop::general>>) {
      if (is_due()) team_.template run_stage<Stage>(s_);
    }
    ++next_;
  }
  CLATTER_KERNEL void sort(const char* /*label*/, int /*most*/) {
    if (is_due()) team_.sort(s_.sort.keys.start, s_.sort.sorted.start, team_.read(s_.group.control[0].sort_count));
  }
  CLATTER_KERNEL void scan(const char* /*label*/, int /*most*/) {
    if (!is_due()) return;
    team_.scan(s_.scan.tally.start, s_.scan.offsets.start, team_.read(s_.group.control[0].scan_count),
               s_.sort.keys.start);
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

  /// `mailbox` is the world's place in an array that the host copies in one piece each way.
  template <bool with_grains = false, class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s, Control& mailbox) {
    copy(team, *s.group.control.start, mailbox);
    TeamRunner<Team, with_grains> runner(team, s);
    run_frame(runner, s.model, s.group);
    copy(team, mailbox, *s.group.control.start);
  }

 private:
  template <class Team>
  CLATTER_KERNEL static void copy(Team& team, Control& target, const Control& source) {
    if constexpr (requires { team.copy(target, source); }) {
      team.copy(target, source);
    } else {
      team.once([&] { target = source; });
    }
  }
};

}  // namespace clatter::kernels
