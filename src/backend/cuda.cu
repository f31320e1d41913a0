// The CUDA back end. A launch is a single block or a cooperative grid, whose threads are all resident and can therefore
// wait for each other between phases. The kernels here run one stage each; cuda_frames.cu has that for whole frames.
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "backend/cuda_support.cuh"
#include "backend/cuda_team.cuh"
#include "backend/slabs.hpp"
#include "kernels/stages/all.hpp"

namespace clatter::backend {
namespace {

/// Without the 1, ptxas makes room for a second block on each processor, and spills in the substep loop.
template <class Stage>
__global__ void __launch_bounds__(block_threads, 1)
    run_stage(const __grid_constant__ kernels::State state, void* workspaces) {
  CudaTeam team(workspaces, gridDim.x);
  Stage::run(team, state);
}

template <class Stage>
struct Entry {
  static const void* address() { return reinterpret_cast<const void*>(&run_stage<Stage>); }
  static constexpr auto value = &address;
};

template <class Stage>
struct WorkspaceBytes {
  static constexpr std::size_t value = kernels::workspace_bytes<Stage>();
};

template <class Stage>
struct Label {
  static constexpr const char* value = Stage::label;
};

constexpr auto stage_labels = kernels::Stages::table<Label>();
constexpr auto entries = kernels::Stages::table<Entry>();
constexpr auto workspace_bytes = kernels::Stages::table<WorkspaceBytes>();
/// The label of a launch whose time is shared out among the stages, by the cycles that it counted in each.
constexpr std::string_view all_stages = "stages";

struct DestroyStream {
  void operator()(cudaStream_t stream) const noexcept { static_cast<void>(cudaStreamDestroy(stream)); }
};
struct DestroyEvent {
  void operator()(cudaEvent_t event) const noexcept { static_cast<void>(cudaEventDestroy(event)); }
};
using Event = std::unique_ptr<CUevent_st, DestroyEvent>;

/// The current device belongs to the calling thread and to the program around us, so each call borrows it.
class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int number) : number_(number) {
    const OnDevice on(number_);
    for (const auto entry : entries) resident_blocks_.push_back(resident_blocks(entry(), 0));
    frame_blocks_ = resident_frame_blocks();
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_.reset(stream);
  }
  ~CudaDevice() override {
    const OnDevice on(number_, std::nothrow);
    scratch_ = {};
    workspaces_ = {};
    slab_memory_.clear();
    device_laps_.reset();
    events_.clear();
    stream_.reset();
  }

  [[nodiscard]] Backend kind() const override { return Backend::cuda; }
  [[nodiscard]] std::optional<int> number() const override { return number_; }
  [[nodiscard]] bool queues() const override { return true; }

  void* allocate(std::size_t bytes) override {
    const OnDevice on(number_);
    const auto fresh = [&](std::size_t size) {
      ++traffic.allocations;
      return allocate_bytes(size, "allocating memory");
    };
    if (!in_slabs_ || bytes > Slabs::most_bytes) return fresh(bytes);
    return slabs_.take(bytes, [&](std::size_t size) { return slab_memory_.emplace_back(Memory(fresh(size))).get(); });
  }
  /// All work is on one stream, so a part of a slab can be given out again while kernels that had it are still queued.
  void release(void* memory) noexcept override {
    if (slabs_.give_back(memory)) return;
    const OnDevice on(number_, std::nothrow);
    ++traffic.waits;
    CudaFree()(memory);
  }
  /// Until then each array has an allocation of its own, whose bounds compute-sanitizer can check.
  void expect_many_arrays() override { in_slabs_ = true; }

