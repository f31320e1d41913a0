// The records of samples, rays and drawing.
#pragma once

#include "kernels/core/array.hpp"
#include "kernels/data/bodies.hpp"
#include "kernels/data/shapes.hpp"

namespace clatter::kernels {

/// A body at an instant.
struct Sample {
  dvec3 position;
  dquat orientation;
  vec3 velocity, angular_velocity, impulse, angular_impulse;
  BodyMode mode;
};

/// Brings leapfrog's velocities up to the time of the position.
CLATTER_KERNEL Sample sample_of(const Body& body, const BodyModel& model) {
  const vec3 angular_momentum = body.angular_momentum + body.angular_momentum_rate * body.velocity_time_offset;
  return {.position = body.position,
          .orientation = body.orientation,
          .velocity = body.velocity + body.acceleration * body.velocity_time_offset,
          .angular_velocity = angular_velocity_of(quat(body.orientation), angular_momentum, model.inertia),
          .impulse = body.impulse,
          .angular_impulse = body.angular_impulse,
          .mode = body.mode};
}

/// Gives a sleeper the impulses of its contacts in that time. They carry its weight, but for what its joints do.
CLATTER_KERNEL void carry_asleep(Body& body, const vec3& gravity, float time) {
  body.impulse = (gravity - body.acceleration) * -time;
  body.angular_impulse = body.angular_momentum_rate * time;
}

/// Of a body that has not moved in a step of that `time`, at that share of it.
CLATTER_KERNEL Sample resting_sample(const Body& body, const BodyModel& model, const vec3& gravity, float time,
                                     double share) {
  Sample sample = sample_of(body, model);
  sample.angular_impulse = vec3(0);
  if (body.mode == BodyMode::asleep) {
    Body carried = body;
    carry_asleep(carried, gravity, time);
    sample = sample_of(carried, model);
    sample.angular_impulse *= static_cast<float>(share);
  }
  sample.impulse *= static_cast<float>(share);
  return sample;
}

struct Ray {
  dvec3 origin, direction;
  double reach;
  Key nearest;  // bits of the distance, then the body
  double distance;
  dvec3 normal;
};

/// One of many rays, as it goes in and as it comes back.
struct BundledRay {
  dvec3 origin;
  dvec3 direction;  // it is replaced by the normal
  double distance;  // the most, and then that of the hit
  int target;       // a body; -1 less the index of a grain; or no_index
  int unused;
};

/// Many rays, and a tree over all that they may hit but planes.
struct RayBundle {
  BundledRay* rays;
  const BvhNode* nodes;  // null if there are no targets
  const int* targets;
  dvec3 origin;  // of the nodes
  int count;
};

/// Where a body's frame lies in its shape's.
struct Offset {
  dvec3 centre;
  dquat axes;
};

/// Where a renderer wants its data.
struct Drawing {
  Array<Offset> offsets;
  dvec3 origin;
  void* target;
  int count;
  int bodies;  // whose particles are counted
  int placed;  // bodies whose bounds and spans are valid
};

}  // namespace clatter::kernels
