// The kinds of shape, and what the kernels need to know about each.
#pragma once

#include "kernels/core/portable.hpp"

namespace clatter::kernels {

enum class ShapeKind : int { box, sphere, plane, clump, torus, capsule, cylinder, mesh };

struct ShapeTraits {
  /// Its half extents say all, and its contacts with the others of this trait have closed forms. Any other shape is
  /// prepared on the host, and has feature edges.
  bool simple = false;
  /// It is all the points within a radius of a core, so it has no edges.
  bool round = false;
  /// Turning it about its y axis leaves its surface where it is.
  bool revolved = false;
  /// A ball can touch it in several places at once, and at most this many.
  int most_planes = 1;
  /// The lower one is a pair's first body, which is the one whose particles are tested first.
  int pair_rank = 0;
};

inline constexpr int most_planes = 4;

/// There is no default, so a kind that is left out does not compile.
constexpr ShapeTraits traits_of(ShapeKind kind) {
  switch (kind) {
    case ShapeKind::sphere:
      return {.simple = true, .round = true, .pair_rank = 0};
    case ShapeKind::clump:
      return {.round = true, .most_planes = most_planes, .pair_rank = 1};
    case ShapeKind::torus:
      return {.round = true, .revolved = true, .most_planes = 3, .pair_rank = 2};
    case ShapeKind::capsule:
      return {.round = true, .revolved = true, .pair_rank = 3};
    case ShapeKind::box:
      return {.simple = true, .pair_rank = 4};
    case ShapeKind::cylinder:
      return {.revolved = true, .pair_rank = 4};
    case ShapeKind::mesh:
      return {.most_planes = most_planes, .pair_rank = 4};
    case ShapeKind::plane:
      return {.simple = true, .pair_rank = 5};
  }
  return {};
}

CLATTER_KERNEL bool is_simple(ShapeKind kind) { return traits_of(kind).simple; }
CLATTER_KERNEL bool is_round(ShapeKind kind) { return traits_of(kind).round; }

}  // namespace clatter::kernels