  /// The source is pageable memory, which CUDA stages before it returns, so the caller may reuse it at once.
  void upload(void* target, const void* source, std::size_t bytes) override {
    const OnDevice on(number_);
    transfer(target, source, bytes, cudaMemcpyHostToDevice);
  }
  void copy(void* target, const void* source, std::size_t bytes) override {
    const OnDevice on(number_);
    transfer(target, source, bytes, cudaMemcpyDeviceToDevice);
  }
  void download(void* target, const void* source, std::size_t bytes) override {
    const OnDevice on(number_);
    transfer(target, source, bytes, cudaMemcpyDeviceToHost);
    if (has_laps()) transfer(laps_.data(), device_laps_.get(), sizeof(laps_), cudaMemcpyDeviceToHost);
    wait();
  }

  void await_others() override {
    const OnDevice on(number_);
    ++traffic.waits;
    check(cudaDeviceSynchronize(), "waiting for an array");
  }

  void launch(const char* label, int stage, const kernels::State& state, int work) override {
    const void* kernel = entries.at(stage)();
    const int blocks = blocks_for(work, resident_blocks_.at(stage));
    const OnDevice on(number_);
    kernels::State argument = state;
    // NOLINTNEXTLINE(misc-const-correctness): the kernel writes through it
    void* workspaces = workspaces_.reserve(workspace_bytes.at(stage), blocks, resident_blocks_.at(stage));
    std::array<void*, 2> arguments{&argument, static_cast<void*>(&workspaces)};
    mark(label);
    launch_team(kernel, blocks, arguments.data(), 0, stream_.get());
  }
  void launch_frames(const kernels::State* states, kernels::Control* mailboxes, int count, std::size_t loop_bytes,
                     Timed /*timed*/) override {
    const OnDevice on(number_);
    mark("frame");
    run_frames({states, mailboxes, count}, loop_bytes, workspaces_, stream_.get());
  }
  [[nodiscard]] int frame_capacity() const override { return frame_blocks_ * block_threads; }
  void launch_frame(const kernels::State* state, kernels::Control* mailbox, int work) override {
    const OnDevice on(number_);
    if (!device_laps_) device_laps_.reset(allocate_bytes(sizeof(laps_), "allocating timers"));
    if (!has_laps()) check(cudaMemsetAsync(device_laps_.get(), 0, sizeof(laps_), stream_.get()), "clearing timers");
    mark(all_stages.data());  // NOLINT(bugprone-suspicious-stringview-data-usage): it views a literal
    run_frame({state, mailbox, 1}, blocks_for_frame(work, frame_blocks_), frame_blocks_,
              static_cast<kernels::Key*>(device_laps_.get()), workspaces_, stream_.get());
  }
  void sort(const char* label, kernels::Key* keys, kernels::Key* sorted, Extent extent) override {
    const OnDevice on(number_);
    mark(label);
    extent.seldom ? sort_live_keys(keys, sorted, extent, stream_.get())
                  : sort_keys(keys, sorted, extent, scratch_, stream_.get());
  }
  void scan(const char* label, int* values, int* sums, Extent extent) override {
    const OnDevice on(number_);
    mark(label);
    scan_values(values, sums, extent, scratch_, stream_.get());
  }

 private:
  using Memory = std::unique_ptr<void, CudaFree>;

  [[nodiscard]] bool has_laps() const { return std::ranges::count(labels_, all_stages.data()) > 0; }
  void share_out(double seconds) {
    const auto cycles = static_cast<double>(std::accumulate(laps_.begin(), laps_.end(), kernels::Key{0}));
    for (std::size_t i = 0; i < laps_.size(); ++i) {
      if (laps_.at(i) > 0) add_time(stage_labels.at(i), seconds * static_cast<double>(laps_.at(i)) / cycles);
    }
  }

  void transfer(void* target, const void* source, std::size_t bytes, cudaMemcpyKind direction) {
    mark(nullptr);
    if (direction != cudaMemcpyDeviceToDevice) traffic.bytes += static_cast<long long>(bytes);
    check(cudaMemcpyAsync(target, source, bytes, direction, stream_.get()), "copying memory");
  }

