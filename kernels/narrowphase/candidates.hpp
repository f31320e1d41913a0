// The contacts of a pair of any shapes, and their sorting into patches by normal.
#pragma once

#include "kernels/narrowphase/manifold.hpp"

namespace clatter::kernels {

/// In the second body's frame.
struct Candidate {
  vec3 point;   // of the first body's surface
  vec3 normal;  // from the second body to the first
  vec3 bend;    // as in Patch
  float gap, radius;
  int flipped;
};

/// Takes any number of contacts. When they do not fit it thins them out evenly, and the deeper ones stay.
class Candidates {
 public:
  /// `items` has room for most_contacts.
  CLATTER_KERNEL Candidates(const PairFrame& pair_frame, Candidate* items)
      : pair_frame_(pair_frame), items_(items), apart_(pair_frame.slop) {}

  CLATTER_CALLED void add(const Candidate& candidate) {
    while (!merge(candidate, count_)) {
      if (count_ < most_contacts) {
        items_[count_++] = candidate;
        return;
      }
      thin_out();
    }
  }

  /// Takes out the deepest contact and those that share its normal. Returns false when there are none left.
  /// `near` is the distance within which contacts are one spot of a curved surface.
  CLATTER_CALLED bool take_patch(float near, bool ball, Manifold& manifold) {
    if (count_ == 0) return false;
    int deepest = 0;
    for (int i = 1; i < count_; ++i) deepest = select(items_[i].gap < items_[deepest].gap, i, deepest);
    const Candidate leader = items_[deepest];
    const Pose back = pair_frame_.pose.inverse();
    const bool flipped = leader.flipped != 0;
    const vec3 own_normal = back.axes * leader.normal;
    manifold.count = 0;
    manifold.sampled = true;
    manifold.flipped = leader.flipped;
    manifold.radius = leader.radius;
    manifold.bend = leader.bend;
    manifold.normal = flipped ? -own_normal : leader.normal;
    manifold.lift = ball ? vec3(0) : (flipped ? -leader.normal : own_normal) * leader.radius;

    int kept = 0;
    for (int i = 0; i < count_; ++i) {
      const Candidate& item = items_[i];
      const float cosine = glm::dot(item.normal, leader.normal);
      const vec3 between = item.point - leader.point;
      if (i != deepest && cosine < parallel_cosine &&
          (ball || cosine < similar_cosine || glm::dot(between, between) > square(near))) {
        items_[kept++] = item;
      } else if (i == deepest || (!ball && (leader.bend == vec3(0) || item.bend != vec3(0)))) {
        const vec3 on_first = ball ? vec3(0) : back.apply(item.point);
        const vec3 on_second = item.point - leader.normal * item.gap;
        manifold.add({flipped ? on_second : on_first, flipped ? on_first : on_second, item.gap});
      }
    }
    count_ = kept;
    return true;
  }

 private:
  /// Returns whether one of the first `count` now stands for the candidate too.
  CLATTER_KERNEL bool merge(const Candidate& candidate, int count) {
    const float slop = pair_frame_.slop;
    for (int i = 0; i < count; ++i) {
      Candidate& item = items_[i];
      const vec3 between = item.point - candidate.point;
      const float deeper = item.gap - candidate.gap;
      if (glm::dot(between, between) * slop > square(apart_) * (slop + magnitude(deeper))) continue;
      if (glm::dot(item.normal, candidate.normal) < least_cosine_) continue;
      // Of two that are as deep, the outer one spans more.
      const float outer = glm::dot(between, item.point + candidate.point - pair_frame_.pose.position * 2.0F);
      if (deeper > (outer < 0 ? -slop : slop) * equal_depth_slops) item = candidate;
      return true;
    }
    return false;
  }

  CLATTER_KERNEL void thin_out() {
    apart_ *= thinning_growth;
    least_cosine_ -= thinning_cosine_step;
    int kept = 0;
    for (int i = 0; i < count_; ++i) {
      if (!merge(items_[i], kept)) items_[kept++] = items_[i];
    }
    count_ = kept;
  }

  const PairFrame& pair_frame_;
  Candidate* items_;
  float apart_;
  float least_cosine_ = merge_cosine;
  int count_ = 0;
};

}  // namespace clatter::kernels
