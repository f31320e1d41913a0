// The lines that stand for joints.
#pragma once

#include <glm/vec4.hpp>

#include "clatter/world.hpp"

namespace clatter::render {

/// Pairs of ends for shaders/line.vert, from `origin`. A hinge is a ring on its axis, a ball three rings, a slider a
/// rail, a distance joint the line between its ends, and the others a cross. Those that do not move come only
/// `with_rigid`.
std::vector<glm::vec4> joint_marks(const World& world, const Vec3& origin, bool with_rigid);

}  // namespace clatter::render
