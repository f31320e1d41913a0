// The keys that describe a shape.
#pragma once

#include <map>

#include "scene/table.hpp"

namespace clatter::scene {

/// "shape", and every key that one shape or another takes.
std::vector<std::string> shape_keys();

/// What is wrong, and the fix, if a mesh of this length in metres is likely in other units.
std::optional<std::string> doubt_about(double length, bool is_static);

/// Reads each mesh once, however many bodies use it.
class ShapeReader {
 public:
  explicit ShapeReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Shape read(const Table& table);

  /// Keys and what is doubtful about them.
  std::vector<std::pair<std::string, std::string>> warnings;

 private:
  Mesh read_file(const Table& table);
  Mesh read_generated(const Table& table, const std::string& kind);

  std::filesystem::path folder_;
  std::map<std::filesystem::path, MeshData> files_;
  std::map<int, MeshData> spheres_;
  std::map<std::vector<std::vector<double>>, MeshData> lathes_;
};

}  // namespace clatter::scene
