// What Python's World and Batch hold. Every call lets go of the GIL and takes a lock, so any thread may make it.
#pragma once

#include <mutex>

#include "base/stopwatch.hpp"
#include "python/src/calls.hpp"
#include "python/src/convert.hpp"

namespace clatter::python {

/// One world, or a batch and all its worlds.
struct Owner {
  std::mutex lock;
  RunOptions options;
  std::optional<World> world;
  std::optional<Batch> batch;

  template <class Work>
  auto with(const Work& work) {
    const Unlocked unlocked;
    const std::scoped_lock held(lock);
    return work();
  }

  template <class Stepped>
  void step(Stepped& stepped, long long count) {
    if (count < 0) throw InputError("count: it must not be negative");
    while (count > 0) {
      with([&] {
        for (const base::Stopwatch watch; count > 0 && watch.seconds() < 0.1; --count) stepped.step();
      });
      Call::check_for_stop();
    }
  }
};

struct WorldHandle {
  std::shared_ptr<Owner> owner;
  World* world;
};

struct BatchHandle {
  std::shared_ptr<Owner> owner;
  Batch* batch;
};

/// None is the current device.
int take_device(nb::handle device);
std::shared_ptr<Owner> new_owner(nb::handle backend, int threads, nb::handle device);

/// The worlds' StateRows where they run, for DLPack. With `batch`, the array has a first axis of worlds.
nb::object device_states(const std::shared_ptr<Owner>& owner, std::span<World* const> worlds, bool batch);
/// One flag for each world; or none, for None.
std::vector<std::uint8_t> mask_in(const BatchHandle& batch, nb::handle from);

void bind_world(nb::module_& module);
void bind_joints(nb::class_<WorldHandle>& world);
void bind_render(nb::class_<WorldHandle>& world);
void bind_batch(nb::module_& module);
void bind_batch_arrays(nb::class_<BatchHandle>& batch);
void bind_dataset(nb::module_& module);

}  // namespace clatter::python
