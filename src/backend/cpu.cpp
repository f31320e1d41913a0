// The CPU back end: vector lanes for the hot passes, and threads for any loop long enough to pay for them.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <numeric>
#include <utility>

#include "backend/backend.hpp"
#include "backend/cpu_lanes.hpp"
#include "backend/radix_sort.hpp"
#include "base/stopwatch.hpp"
#include "base/threads.hpp"
#include "kernels/frame.hpp"
#include "kernels/stages/all.hpp"

namespace clatter::backend {
namespace {

using kernels::Cost;

template <class Stage>
struct Label {
  static constexpr const char* value = Stage::label;
};
constexpr auto stage_labels = kernels::Stages::table<Label>();

struct InstructionSet {
  const char* name;
  LaneFunction lanes;
};

InstructionSet instruction_set([[maybe_unused]] bool baseline) {
#ifdef CLATTER_HAS_AVX2
  if (!baseline && __builtin_cpu_supports("avx512dq")) return {"AVX-512", &run_lanes_avx512};
  if (!baseline && __builtin_cpu_supports("avx2")) return {"AVX2", &run_lanes_avx2};
#endif
  return {"baseline instructions", &run_lanes_baseline};
}

/// One thread's time by stage. A sort or a scan counts towards the stage after it.
class Laps {
 public:
  void end(int stage) { seconds.at(stage) += std::exchange(watch_, {}).seconds(); }

  std::array<double, stage_labels.size()> seconds{};

 private:
  base::Stopwatch watch_;
};

/// Visits the elements element(0) to element(count - 1).
template <class Element, class Visit, class... Workspace>
CLATTER_KERNEL void visit_all(int count, const Element& element, const Visit& visit, Workspace&... workspace) {
  if constexpr (requires { visit.fetch; }) {
    constexpr int lead = 8;  // by trial
    for (int i = -lead; i < count; ++i) {
      if (i + lead < count) visit.fetch(element(i + lead));
      if (i >= 0) visit(element(i), workspace...);
    }
  } else {
    for (int i = 0; i < count; ++i) visit(element(i), workspace...);
  }
}

template <class Visit, class... Workspace>
CLATTER_KERNEL void visit_range(int begin, int end, const Visit& visit, Workspace&... workspace) {
  if constexpr (requires { visit.chosen; }) {
    constexpr int most = 512;
    int listed[most];
    while (begin < end) {
      int count = 0;
      for (const int last = std::min(end, begin + most); begin < last; ++begin) {
        listed[count] = begin;
        count += static_cast<int>(visit.chosen(begin));
      }
      visit_all(count, [&](int i) { return listed[i]; }, visit.visit, workspace...);
    }
  } else {
    visit_all(end - begin, [&](int i) { return begin + i; }, visit, workspace...);
  }
}

class CpuTeam {
 public:
  CpuTeam(base::Threads& threads, LaneFunction lanes, Laps* laps = nullptr)
      : threads_(threads), lanes_(lanes), laps_(laps) {}

  template <class Visit>
  void for_each(int count, Cost cost, const Visit& visit) {
    // Each piece is some 5 microseconds of work or more, several times what handing it over costs.
    const bool light = cost == Cost::light;
    threads_.split(count, light ? 512 : 32, light ? base::Threads::Shares::fixed : base::Threads::Shares::balanced,
                   [&](int begin, int end) __attribute__((noinline)) { visit_range(begin, end, visit); });
  }
  template <class Visit>
  void for_each(int count, const Visit& visit) {
    for_each(count, Cost::light, visit);
  }
  template <class Workspace, class Visit>
  void for_each_with(int count, const Visit& visit) {
    threads_.split(count, 32, base::Threads::Shares::balanced, [&](int begin, int end) __attribute__((noinline)) {
      Workspace workspace;
      visit_range(begin, end, visit, workspace);
    });
  }
  template <class Visit>
  void for_crews(int count, Cost cost, const Visit& visit) {
    for_each(count, cost, [&](int i) { visit(kernels::SoloCrew(), i); });
  }
  template <class Workspace, class Own, class Visit>
  void for_crews_with(int count, const Visit& visit) {
    threads_.split(count, 4, base::Threads::Shares::balanced, [&](int begin, int end) __attribute__((noinline)) {
      Workspace workspace;
      for (int i = begin; i < end; ++i) visit(kernels::SoloCrew(), i, workspace);
    });
  }
  template <class Pass, class Access>
  void for_lanes(int count, Access s, const kernels::SubstepParams& params) {
    constexpr int grain = 24;
    threads_.split(kernels::tiles_for(count), grain, base::Threads::Shares::fixed, [&](int begin, int end) {
      lanes_(kernels::LanePasses::index_of<Pass>(), s.whole(), params, begin, end);
    });
  }
  template <class Pass, class Access>
  void for_lists(int first, int last, Access s, const kernels::SubstepParams& params) {
    constexpr int grain = 64;
    threads_.split(last - first, grain, base::Threads::Shares::fixed, [&](int begin, int end) {
      lanes_(kernels::LanePasses::index_of<Pass>(), s.whole(), params, first + begin, first + end);
    });
  }
  template <class Visit>
  void once(const Visit& visit) {
    visit();
  }
  template <class T>
  T read(const T& value) {
    return value;
  }
  static bool diverges(int /*count*/) { return false; }
  static bool narrow_for(int /*count*/) { return true; }
  static void widen() {}

