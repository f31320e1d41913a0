// The CUDA back end. Every stage is one launch: a single block for a small world, and otherwise a cooperative
// grid, whose threads are all resident and can therefore wait for each other between phases.
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "backend/cuda_support.cuh"
#include "backend/cuda_team.cuh"
#include "kernels/stages/all.hpp"

namespace clatter::backend {
namespace {

/// Without the 1, ptxas makes room for a second block on each processor, and spills in the substep loop.
template <class Stage>
__global__ void __launch_bounds__(block_threads, 1)
    run_stage(const __grid_constant__ kernels::State state, void* workspaces) {
  CudaTeam<true> team{workspaces};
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

constexpr auto entries = kernels::Stages::table<Entry>();
constexpr auto workspace_bytes = kernels::Stages::table<WorkspaceBytes>();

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
    const bool cooperative = attribute_of(cudaDevAttrCooperativeLaunch, number_) != 0;
    const int processors = attribute_of(cudaDevAttrMultiProcessorCount, number_);
    for (const auto entry : entries) {
      int blocks = 0;
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, entry(), block_threads, 0), "sizing a launch");
      resident_blocks_.push_back(cooperative && blocks > 0 ? blocks * processors : 1);
    }
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_.reset(stream);
  }
  ~CudaDevice() override {
    const OnDevice on(number_, std::nothrow);
    scratch_ = {};
    workspaces_ = {};
    events_.clear();
    stream_.reset();
  }

  [[nodiscard]] Backend kind() const override { return Backend::cuda; }
  [[nodiscard]] std::optional<int> number() const override { return number_; }
  [[nodiscard]] bool queues() const override { return true; }

  void* allocate(std::size_t bytes) override {
    const OnDevice on(number_);
    return allocate_bytes(bytes, "allocating memory");
  }
  void release(void* memory) noexcept override {
    const OnDevice on(number_, std::nothrow);
    CudaFree()(memory);
  }

  /// The source is pageable memory, which CUDA stages before it returns, so the caller may reuse it at once.
  void upload(void* target, const void* source, std::size_t bytes) override {
    const OnDevice on(number_);
    transfer(target, source, bytes, cudaMemcpyHostToDevice);
  }
  void copy(void* target, const void* source, std::size_t bytes) override {
    const OnDevice on(number_);
    transfer(target, source, bytes, cudaMemcpyDeviceToDevice);
    wait();  // the source is about to be freed
  }
  void download(void* target, const void* source, std::size_t bytes) override {
    const OnDevice on(number_);
    transfer(target, source, bytes, cudaMemcpyDeviceToHost);
    wait();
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
    check(blocks == 1 ? cudaLaunchKernel(kernel, dim3(1), dim3(block_threads), arguments.data(), 0, stream_.get())
                      : cudaLaunchCooperativeKernel(kernel, dim3(blocks), dim3(block_threads), arguments.data(), 0,
                                                    stream_.get()),
          "launching a kernel");
  }
  void launch_frames(const kernels::State* states, kernels::Control* mailboxes, int count, std::size_t loop_bytes,
                     Timed /*timed*/) override {
    const OnDevice on(number_);
    mark("frame");
    run_frames(states, mailboxes, count, loop_bytes, workspaces_, stream_.get());
  }
  void sort(const char* label, kernels::Key* keys, kernels::Key* sorted, Extent extent) override {
    const OnDevice on(number_);
    mark(label);
    sort_keys(keys, sorted, extent, scratch_, stream_.get());
  }
  void scan(const char* label, int* values, int* sums, Extent extent) override {
    const OnDevice on(number_);
    mark(label);
    scan_values(values, sums, extent, scratch_, stream_.get());
  }

 private:
  void transfer(void* target, const void* source, std::size_t bytes, cudaMemcpyKind direction) {
    mark(nullptr);
    check(cudaMemcpyAsync(target, source, bytes, direction, stream_.get()), "copying memory");
  }

  /// From here on the stream's time goes to `label`, or to nothing if that is null.
  void mark(const char* label) {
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
    check(cudaStreamSynchronize(stream_.get()), "running the kernels");
    for (std::size_t i = 0; i + 1 < labels_.size(); ++i) {
      if (labels_[i] == nullptr) continue;
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, events_[i].get(), events_[i + 1].get()), "reading a timer");
      add_time(labels_[i], milliseconds / 1e3);
    }
    labels_.clear();
  }

  int number_;
  std::unique_ptr<CUstream_st, DestroyStream> stream_;
  std::vector<int> resident_blocks_;  // by stage
  std::vector<Event> events_;
  std::vector<const char*> labels_;  // one for each event recorded since the last wait
  nvtxRangeId_t range_ = 0;
  ScratchCache scratch_;
  Workspaces workspaces_;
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

cudaError_t load_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, entries[0]());
}

std::unique_ptr<Device> open_cuda(int device) {
  if (device == current_device) check(cudaGetDevice(&device), "asking for the current device");
  return std::make_unique<CudaDevice>(device);
}

}  // namespace clatter::backend
