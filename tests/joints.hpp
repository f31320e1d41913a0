// Scenes with joints, for tests.
#pragma once

#include "tests/meshes.hpp"

namespace clatter::test {

inline constexpr Vec3 along_x{1, 0, 0};
inline constexpr Vec3 along_z{0, 0, 1};

inline BodyDef weighing(BodyDef body, double mass) {
  body.mass = mass;
  return body;
}

inline JointDef hinge(const std::string& name, const std::vector<std::string>& bodies, const Vec3& anchor,
                      const Vec3& axis = along_z) {
  return {.name = name, .kind = JointKind::hinge, .bodies = bodies, .anchor = anchor, .axis = axis};
}

inline JointState joint_of(const World& world, const std::string& name) { return world.joint_states({&name, 1}).at(0); }

inline double energy_of(const World& world) {
  const Totals totals = world.totals(world.states());
  return totals.translational + totals.rotational + totals.potential;
}

/// With gravity, no floor and no sleep.
inline Scene in_the_air() {
  Scene scene = on_floor();
  scene.planes.clear();
  scene.world.sleep = false;
  return scene;
}

/// A cube "a" of 2 kg, with a moment of 1/75 kg m^2, on a joint "j" at its centre, and no gravity.
inline Scene on_joint(JointKind kind) {
  Scene scene = in_the_air();
  scene.world.gravity = Vec3(0);
  scene.bodies = {weighing(box("a", Vec3(0), Vec3(0.2)), 2)};
  scene.joints = {{.name = "j", .kind = kind, .bodies = {"a"}, .axis = along_z}};
  return scene;
}

/// A flat parallelogram of two cranks, "left" and "right", and a "bar" between their tips. It starts level.
inline Scene parallelogram() {
  Scene scene = in_the_air();
  scene.bodies = {weighing(box("left", {0.05, 0, 0}, {0.1, 0.01, 0.01}), 0.1),
                  weighing(box("right", {0.05, 0.3, 0}, {0.1, 0.01, 0.01}), 0.1),
                  weighing(box("bar", {0.1, 0.15, 0}, {0.01, 0.3, 0.01}), 0.5)};
  scene.joints = {hinge("l", {"left"}, Vec3(0)), hinge("r", {"right"}, {0, 0.3, 0}),
                  hinge("lb", {"left", "bar"}, {0.1, 0, 0}), hinge("rb", {"right", "bar"}, {0.1, 0.3, 0})};
  return scene;
}

/// Links of any shape and of masses up to 100 to 1, each on a random joint to an earlier one.
inline Scene random_linkage(unsigned seed, int links) {
  Random random(seed);
  Scene scene = on_floor(0.4, 0.3);
  scene.world.sleep = false;
  const std::array<Shape, 4> shapes{Box{{0.05, 0.02, 0.03}}, Sphere{0.02}, Capsule{0.012, 0.03}, Cylinder{0.02, 0.02}};
  for (int i = 0; i < links; ++i) {
    BodyDef body =
        shaped("l" + std::to_string(i), shapes.at((i + seed) % 4), Vec3(0.09 * i, 0.3, 0) + random.vector(0.015));
    body.orientation = random.rotation();
    scene.bodies.push_back(weighing(body, 0.01 * std::pow(100, random.between(0, 1))));
    if (i == 0) continue;
    const BodyDef& parent = scene.bodies[std::max(i - 1 - static_cast<int>(random.between(0, 1.4)), 0)];
    JointDef joint = hinge("j" + std::to_string(i), {parent.name, body.name}, (parent.position + body.position) / 2.0,
                           random.vector(1));
    joint.kind = static_cast<JointKind>(static_cast<int>(random.between(0, 5)));
    if (joint.kind == JointKind::slider) joint.limits = {-0.02, 0.02};
    if (random.between(0, 1) < 0.3) std::swap(joint.bodies[0], joint.bodies[1]);
    if (joint.kind == JointKind::distance) joint.anchor.reset();
    scene.joints.push_back(joint);
  }
  return scene;
}

}  // namespace clatter::test
