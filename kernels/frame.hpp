// A whole frame of one small world, by one team: a block of the GPU, or a thread of the CPU. Many worlds run side by
// side in one launch. The stages are those of src/world/step.cpp, so the bits are too.
#pragma once

#include "kernels/stages.hpp"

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

/// Its team also has run_stage<Stage>(state), which ends with a barrier; sort(keys, sorted, count); and
/// scan(values, sums, count).
struct Frame {
  static constexpr const char* label = "frame";

  /// `mailbox` is the world's place in an array that the host copies in one piece each way.
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, const State& s, Control& mailbox) {
    Control& control = *s.control;
    team.once([&] { control = mailbox; });
    const auto sort = [&] { team.sort(s.keys, s.sorted, team.read(control.sort_count)); };
    while (team.read(control.halted) == 0) {
      team.template run_stage<BeginTick>(s);
      if (team.read(control.rebuild) != 0) {
        sort();
        team.template run_stage<FindPairs>(s);
        sort();
        team.template run_stage<AdoptPairs>(s);
        sort();
        team.template run_stage<LinkPairs>(s);
      }
      team.template run_stage<UpdatePatches>(s);
      team.scan(s.tally, s.offsets, team.read(control.scan_count));
      team.template run_stage<Pack>(s);
      team.template run_stage<Substeps<Loop::plain>>(s);
      team.template run_stage<Unpack>(s);
    }
    team.template run_stage<Islands>(s);
    team.once([&] { mailbox = control; });
  }
};

}  // namespace clatter::kernels
