// Where everything in a world is, as whole numbers, and a world that is moved by such numbers instead of by physics.
// Recordings store them, so their order and their units may not change; docs/files.md lists them.
#pragma once

#include "clatter/world.hpp"

namespace clatter::world {

using Poses = std::vector<std::int64_t>;

Poses poses_of(const World& world);

/// A copy of a world, without its contacts, that goes wherever it is told to.
class PosedWorld {
 public:
  explicit PosedWorld(const World& world);
  PosedWorld(const PosedWorld&) = delete;
  PosedWorld(PosedWorld&& other) noexcept;
  PosedWorld& operator=(const PosedWorld&) = delete;
  PosedWorld& operator=(PosedWorld&& other) noexcept;
  ~PosedWorld();

  /// How many numbers its poses have.
  [[nodiscard]] std::size_t size() const;
  /// Takes a step of 1/60 s that ends in those poses. Throws InputError if they cannot be this world's.
  void step_to(const Poses& poses);
  /// Takes a step in which nothing moves.
  void wait();
  [[nodiscard]] Snapshot snapshot() const;

 private:
  std::unique_ptr<Snapshot::Contents> contents_;
};

}  // namespace clatter::world
