// What a back end supplies: memory, launches, sort and scan. It knows nothing about physics.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "clatter/backend.hpp"
#include "kernels/data/state.hpp"

namespace clatter::backend {

/// How many elements a sort or a scan covers. The count stays on the device; the host knows only the capacity.
struct Extent {
  const int* count;
  int capacity;
  bool seldom = false;  // whether the count is zero most of the time
};

using Timings = std::map<std::string, double, std::less<>>;

/// How the time of a launch of whole frames is reported. Only the CPU tells their stages apart.
enum class Timed : int { as_frames, by_stage };

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device(Device&&) = delete;
  Device& operator=(const Device&) = delete;
  Device& operator=(Device&&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual Backend kind() const = 0;
  /// CUDA's number for it, if it is a GPU.
  [[nodiscard]] virtual std::optional<int> number() const { return std::nullopt; }
  /// True when the host cannot see results without waiting, so that it should queue a whole frame ahead.
  [[nodiscard]] virtual bool queues() const = 0;

  /// The memory is aligned for any record, and holds anything. Throws when there is none.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  /// Says that many worlds or step groups will live here, so that their arrays had better share allocations.
  virtual void expect_many_arrays() {}
  virtual void upload(void* target, const void* source, std::size_t bytes) = 0;
  /// Waits for the device. A frame calls it once.
  virtual void download(void* target, const void* source, std::size_t bytes) = 0;
  virtual void copy(void* target, const void* source, std::size_t bytes) = 0;

  /// Waits for what the program's other libraries have queued on the device, which may be filling an array for us.
  virtual void await_others() {}

  /// Runs member `stage` of kernels::Stages. `work` is about how many elements its loops have.
  virtual void launch(const char* label, int stage, const kernels::State& state, int work) = 0;
  /// Runs kernels::Frame for each world. The two arrays are on the device; `loop_bytes` is the most that one world's
  /// substep loop works on.
  virtual void launch_frames(const kernels::State* states, kernels::Control* mailboxes, int count,
                             std::size_t loop_bytes, Timed timed) = 0;
  /// The most `work` for which one launch can give each element a thread. Zero if it has no `launch_frame`.
  [[nodiscard]] virtual int frame_capacity() const { return 0; }
  /// Runs kernels::Frame for one world, with threads for `work` elements. Its time is reported by stage.
  virtual void launch_frame(const kernels::State* /*state*/, kernels::Control* /*mailbox*/, int /*work*/) {}
  /// Both may overwrite either array beyond the count, up to the capacity. A sort may overwrite all of `keys`.
  virtual void sort(const char* label, kernels::Key* keys, kernels::Key* sorted, Extent extent) = 0;
  virtual void scan(const char* label, int* values, int* sums, Extent extent) = 0;

  /// Seconds by label, for the work that has finished.
  [[nodiscard]] const Timings& timings() const { return timings_; }

  std::size_t held = 0;  // bytes in buffers
  /// What a GPU is asked for. A sort or a scan is one launch. The CPU counts nothing, and only `emulated` barriers.
  struct Traffic {
    long long launches = 0, waits = 0, bytes = 0, allocations = 0, grid_barriers = 0;
  } traffic;

 protected:
  void add_time(std::string_view label, double seconds) {
    const auto found = timings_.find(label);
    (found != timings_.end() ? found : timings_.emplace(label, 0).first)->second += seconds;
  }

 private:
  Timings timings_;
};

/// `threads` is 0 for the back end's own choice.
std::unique_ptr<Device> open(Backend kind, int threads, int device = current_device);

std::unique_ptr<Device> open_cpu(int threads, bool baseline);
std::unique_ptr<Device> open_emulated(int threads);
std::unique_ptr<Device> open_cuda(int device);

std::string describe_cpu(bool baseline);
BackendInfo probe_cuda(int device);

/// The launch shape that CUDA uses and `emulated` copies. A small world is one block, whose barrier is cheap.
inline constexpr int block_threads = 256;
constexpr int blocks_for(int work, int most) {
  const int blocks = (work + block_threads - 1) / block_threads;
  if (blocks <= 4) return 1;
  return blocks < most ? blocks : most;
}

}  // namespace clatter::backend
