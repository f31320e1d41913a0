// The back end for checking the GPU's path without a GPU. Its memory starts out poisoned, ends at a guard
// page, and is closed to the host except during a launch or a copy.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "backend/emulated_team.hpp"
#include "backend/team_shapes.hpp"
#include "base/stopwatch.hpp"
#include "clatter/errors.hpp"
#include "kernels/stages/all.hpp"

namespace clatter::backend {

void EmulatedTeam::run_phase(int count, const std::function<void(int)>& visit) {
  order_.resize(std::min(count, threads_));
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::shuffle(order_, random_);
  const auto run_share = [&](int share) {
    for (std::size_t k = share; k < order_.size(); k += real_threads_) {
      for (int i = order_[k]; i < count; i += threads_) visit(i);
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (int share = 1; share < std::min(real_threads_, count); ++share) helpers.emplace_back(run_share, share);
    run_share(0);
  }
  for (const Read& read : reads_) {
    if (std::memcmp(read.address, read.seen.data(), read.seen.size()) != 0) {
      throw Error("a kernel changed a value that steers its team, with no barrier after the read");
    }
  }
  reads_.clear();
  grid_barriers += static_cast<int>(threads_ > block_threads);
}

bool EmulatedTeam::narrow_for(int count) {
  if (!reads_.empty()) throw Error("a kernel narrowed its team, with no barrier after a read");
  if (count <= most_for_one_block) threads_ = std::min(threads_, block_threads);
  return true;
}

void EmulatedTeam::widen() {
  if (std::exchange(threads_, launched_) != launched_) once([] {});
}

void EmulatedTeam::sort(kernels::Key* keys, kernels::Key* sorted, int count) {
  kernels::sort_by_merging(*this, keys, sorted, count, [](const kernels::Key* source, kernels::Key* target, int size) {
    std::memmove(target, source, size * sizeof(kernels::Key));
    std::sort(target, target + size);
  });
}

void EmulatedTeam::scan(const int* values, int* sums, int count, kernels::Key* scratch) {
  kernels::scan_by_runs(*this, values, sums, count, scratch);
}

namespace {

constexpr int resident_blocks = 6;  // few, so that large worlds make each thread take several elements

template <class Stage>
struct Entry {
  static void run(EmulatedTeam& team, const kernels::State& state) { team.run_stage<Stage>(state); }
  static constexpr auto value = &run;
};

class EmulatedDevice final : public Device {
 public:
  explicit EmulatedDevice(int threads) : team_(std::clamp(threads, 1, most_real_threads)) {}

  [[nodiscard]] Backend kind() const override { return Backend::emulated; }
  [[nodiscard]] bool queues() const override { return true; }

  void* allocate(std::size_t bytes) override {
    constexpr std::size_t alignment = 32;
    ++traffic.allocations;
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t used = (bytes + alignment - 1) / alignment * alignment;
    const std::size_t open = (used + page - 1) / page * page;
    void* base = mmap(nullptr, open + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) throw std::bad_alloc();
    const Mapping mapping{base, open, open + page};
    if (mprotect(base, open, PROT_READ | PROT_WRITE) != 0) {
      munmap(base, mapping.total);
      throw std::bad_alloc();
    }
    std::fill_n(static_cast<unsigned*>(base), open / sizeof(unsigned), poison);
    mprotect(base, open, PROT_NONE);
    return mappings_.emplace(static_cast<char*>(base) + (open - used), mapping).first->first;
  }

  void release(void* memory) noexcept override {
    const auto found = mappings_.find(memory);
    munmap(found->second.base, found->second.total);
    mappings_.erase(found);
  }

  void upload(void* target, const void* source, std::size_t bytes) override {
    traffic.bytes += static_cast<long long>(bytes);
    const Access access(*this, {target});
    std::memcpy(target, source, bytes);
  }
  void download(void* target, const void* source, std::size_t bytes) override {
    traffic.bytes += static_cast<long long>(bytes);
    ++traffic.waits;
    const Access access(*this, {source});
    std::memcpy(target, source, bytes);
  }
  void copy(void* target, const void* source, std::size_t bytes) override {
    const Access access(*this, {target, source});
    std::memcpy(target, source, bytes);
  }

  void launch(const char* label, int stage, const kernels::State& state, int work) override {
    static constexpr auto table = kernels::Stages::table<Entry>();
    const base::Stopwatch watch;
    const Access access(*this, {});
    ++traffic.launches;
    team_.begin_launch(block_threads * blocks_for(work, resident_blocks));
    table.at(stage)(team_, state);
    traffic.grid_barriers += std::exchange(team_.grid_barriers, 0);
    add_time(label, watch.seconds());
  }

  [[nodiscard]] int frame_capacity() const override { return resident_blocks * block_threads; }
  void launch_frame(const kernels::State* state, kernels::Control* mailbox, int work) override {
    const Access access(*this, {});
    ++traffic.launches;
    team_.begin_launch(block_threads * blocks_for_frame(work, resident_blocks));
    team_.after_stage = [this, watch = base::Stopwatch()](const char* label) mutable {
      add_time(label, std::exchange(watch, {}).seconds());
    };
    kernels::Frame::run<true>(team_, *state, *mailbox);
    traffic.grid_barriers += std::exchange(team_.grid_barriers, 0);
  }

  /// The loop's arrays are poisoned first, as a block's shared memory would be.
  void launch_frames(const kernels::State* states, kernels::Control* mailboxes, int count, std::size_t loop_bytes,
                     Timed /*timed*/) override {
    const base::Stopwatch watch;
    const Access access(*this, {});
    ++traffic.launches;
    constexpr std::size_t shared_bytes = std::size_t{220} << 10U;  // about what an H100's processor has for them
    const int sharing = worlds_per_processor(count, resident_blocks, shared_bytes / (loop_bytes + 1));
    for (int i = count; i-- > 0;) {
      const kernels::State& state = states[i];
      const kernels::LoopBytes bytes(state);
      const auto spoil = [&](void* memory, std::size_t size) {
        if (loop_bytes > 0) std::fill_n(static_cast<unsigned*>(memory), size / sizeof(unsigned), poison);
      };
      spoil(state.solver.bodies.start, bytes.solver_bodies);
      spoil(state.solver.motions.start, bytes.motions);
      spoil(state.solver.patches.start, bytes.patches);
      spoil(state.solver.wrenches.start, bytes.wrenches);
      team_.begin_launch(block_threads / sharing);
      kernels::Frame::run<true>(team_, state, mailboxes[i]);
    }
    add_time(kernels::Frame::label, watch.seconds());
  }

  void sort(const char* /*label*/, kernels::Key* keys, kernels::Key* sorted, Extent extent) override {
    ++traffic.launches;
    const Access access(*this, {keys, sorted, extent.count});
    if (extent.seldom) {
      team_.begin_launch(block_threads * blocks_for(extent.capacity, resident_blocks));
      team_.sort(keys, sorted, *extent.count);
      traffic.grid_barriers += std::exchange(team_.grid_barriers, 0);
    } else {
      std::sort(sorted, std::copy_n(keys, *extent.count, sorted));
    }
    spoil_beyond(keys, extent);
    spoil_beyond(sorted, extent);
  }

  void scan(const char* /*label*/, int* values, int* sums, Extent extent) override {
    ++traffic.launches;
    const Access access(*this, {values, sums, extent.count});
    std::exclusive_scan(values, values + *extent.count, sums, 0);
    spoil_beyond(values, extent);
    spoil_beyond(sums, extent);
  }

 private:
  static constexpr int most_real_threads = 16;

  struct Mapping {
    void* base;
    std::size_t open, total;
  };

  /// While it lives, the buffers that hold these addresses may be touched; all of them if none is named.
  class Access {
   public:
    Access(const EmulatedDevice& device, std::initializer_list<const void*> addresses) {
      for (const void* address : addresses) opened_.push_back(device.mapping_of(address));
      if (opened_.empty()) {
        for (const auto& [memory, mapping] : device.mappings_) opened_.push_back(mapping);
      }
      for (const Mapping& mapping : opened_) mprotect(mapping.base, mapping.open, PROT_READ | PROT_WRITE);
    }
    Access(const Access&) = delete;
    Access(Access&&) = delete;
    Access& operator=(const Access&) = delete;
    Access& operator=(Access&&) = delete;
    ~Access() {
      for (const Mapping& mapping : opened_) mprotect(mapping.base, mapping.open, PROT_NONE);
    }

   private:
    std::vector<Mapping> opened_;
  };

  [[nodiscard]] Mapping mapping_of(const void* address) const {
    const auto after = mappings_.upper_bound(address);
    if (after != mappings_.begin()) {
      const Mapping mapping = std::prev(after)->second;
      if (std::less<>()(address, static_cast<char*>(mapping.base) + mapping.open)) return mapping;
    }
    throw Error("an address that should be on the device is not");
  }

  template <class T>
  static void spoil_beyond(T* values, Extent extent) {
    if (*extent.count > extent.capacity) throw Error("a count on the device is beyond its buffer's capacity");
    std::fill(values + *extent.count, values + extent.capacity, static_cast<T>(kernels::make_key(poison, poison)));
  }

  EmulatedTeam team_;
  std::map<void*, Mapping, std::less<>> mappings_;
};

}  // namespace

std::unique_ptr<Device> open_emulated(int threads) { return std::make_unique<EmulatedDevice>(threads); }

}  // namespace clatter::backend
