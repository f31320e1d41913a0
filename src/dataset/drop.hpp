// One scene of a data set: a heap of its objects at rest, and cameras that look at it.
#pragma once

#include "clatter/dataset.hpp"
#include "shapes/scatter.hpp"

namespace clatter::dataset {

struct Heap {
  struct Member {
    BodyId id;
    int kind;  // its place among the objects
  };
  World world;
  std::vector<Member> members;
};

/// Throws InputError if the definition will not do.
void check(const DatasetDef& dataset);

/// Throws SimulationError if no drop comes to rest.
Heap drop(const DatasetDef& dataset, shapes::Random& random, const RunOptions& options);

/// The scene's first camera, or else the default one.
Camera lens_of(const DatasetDef& dataset);

/// From above the heap, and clear of everything.
Camera random_view(const Heap& heap, Camera lens, double lowest_degrees, shapes::Random& random);

}  // namespace clatter::dataset
