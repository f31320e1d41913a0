// What a picture of a scene should take in.
#pragma once

#include "render/camera.hpp"

namespace clatter::render {

/// Half extents along the shape's own axes.
Vec3 half_of(const Shape& shape);
/// Whether it is drawn as one.
bool is_ball(const BodyDef& body);
bool has_balls(const Scene& scene);
/// Of all that moves and what holds it, in a scene as World::scene gives it.
Extent extent_of(const Scene& scene);

}  // namespace clatter::render
