// A world's step groups: which bodies share a clock in the next frame, and where their records are meanwhile.
//
// Most worlds are one group, which is stepped in the world's own storage. Otherwise each group has a storage of its
// own. The world's then has only the bodies up to date, and the contacts are gathered into it when somebody asks for
// them.
#pragma once

#include "world/portions.hpp"
#include "world/step_group.hpp"
#include "world/territory.hpp"

namespace clatter::world {

class Groups {
 public:
  Groups(const model::Model& model, backend::Device& device) : model_(model), whole_(model, device) {}

  [[nodiscard]] Storage& storage() { return whole_.storage; }
  [[nodiscard]] bool is_split() const { return !parts_.empty(); }
  /// Takes the model's edits to the device.
  void apply(const model::Changes& changes);
  /// Brings all of the world's storage up to date.
  void gather();
  /// Of that, only the loads on static bodies.
  void sum_loads();
  /// Leaves everything in the world's storage as one group, which the next frame may split again.
  void unite();
  /// Forgets the groups, for a world that starts again.
  void clear();
  [[nodiscard]] Persistent read();
  void write(const Persistent& persistent);
  /// One for each group, in the order of their first bodies.
  [[nodiscard]] std::vector<model::Clock> clocks() const;

  /// Forms the groups for the next frame, and returns those that have anything to do in it.
  const std::vector<Group*>& begin_frame(std::span<const double> sample_times);
  [[nodiscard]] const std::vector<Group*>& running() const { return running_; }
  /// After the frame: two bodies, if the first one's group has left its fence for a place where the second may be.
  [[nodiscard]] std::optional<std::pair<int, int>> trespass() const;
  /// After the model has counted a frame in which bodies may have gone.
  void forget_removed();

 private:
  struct Part {
    Part(const model::Model& model, backend::Device& device) : group(model, device) {}

    Group group;
    std::vector<int> movers;
    Territory counted;     // with no place or speed
    Territory territory;   // in this frame
    kernels::Bounds seen;  // it has all the static bodies in here
    bool has_action = false;
  };
  using Parts = std::vector<std::unique_ptr<Part>>;

  void split();
  /// Leaves everything in the world's storage, and the groups in `grouping_`.
  void dissolve();
  void set_clock_aside();
  [[nodiscard]] Grouping current_grouping() const;
  void survey();
  void join_parts();
  void look_at_whole();
  void look_at_parts();
  void widen_parts();
  /// `bodies` are the records of `movers`. Returns one order for each cluster, with no clock and no fixtures.
  [[nodiscard]] std::vector<Order> clusters_of(const std::vector<int>& movers, std::span<const kernels::Body> bodies,
                                               int most_small) const;
  [[nodiscard]] std::vector<int> fixtures_in(const kernels::Bounds& bounds) const;
  /// Makes a part for each order, in place of the `old` ones. `sources` must have its movers.
  void replace(const std::vector<Part*>& old, std::vector<Order> orders, std::vector<Portion> sources = {});
  void install(Part& part, Portion portion);
  void write_schedules();

  const model::Model& model_;
  Group whole_;
  Parts parts_;                 // in the order of their first movers; none unless the world is split
  Grouping grouping_;           // while the world's storage holds several groups
  std::vector<Part*> part_of_;  // by body
  bool gathered_ = false, loads_summed_ = true, schedules_written_ = false;
  std::vector<Group*> running_;

  // As they were when the world was split.
  std::vector<kernels::Body> bodies_;
  std::vector<int> common_fixtures_;  // which every part has
  std::vector<std::pair<int, kernels::Bounds>> local_fixtures_;
};

}  // namespace clatter::world
