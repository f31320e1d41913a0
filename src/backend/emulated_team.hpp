// A GPU's grid of threads, played on the host so as to expose what a GPU would get wrong.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <random>
#include <vector>

#include "backend/backend.hpp"
#include "kernels/core/sort_and_scan.hpp"
#include "kernels/frame.hpp"

namespace clatter::backend {

/// As a float it is not a number, and as an index it is far out of range.
inline constexpr unsigned poison = 0xffc5c5c5U;

/// Threads take strided elements with scalar lanes, as on the GPU, and run in a new order in every phase.
class EmulatedTeam {
 public:
  /// With more than one real thread every phase is split among them, so that ThreadSanitizer can see races.
  explicit EmulatedTeam(int real_threads) : real_threads_(real_threads) {}

  void begin_launch(int threads) {
    threads_ = launched_ = threads;
    after_stage = nullptr;
    reads_.clear();
  }

  template <class Visit>
  void for_each(int count, const Visit& visit) {
    run_phase(count, std::cref(visit));
  }
  template <class Visit>
  void for_each(int count, kernels::Cost /*cost*/, const Visit& visit) {
    for_each(count, visit);
  }
  template <class Workspace, class Visit>
  void for_each_with(int count, const Visit& visit) {
    for_each(count, [&](int i) {
      std::array<unsigned, sizeof(Workspace) / sizeof(unsigned)> words;
      words.fill(poison);
      auto workspace = std::bit_cast<Workspace>(words);
      visit(i, workspace);
    });
  }
  template <class Visit>
  void for_crews(int count, kernels::Cost /*cost*/, const Visit& visit) {
    for_each(count, [&](int i) { visit(kernels::SoloCrew(), i); });
  }
  template <class Workspace, class Own, class Visit>
  void for_crews_with(int count, const Visit& visit) {
    for_each_with<Workspace>(count, [&](int i, Workspace& workspace) { visit(kernels::SoloCrew(), i, workspace); });
  }
  template <class Pass, class Access>
  void for_lanes(int count, Access s, const kernels::SubstepParams& params) {
    for_each(kernels::tiles_for(count) * kernels::tile_width, [&](int i) { Pass::template run<float>(s, params, i); });
  }
  template <class Pass, class Access>
  void for_lists(int first, int last, Access s, const kernels::SubstepParams& params) {
    for_each(last - first, [&](int i) { Pass::run(kernels::LaneGroup<float>(), s, params, first + i); });
  }
  template <class Visit>
  void once(const Visit& visit) {
    for_each(1, [&](int /*i*/) { visit(); });
  }

  template <class T>
  T read(const T& value) {
    reads_.push_back({&value, std::vector<unsigned char>(sizeof(T))});
    std::memcpy(reads_.back().seen.data(), &value, sizeof(T));
    return value;
  }
  [[nodiscard]] bool diverges(int count) const { return count > threads_; }
  /// Throws if a value has just been read: the block that goes on could change it before a slow one has seen it.
  bool narrow_for(int count);
  void widen();

  template <class Stage>
  __attribute__((noinline)) void run_stage(const kernels::State& state) {
    if (!reads_.empty()) once([] {});
    Stage::run(*this, state);
    if (after_stage) after_stage(Stage::label);
  }
  void sort(kernels::Key* keys, kernels::Key* sorted, int count);
  void scan(const int* values, int* sums, int count, kernels::Key* scratch);

  std::function<void(const char* label)> after_stage;
  long long grid_barriers = 0;

 private:
  struct Read {
    const void* address;
    std::vector<unsigned char> seen;
  };

  /// Throws if the phase changes a value that the team has just read: on a GPU its threads could part ways.
  void run_phase(int count, const std::function<void(int)>& visit);

  int real_threads_;
  int threads_ = block_threads, launched_ = block_threads;
  std::minstd_rand random_{1};  // NOLINT(bugprone-random-generator-seed): a fault must show again on the next run
  std::vector<int> order_;
  std::vector<Read> reads_;
};

}  // namespace clatter::backend
