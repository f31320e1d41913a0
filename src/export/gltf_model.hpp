// The part of a glTF file that does not move: meshes, materials, nodes and skins.
#pragma once

#include <nlohmann/json.hpp>

#include "export/cast.hpp"

namespace clatter::exports {

class GltfModel {
 public:
  /// Actor i is node i. Each grain that is shown has a node after those, and a soft body's are its joints.
  GltfModel(const Cast& cast, const Frame& first);

  /// For floats, `width` to an element, at that place in the buffer. Returns its number.
  int add_accessor(std::uint64_t offset, std::size_t count, int width, int type = floats, int target = 0);
  template <class T>
  int add_array(const std::vector<T>& values, int width, int type = floats, int target = 0) {
    const std::size_t offset = buffer.size();
    buffer.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    return add_accessor(offset, values.size(), width, type, target);
  }

  /// Gives a loose grain a node, which is at first of that size. Returns its number.
  int add_grain(const Cast& cast, std::size_t number, const Vec3& position, float radius);

  nlohmann::json document;
  std::string buffer;
  std::vector<int> grain_nodes;  // -1 for one that is not shown

 private:
  // OpenGL's numbers.
  static constexpr int shorts = 5123, integers = 5125, floats = 5126, vertex_buffer = 34962, index_buffer = 34963;

  /// One for each coat of the `paint`, or with none a single one that has no material yet. `place` takes a corner to
  /// its position and its normal.
  nlohmann::json add_primitives(const Surface& surface, const Paint* paint, bool skinned, const auto& place);
  int material_for(const Vec3& colour, const std::shared_ptr<const std::string>& image = nullptr);
  int add_mesh(const std::string& name, nlohmann::json primitives, const Vec3& colour);
  int mesh_for(const std::string& name, const Surface& surface, const Vec3& colour, bool painted);
  void add_grains(const Cast& cast, const Frame& first);
  void add_skin(std::size_t number, const Actor& actor, const Frame& first);

  using Colour = std::array<double, 3>;
  std::map<std::pair<const Surface*, bool>, nlohmann::json> primitives_;
  std::map<std::pair<Colour, std::shared_ptr<const std::string>>, int> materials_;
  std::map<std::tuple<const Surface*, Colour, bool>, int> meshes_;
  int grain_parent_ = -1;
};

}  // namespace clatter::exports
