// The work that every engine does, and how its result is judged.
#pragma once

#include <memory>
#include <optional>

#include "clatter/clatter.hpp"

namespace clatter::bench {

/// A scene of boxes on the floor y = 0, with one material, and at most one block pulled along x and then removed.
struct Work {
  std::string name;
  Scene scene;
  double seconds;
};

/// An engine that has been given a piece of work.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner(Runner&&) = delete;
  Runner& operator=(const Runner&) = delete;
  Runner& operator=(Runner&&) = delete;
  virtual ~Runner() = default;

  /// Advances by 1/60 s.
  virtual void step() = 0;
  /// By block, in the scene's order; nothing for one that has been removed.
  [[nodiscard]] virtual std::vector<std::optional<Vec3>> positions() const = 0;
};

std::unique_ptr<Runner> start_jolt(const Work& work);

}  // namespace clatter::bench
