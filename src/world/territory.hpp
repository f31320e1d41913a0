// How far a set of bodies can get within a frame, and which sets may therefore meet.
#pragma once

#include <vector>

#include "kernels/data/bodies.hpp"
#include "kernels/data/control.hpp"

namespace clatter::world {

/// The group must have a moving body.
kernels::Bounds box_of(const kernels::Whereabouts& whereabouts);
kernels::Bounds hull_of(const kernels::Bounds& one, const kernels::Bounds& other);
kernels::Bounds widened(const kernels::Bounds& bounds, double by);

/// What decides how far some moving bodies can get.
struct Territory {
  kernels::Bounds box{};
  double speed = 0;  // that any of them can have in this frame without a blow
  double mass = 0, least_mass = kernels::runaway;
  double radius = 0;  // the largest
  int bodies = 0;
  bool driven = false;  // by an action or a path, which can put in any energy

  /// Counts a body, but for its place and its speed.
  void count(const kernels::BodyModel& model);
  void place(const kernels::Whereabouts& whereabouts, double gravity);
  void drive(double added_speed);
  void absorb(const Territory& other);

  [[nodiscard]] bool is_small() const { return bodies < kernels::small_group_bodies; }
  /// How far a body can travel in this frame.
  [[nodiscard]] double reach() const;
  /// What they stay inside. With a `slack` above 1, it stands that many times further out from their centres.
  [[nodiscard]] kernels::Bounds fence(double slack = 1) const;
  /// No static body outside this can come into a pair with one of them in this frame.
  [[nodiscard]] kernels::Bounds surroundings() const;
};

/// Joins territories until no two fences overlap. Returns the set that each is then in; sets are numbered from 0 in the
/// order of their first members, and `territories` becomes theirs.
std::vector<int> join_neighbours(std::vector<Territory>& territories, double slack, double slack_of_small);

/// The same, with a slack that keeps the sets apart for a while, and more of it until few enough sets are small.
std::vector<int> find_clusters(std::vector<Territory>& territories, int most_small);

}  // namespace clatter::world
