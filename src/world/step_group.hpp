// One step group on its device, and the scheduler that runs the groups of a world or of a batch.
#pragma once

#include <functional>

#include "world/storage.hpp"

namespace clatter::world {

class Scheduler;

/// Bodies that share a clock. To the kernels it is a world of its own.
class Group {
 public:
  /// Called after each stage with its label, when the device has finished it and `host_control` is fresh.
  /// `packed` says that the bodies' state is in the tiles.
  using Observer = std::function<void(const Group& group, const char* label, bool packed)>;

  Group(const model::Model& model, backend::Device& device) : storage(device), model_(model) {}

  /// The world's number for one of its bodies, or for a group of grains.
  [[nodiscard]] int in_world(int index) const { return members.empty() ? index : members[index]; }

  void begin_frame(std::span<const double> sample_times);
  /// Runs the frame with the whole device.
  void run_frame(Scheduler& scheduler, const Observer& observer);
  /// After a launch. Returns whether the frame needs another, and grows the arrays if it stopped for want of room.
  bool prepare_to_go_on();
  /// Whether kernels::Frame can run it, and it has few enough bodies and pairs for one block of threads.
  [[nodiscard]] bool is_small() const;

  Storage storage;
  std::vector<int> members;  // ascending; empty if the group is the whole world
  std::string failure;       // why it could not finish its frame

 private:
  class Launcher;

  /// About how many threads a stage can use, going by the last frame.
  [[nodiscard]] int work(bool in_substeps) const;
  /// And how many the crews of UpdateContacts can.
  [[nodiscard]] int crew_work() const;
  void run_once(Scheduler& scheduler, const Observer& observer);

  const model::Model& model_;
  int collision_steps_ahead_ = 1;
};

class Scheduler {
 public:
  explicit Scheduler(backend::Device& device) : device_(device), states_(device), mailboxes_(device) {}

  /// Runs a frame of each. The small ones go side by side in one launch, and the others one after another.
  void run(const std::vector<Group*>& groups, backend::Timed timed);
  void run_small(const std::vector<Group*>& small, backend::Timed timed);
  /// Runs the rest of one group's frame in one launch, with threads for `work` elements.
  void launch_alone(Group& group, int work);
  /// Runs one stage of one collision step, counted from 1, with the loop's arrays where the host can read them.
  void run_stage(Group& group, int stage);

 private:
  void launch(const std::vector<Group*>& small, backend::Timed timed);

  backend::Device& device_;
  backend::Buffer<kernels::State> states_;
  backend::Buffer<kernels::Control> mailboxes_;
};

}  // namespace clatter::world
