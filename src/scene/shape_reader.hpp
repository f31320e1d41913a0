// The keys that describe a shape.
#pragma once

#include <map>

#include "scene/table.hpp"

namespace clatter::scene {

inline constexpr std::array unit_names{"m", "mm", "cm", "in"};
inline constexpr std::array unit_metres{1.0, 0.001, 0.01, 0.0254};

/// "shape", and every key that one shape or another takes.
std::vector<std::string> shape_keys();

/// What is wrong, and the fix, if a mesh of this length in metres is likely in other units.
std::optional<std::string> doubt_about(double length, bool is_static);

/// Reads each mesh once, however many bodies use it.
class ShapeReader {
 public:
  explicit ShapeReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Shape read(const Table& table);
  /// The table under the key "collision" of a body.
  Shape read_collision(const Table& body);

  /// Keys and what is doubtful about them.
  std::vector<std::pair<std::string, std::string>> warnings;

 private:
  Shape read_shape(const Table& table, bool is_static);
  CompoundPart read_part(const toml::node& node, const std::string& path, bool is_static);
  Shape read_compound(const Table& table, bool is_static);
  /// Of a mesh or a hull.
  Mesh read_file(const Table& table, bool as_hull, bool is_static);
  Mesh read_generated(const Table& table, const std::string& kind);

  std::filesystem::path folder_;
  std::map<std::pair<std::filesystem::path, bool>, MeshData> files_;  // with whether it is the hull
  std::map<int, MeshData> spheres_;
  std::map<std::string, Shape> made_;  // by the text of its keys
};

}  // namespace clatter::scene
