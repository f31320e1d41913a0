// Many independent worlds that step together.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "clatter/drawing.hpp"
#include "clatter/world.hpp"

namespace clatter {

/// Where the parts of a row begin, and how many columns it has.
namespace columns {
/// As StateRow. A state that goes in needs only the columns before the contact force.
namespace state {
inline constexpr int position = 0, orientation = 3, velocity = 7, angular_velocity = 10, contact_force = 13, count = 16;
}  // namespace state
namespace load {
inline constexpr int force = 0, torque = 3, count = 6;
}  // namespace load
namespace servo {
inline constexpr int velocity = 0, angular_velocity = 3, count = 6;
}  // namespace servo
/// As JointState. A state that goes in has the first column, or the first two.
namespace joint {
inline constexpr int position = 0, velocity = 1, effort = 2, force = 3, torque = 6, broken = 9, count = 10;
}  // namespace joint
}  // namespace columns

/// The caller's numbers: by world, by body and by column. An axis of length 1 stands for all worlds, or all bodies.
struct ArrayView {
  std::variant<const float*, const double*> data;
  std::array<std::size_t, 3> shape{};
  Memory memory = Memory::host;
  std::optional<std::array<std::ptrdiff_t, 3>> strides{};  ///< in elements; by default it has no gaps
};

/// A flag for each world, on the host. An empty one chooses all.
using Mask = std::span<const std::uint8_t>;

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
  /// Starts one world again from its scene, and leaves the others as they are. The ids of the scene's bodies stay good,
  /// and so do masses and frictions that have been set.
  void reset(std::size_t index);
  /// The same with another scene, which later resets use too. All of the world's ids go stale.
  void reset(std::size_t index, const Scene& scene);

  // Each call from here to contact_forces is one launch for the whole batch, and changes nothing if it throws. Bodies
  // are given by name. A world that lacks one is passed over, and its row comes out as NaN.

  /// Starts the chosen worlds again.
  void reset(Mask mask);
  /// Rows of columns::load, or forces alone, at the centre of mass. They act until they are set again, the body is
  /// released or its world is reset.
  void set_forces(std::span<const std::string> bodies, const ArrayView& loads, Mask mask = {});
  /// Rows of columns::servo, which hold likewise. The limits are those of a Servo, so zeros turn it off.
  void set_servos(std::span<const std::string> bodies, const ArrayView& targets,
                  const Vec3& max_force = Servo{}.max_force, const Vec3& max_torque = Servo{}.max_torque,
                  Mask mask = {});
  /// Rows of columns::state, as World::set_state.
  void set_states(std::span<const std::string> bodies, const ArrayView& states, Mask mask = {});
  /// One column, on the host.
  void set_masses(std::span<const std::string> bodies, const ArrayView& masses, Mask mask = {});
  void set_frictions(std::span<const std::string> materials, const ArrayView& frictions, Mask mask = {});
  /// One column, as World::set_joint_targets.
  void set_joint_targets(std::span<const std::string> joints, const ArrayView& targets, Mask mask = {});
  /// Rows of a position and a velocity, or of a position alone, as World::set_joint_states.
  void set_joint_states(std::span<const std::string> joints, const ArrayView& states, Mask mask = {});
  /// Fills a row of columns::joint for each world and joint.
  void joint_rows(std::span<const std::string> joints, std::span<float> rows, Memory memory = Memory::host);
  /// Fills a row of columns::state for each world and body.
  void state_rows(std::span<const std::string> bodies, std::span<float> rows, Memory memory = Memory::host);
  /// Likewise of columns::load: the contact force and torque.
  void contact_forces(std::span<const std::string> bodies, std::span<float> rows, Memory memory = Memory::host);

  [[nodiscard]] std::size_t size() const { return worlds_.size(); }
  /// Each can be read, edited and restored by itself. Times and memory in its statistics are the whole batch's.
  [[nodiscard]] World& operator[](std::size_t index);

 private:
  struct Shared;
  std::unique_ptr<Shared> shared_;
  std::vector<World> worlds_;
};

}  // namespace clatter