  /// Comes before each launch. From here on the stream's time goes to `label`, or to nothing if that is null.
  void mark(const char* label) {
    traffic.launches += static_cast<int>(label != nullptr);
    const char* const before = labels_.empty() ? nullptr : labels_.back();
    if (label == before) return;
    if (before != nullptr) nvtxRangeEnd(range_);  // for profilers
    if (label != nullptr) range_ = nvtxRangeStartA(label);
    if (labels_.size() == events_.size()) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreate(&event), "creating an event");
      events_.emplace_back(event);
    }
    check(cudaEventRecord(events_[labels_.size()].get(), stream_.get()), "recording an event");
    labels_.push_back(label);
  }

  void wait() {
    ++traffic.waits;
    check(cudaStreamSynchronize(stream_.get()), "running the kernels");
    for (std::size_t i = 0; i + 1 < labels_.size(); ++i) {
      if (labels_[i] == nullptr) continue;
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, events_[i].get(), events_[i + 1].get()), "reading a timer");
      labels_[i] == all_stages ? share_out(milliseconds / 1e3) : add_time(labels_[i], milliseconds / 1e3);
    }
    labels_.clear();
  }

  int number_;
  std::unique_ptr<CUstream_st, DestroyStream> stream_;
  std::vector<int> resident_blocks_;  // by stage
  int frame_blocks_ = 1;
  std::vector<Event> events_;
  std::vector<const char*> labels_;  // one for each event recorded since the last wait
  nvtxRangeId_t range_ = 0;
  ScratchCache scratch_;
  Workspaces workspaces_;
  Memory device_laps_;
  std::array<kernels::Key, stage_labels.size()> laps_{};
  bool in_slabs_ = false;
  Slabs slabs_;
  std::vector<Memory> slab_memory_;
};

}  // namespace

void* Workspaces::reserve(std::size_t thread_bytes, int blocks, int most) {
  const std::size_t block_bytes = thread_bytes * block_threads;
  if (block_bytes * blocks <= bytes_) return memory_.get();
  const std::size_t bytes = block_bytes * std::min<std::size_t>(std::bit_ceil(static_cast<unsigned>(blocks)), most);
  memory_.reset();  // first, so that the old and the new need not both fit
  bytes_ = 0;
  memory_.reset(allocate_bytes(bytes, "allocating the threads' workspaces"));
  bytes_ = bytes;
  return memory_.get();
}

int* Workspaces::zeroed_counter(cudaStream_t stream) {
  if (!counter_) counter_.reset(allocate_bytes(sizeof(int), "allocating the threads' workspaces"));
  check(cudaMemsetAsync(counter_.get(), 0, sizeof(int), stream), "clearing a counter");
  return static_cast<int*>(counter_.get());
}

int resident_blocks(const void* kernel, std::size_t shared_bytes) {
  int device = 0;
  int blocks = 0;
  check(cudaGetDevice(&device), "asking for the device");
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block_threads, shared_bytes), "sizing a launch");
  if (blocks == 0 || attribute_of(cudaDevAttrCooperativeLaunch, device) == 0) return 1;
  return blocks * attribute_of(cudaDevAttrMultiProcessorCount, device);
}

void launch_team(const void* kernel, int blocks, void** arguments, std::size_t shared_bytes, cudaStream_t stream) {
  check(blocks == 1
            ? cudaLaunchKernel(kernel, dim3(1), dim3(block_threads), arguments, shared_bytes, stream)
            : cudaLaunchCooperativeKernel(kernel, dim3(blocks), dim3(block_threads), arguments, shared_bytes, stream),
        "launching a kernel");
}

cudaError_t load_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, entries[0]());
}

std::unique_ptr<Device> open_cuda(int device) {
  if (device == current_device) check(cudaGetDevice(&device), "asking for the current device");
  return std::make_unique<CudaDevice>(device);
}

}  // namespace clatter::backend
