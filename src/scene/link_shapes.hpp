// The shapes of a robot's links: finds their mesh files, and puts their parts together.
#pragma once

#include <map>

#include "scene/urdf_file.hpp"

namespace clatter::scene {

class LinkShapes {
 public:
  explicit LinkShapes(const RobotDef& robot) : robot_(robot) {}

  /// In the frame that `frame` places among the parts. Throws InputError. `doubts` gets what was left out.
  Shape shape_of(const std::vector<UrdfShape>& parts, const Placed& frame, std::vector<std::string>& doubts);

 private:
  [[nodiscard]] std::filesystem::path find(std::string name) const;
  Mesh mesh_of(const UrdfShape& part, std::vector<std::string>& doubts);

  const RobotDef& robot_;
  std::map<std::filesystem::path, MeshData> files_;
};

}  // namespace clatter::scene
