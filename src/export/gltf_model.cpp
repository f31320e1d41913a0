#include "export/gltf_model.hpp"

#include <fmt/format.h>

#include <glm/gtc/color_space.hpp>
#include <glm/gtc/matrix_transform.hpp>

#include "base/text.hpp"
#include "clatter/errors.hpp"

namespace clatter::exports {
namespace {

using nlohmann::json;

json list(const glm::vec3& v) { return {v.x, v.y, v.z}; }
json list(const glm::quat& q) { return {q.x, q.y, q.z, q.w}; }

int push(json& array, json element) {
  array.push_back(std::move(element));
  return static_cast<int>(array.size()) - 1;
}

}  // namespace

int GltfModel::add_accessor(std::uint64_t offset, std::size_t count, int width, int type, int target) {
  json view{{"buffer", 0}, {"byteOffset", offset}, {"byteLength", count * width * (type == shorts ? 2 : 4)}};
  if (target != 0) view["target"] = target;
  const std::string shape = width == 16 ? "MAT4" : fmt::format("VEC{}", width);
  return push(document["accessors"], {{"bufferView", push(document["bufferViews"], view)},
                                      {"componentType", type},
                                      {"count", count},
                                      {"type", width == 1 ? "SCALAR" : shape}});
}

json GltfModel::add_primitive(const Surface& surface, bool skinned, const auto& place) {
  std::map<Surface::Corner, unsigned> numbers;
  std::vector<unsigned> indices;
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<glm::u16vec4> joints;
  std::vector<glm::vec4> weights;
  glm::vec3 low(std::numeric_limits<float>::max());
  glm::vec3 high = -low;
  for (const Surface::Corner& corner : surface.corners) {
    const auto [number, fresh] = numbers.try_emplace(corner, positions.size());
    indices.push_back(number->second);
    if (!fresh) continue;
    std::tie(positions.emplace_back(), normals.emplace_back()) = place(corner);
    low = glm::min(low, positions.back());
    high = glm::max(high, positions.back());
    const Vertex& point = surface.points[corner.point];
    joints.emplace_back(point.grains);
    weights.push_back(point.weights);
    for (int k = 1; k < 4; ++k) {  // a joint may count only once
      if (point.grains[k] != point.grains[k - 1]) continue;
      weights.back()[k] += std::exchange(weights.back()[k - 1], 0.0F);
      joints.back()[k - 1] = 0;
    }
  }
  json attributes{{"POSITION", add_array(positions, 3, floats, vertex_buffer)}};
  document["accessors"].back()["min"] = list(low);
  document["accessors"].back()["max"] = list(high);
  attributes["NORMAL"] = add_array(normals, 3, floats, vertex_buffer);
  if (skinned) {
    attributes["JOINTS_0"] = add_array(joints, 4, shorts, vertex_buffer);
    attributes["WEIGHTS_0"] = add_array(weights, 4, floats, vertex_buffer);
  }
  return {{"attributes", attributes}, {"indices", add_array(indices, 1, integers, index_buffer)}};
}

int GltfModel::add_mesh(const std::string& name, json primitive, const Vec3& colour) {
  const auto [material, fresh] = materials_.try_emplace({colour.x, colour.y, colour.z}, materials_.size());
  if (fresh) {
    const Vec3 linear = glm::min(glm::convertSRGBToLinear(colour), 1.0);
    const json surface{
        {"baseColorFactor", {linear.x, linear.y, linear.z, 1}}, {"metallicFactor", 0}, {"roughnessFactor", 0.6}};
    document["materials"].push_back({{"pbrMetallicRoughness", surface}, {"doubleSided", true}});
  }
  primitive["material"] = material->second;
  return push(document["meshes"], {{"name", name}, {"primitives", json::array({primitive})}});
}

int GltfModel::mesh_for(const std::string& name, const Surface& surface, const Vec3& colour) {
  json& primitive = primitives_[&surface];
  if (primitive.is_null()) {
    primitive = add_primitive(surface, false, [&](const Surface::Corner& corner) {
      return std::pair(glm::vec3(surface.points[corner.point].position), surface.normals[corner.normal]);
    });
  }
  const auto [mesh, fresh] = meshes_.try_emplace({&surface, {colour.x, colour.y, colour.z}});
  if (fresh) mesh->second = add_mesh(name, primitive, colour);
  return mesh->second;
}

GltfModel::GltfModel(const Cast& cast, const Frame& first) : grain_nodes(first.grains.size(), -1) {
  document["asset"] = {{"version", "2.0"}, {"generator", fmt::format("Clatter {}", version())}};
  document["scene"] = 0;
  document["scenes"] = json::array({json::object()});
  for (const Actor& actor : cast.actors()) {
    json node{{"name", actor.name}};
    if (actor.first_grain < 0) {
      node["mesh"] = mesh_for(actor.name, *actor.surface, actor.colour);
      node["translation"] = list(actor.start.position);
      node["rotation"] = list(glm::quat(actor.start.orientation));
    }
    document["scenes"][0]["nodes"].push_back(push(document["nodes"], node));
  }
  add_grains(cast, first);
  for (std::size_t i = 0; i < cast.actors().size(); ++i) {
    if (cast.actors()[i].first_grain >= 0) add_skin(i, cast.actors()[i], first);
  }
}

void GltfModel::add_grains(const Cast& cast, const Frame& first) {
  json children = json::array();
  for (std::size_t i = 0; i < first.grains.size(); ++i) {
    const Particle& grain = first.grains[i];
    if (!is_loose(grain)) continue;
    children.push_back(grain_nodes[i] = push(document["nodes"], {{"name", fmt::format("grain#{}", i)},
                                                                 {"mesh", mesh_for("grain", cast.grain(), sand_colour)},
                                                                 {"translation", list(grain.position)},
                                                                 {"scale", list(glm::vec3(grain.radius))}}));
  }
  if (!children.empty())
    document["scenes"][0]["nodes"].push_back(push(document["nodes"], {{"name", "grains"}, {"children", children}}));
}

/// The first frame is the pose that it is bound in.
void GltfModel::add_skin(std::size_t number, const Actor& actor, const Frame& first) {
  if (actor.grains >= std::numeric_limits<std::uint16_t>::max())
    throw InputError("the soft body " + base::quoted(actor.name) +
                     " has more grains than a glTF skin can have joints; export VTK or OBJ instead");
  json joints = json::array();
  std::vector<glm::mat4> inverses;
  for (int i = actor.first_grain; i < actor.first_grain + actor.grains; ++i) {
    const Particle& grain = first.grains[i];
    joints.push_back(grain_nodes[i] = push(document["nodes"], {{"name", fmt::format("grain#{}", i)},
                                                               {"translation", list(grain.position)},
                                                               {"rotation", list(rotation_of(grain))}}));
    inverses.push_back(glm::translate(glm::mat4_cast(glm::conjugate(rotation_of(grain))), -grain.position));
  }
  document["scenes"][0]["nodes"].push_back(
      push(document["nodes"], {{"name", actor.name + "-grains"}, {"children", joints}}));
  const json primitive = add_primitive(*actor.surface, true, [&](const Surface::Corner& corner) {
    return std::pair(glm::vec3(place_of(actor, actor.start, first, actor.surface->points[corner.point])),
                     glm::vec3(normal_of(actor, actor.start, first, corner)));
  });
  const int matrices = add_array(inverses, 16);
  const int mesh = add_mesh(actor.name, primitive, actor.colour);
  const int skin = push(document["skins"], {{"joints", joints}, {"inverseBindMatrices", matrices}});
  document["nodes"][number].update({{"mesh", mesh}, {"skin", skin}});
}

}  // namespace clatter::exports
