// A URDF file as plain data. urdfdom reads it, and TinyXML-2 tells its lines and what urdfdom passes over.
#pragma once

#include <filesystem>

#include "clatter/scene.hpp"

namespace clatter::scene {

struct Placed {
  Vec3 position{0};
  Quat orientation{1, 0, 0, 0};

  /// Of what has the pose `inner` in this one.
  Placed operator*(const Placed& inner) const {
    return {position + orientation * inner.position, orientation * inner.orientation};
  }
  [[nodiscard]] Placed inverse() const {
    return {glm::conjugate(orientation) * -position, glm::conjugate(orientation)};
  }
};

/// A cylinder has been turned to lie along y, as Clatter's does.
struct UrdfShape {
  Placed pose;
  Shape shape{};       // unless it is a mesh
  std::string file{};  // as it is written
  Vec3 scale{1};

  bool operator==(const UrdfShape& other) const;
};

struct UrdfLink {
  std::string name, place;  // the place is FILE:LINE
  double mass = 0;
  Vec3 centre{0};
  glm::dmat3 inertia{0};  // in the link's axes
  std::vector<UrdfShape> visuals{}, collisions{};
  std::optional<Vec3> colour{};
};

struct UrdfJoint {
  std::string place;
  int parent, child;  // links
  Placed origin;
  bool floating = false;
  JointDef joint{};  // with the file's own names, and its axis in the child's frame
};

struct Urdf {
  std::string name;
  int root = 0;
  std::vector<UrdfLink> links{};  // both in the file's order
  std::vector<UrdfJoint> joints{};
  std::vector<std::string> warnings{};
};

/// A file that is not there may be one of the built-in scenes'. Throws InputError with the file and the line.
Urdf read_urdf(const std::filesystem::path& file);

}  // namespace clatter::scene
