// Many independent worlds that step together.
#pragma once

#include "clatter/world.hpp"

namespace clatter {

/// Small worlds of rigid bodies take one launch between them: a block of the GPU each, or a share of the CPU's threads.
/// Others take their turns. A world gives the same bits in any batch as alone.
/// Use a batch and all its worlds from one thread at a time.
class Batch {
 public:
  explicit Batch(std::span<const Scene> scenes, const RunOptions& options = {});
  Batch(const Batch&) = delete;
  Batch(Batch&& other) noexcept;
  Batch& operator=(const Batch&) = delete;
  Batch& operator=(Batch&& other) noexcept;
  ~Batch();

  /// If a world fails, the others still take the step, and then SimulationError names the first that did.
  void step();
  /// Starts one world again from its scene, and leaves the others as they are. The ids of the scene's bodies stay good.
  void reset(std::size_t index);
  /// The same with another scene, which later resets use too. All of the world's ids go stale.
  void reset(std::size_t index, const Scene& scene);

  [[nodiscard]] std::size_t size() const { return worlds_.size(); }
  /// Each can be read, edited and restored by itself. Times and memory in its statistics are the whole batch's.
  [[nodiscard]] World& operator[](std::size_t index);

 private:
  struct Shared;
  std::unique_ptr<Shared> shared_;
  std::vector<World> worlds_;
};

}  // namespace clatter
