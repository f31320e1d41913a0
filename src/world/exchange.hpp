// Edits and readings that go through the kernel ExchangeRows: one launch, for one world or for all those of a batch.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "backend/buffer.hpp"
#include "clatter/batch.hpp"

namespace clatter::world {

/// A world that takes part, and its place along the first axis of the array.
struct Member {
  World::Engine* engine;
  int row;
};

/// The worlds and what is named in each.
struct Selection {
  std::vector<Member> members;
  std::span<const std::string> names{};
  std::size_t rows = 1;   // the length of the array's first axis
  bool in_batch = false;  // messages then say which world they are about
};

/// Each call throws InputError, and has then changed nothing, if a name, a shape or a number will not do.
class Exchanger {
 public:
  explicit Exchanger(backend::Device& device)
      : device_(device), record_(device), worlds_(device), chosen_(device), given_(device), taken_(device) {}

  void set_forces(const Selection& selection, const ArrayView& loads);
  void set_servos(const Selection& selection, const ArrayView& targets, const Servo& limits);
  void set_states(const Selection& selection, const ArrayView& states);
  void set_masses(const Selection& selection, const ArrayView& masses);
  void set_frictions(const Selection& selection, const ArrayView& frictions);
  void set_joint_targets(const Selection& selection, const ArrayView& targets);
  void set_joint_states(const Selection& selection, const ArrayView& states);
  /// Puts the bodies back as Storage::starts has them.
  void restart(const Selection& selection);
  void read(kernels::Transfer transfer, const Selection& selection, std::span<float> rows, Memory memory);

 private:
  kernels::Numbers on_device(const kernels::Numbers& numbers, Memory memory, const Selection& selection);
  void run(kernels::Exchange exchange, const Selection& selection, const std::vector<int>& chosen);

  backend::Device& device_;
  backend::Buffer<kernels::Exchange> record_;
  backend::Buffer<kernels::ExchangedWorld> worlds_;
  backend::Buffer<int> chosen_;
  backend::Buffer<double> given_;
  backend::Buffer<float> taken_;
};

}  // namespace clatter::world