  template <class Stage>
  __attribute__((noinline)) void run_stage(const kernels::State& state) {
    Stage::run(*this, state);
    if (laps_ != nullptr) laps_->end(kernels::Stages::index_of<Stage>());
  }
  void sort(kernels::Key* keys, kernels::Key* sorted, int count) {
    radix_sort(threads_, std::span(keys, count), std::span(sorted, count));
  }
  static void scan(const int* values, int* sums, int count, kernels::Key* /*scratch*/ = nullptr) {
    std::exclusive_scan(values, values + count, sums, 0);
  }

 private:
  base::Threads& threads_;
  LaneFunction lanes_;
  Laps* laps_;
};

template <class Stage>
struct Entry {
  static void run(CpuTeam& team, const kernels::State& state) { team.run_stage<Stage>(state); }
  static constexpr auto value = &run;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(int threads, bool baseline)
      : threads_(threads), lanes_(instruction_set(baseline).lanes), baseline_(baseline) {}

  [[nodiscard]] Backend kind() const override { return baseline_ ? Backend::baseline : Backend::cpu; }
  [[nodiscard]] bool queues() const override { return false; }

  void* allocate(std::size_t bytes) override {
    // A heap's records are fetched from all over its arrays, which with small pages misses the TLB.
    const std::size_t alignment = bytes < huge_page / 2 ? cache_line : huge_page;
    const std::size_t size = alignment == huge_page ? (bytes + huge_page - 1) / huge_page * huge_page : bytes;
    void* memory = nullptr;
    if (posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
    if (alignment == huge_page) madvise(memory, size, MADV_HUGEPAGE);  // only a hint
    return memory;
  }
  void release(void* memory) noexcept override { std::free(memory); }
  void upload(void* target, const void* source, std::size_t bytes) override { std::memcpy(target, source, bytes); }
  void download(void* target, const void* source, std::size_t bytes) override { std::memcpy(target, source, bytes); }
  void copy(void* target, const void* source, std::size_t bytes) override { std::memcpy(target, source, bytes); }

  void launch(const char* label, int stage, const kernels::State& state, int work) override {
    static constexpr auto table = kernels::Stages::table<Entry>();
    const base::Stopwatch watch;
    constexpr int least_work = 600;  // a tower is too small to pay for waking a thread
    CpuTeam team(work < least_work ? alone_ : threads_, lanes_);
    if (work < least_work) {
      table.at(stage)(team, state);
    } else {
      threads_.enter([&] { table.at(stage)(team, state); });
    }
    add_time(label, watch.seconds());
  }

  void launch_frames(const kernels::State* states, kernels::Control* mailboxes, int count, std::size_t /*loop_bytes*/,
                     Timed timed) override {
    const base::Stopwatch watch;
    Laps all;
    std::mutex adding;
    threads_.enter([&] {
      threads_.split(count, 1, base::Threads::Shares::balanced, [&](int begin, int end) {
        Laps laps;
        CpuTeam team(alone_, lanes_, timed == Timed::by_stage ? &laps : nullptr);
        for (int i = begin; i < end; ++i) kernels::Frame::run(team, states[i], mailboxes[i]);
        const std::scoped_lock lock(adding);
        std::ranges::transform(all.seconds, laps.seconds, all.seconds.begin(), std::plus());
      });
    });
    const double seconds = watch.seconds();
    if (timed == Timed::as_frames) add_time(kernels::Frame::label, seconds);
    const double busy = std::accumulate(all.seconds.begin(), all.seconds.end(), 0.0);
    for (std::size_t i = 0; i < stage_labels.size(); ++i) {
      if (all.seconds.at(i) > 0) add_time(stage_labels.at(i), seconds * all.seconds.at(i) / busy);
    }
  }

  void sort(const char* label, kernels::Key* keys, kernels::Key* sorted, Extent extent) override {
    if (*extent.count == 0) return;
    const base::Stopwatch watch;
    threads_.enter([&] { CpuTeam(threads_, lanes_).sort(keys, sorted, *extent.count); });
    add_time(label, watch.seconds());
  }

  void scan(const char* label, int* values, int* sums, Extent extent) override {
    const base::Stopwatch watch;
    CpuTeam::scan(values, sums, *extent.count);
    add_time(label, watch.seconds());
  }

 private:
  static constexpr std::size_t cache_line = 64;
  static constexpr std::size_t huge_page = 2U << 20U;

  base::Threads threads_;
  base::Threads alone_{1};  // it has no state to share, so any number of threads can each be it
  LaneFunction lanes_;
  bool baseline_;
};

}  // namespace

std::unique_ptr<Device> open_cpu(int threads, bool baseline) { return std::make_unique<CpuDevice>(threads, baseline); }

std::string describe_cpu(bool baseline) {
  const int threads = base::Threads::usable();
  return std::string(instruction_set(baseline).name) + ", up to " + std::to_string(threads) +
         (threads == 1 ? " thread" : " threads");
}

}  // namespace clatter::backend
