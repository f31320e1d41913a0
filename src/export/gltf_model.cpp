#include "export/gltf_model.hpp"

#include <fmt/format.h>

#include <glm/gtc/color_space.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/packing.hpp>

#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "shapes/paint.hpp"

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

json GltfModel::add_primitives(const Surface& surface, const Paint* paint, bool skinned, const auto& place) {
  std::map<std::tuple<Surface::Corner, std::array<float, 2>, unsigned>, unsigned> numbers;
  std::vector<std::array<float, 2>> uvs;
  std::vector<glm::vec3> tints;
  std::vector<unsigned> indices;
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<glm::u16vec4> joints;
  std::vector<glm::vec4> weights;
  glm::vec3 low(std::numeric_limits<float>::max());
  glm::vec3 high = -low;
  for (const Surface::Corner& corner : surface.corners) {
    const Paint::Corner tint = paint != nullptr ? paint->corners[indices.size()] : Paint::Corner{};
    const auto [number, fresh] = numbers.try_emplace({corner, tint.uv, tint.colour}, positions.size());
    indices.push_back(number->second);
    if (!fresh) continue;
    std::tie(positions.emplace_back(), normals.emplace_back()) = place(corner);
    uvs.push_back(tint.uv);
    tints.push_back(glm::min(glm::convertSRGBToLinear(glm::vec3(glm::unpackUnorm4x8(tint.colour))), 1.0F));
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
  const auto primitive = [&](const std::vector<unsigned>& own) -> json {
    return {{"attributes", attributes}, {"indices", add_array(own, 1, integers, index_buffer)}};
  };
  if (paint == nullptr) return json::array({primitive(indices)});
  if (paint->coats.back().image) attributes["TEXCOORD_0"] = add_array(uvs, 2, floats, vertex_buffer);
  if (std::ranges::any_of(paint->corners, [](const Paint::Corner& tint) { return tint.colour != shapes::white; }))
    attributes["COLOR_0"] = add_array(tints, 3, floats, vertex_buffer);
  json primitives;
  for (const Paint::Coat& coat : paint->coats) {
    std::vector<unsigned> own(coat.corners.size());
    std::ranges::transform(coat.corners, own.begin(), [&](unsigned corner) { return indices[corner]; });
    primitives.emplace_back(primitive(own))["material"] = material_for(Vec3(1), coat.image);
  }
  return primitives;
}

int GltfModel::material_for(const Vec3& colour, const std::shared_ptr<const std::string>& image) {
  const auto [material, fresh] = materials_.try_emplace({{colour.x, colour.y, colour.z}, image}, materials_.size());
  if (!fresh) return material->second;
  const Vec3 linear = glm::min(glm::convertSRGBToLinear(colour), 1.0);
  json surface{{"baseColorFactor", {linear.x, linear.y, linear.z, 1}}, {"metallicFactor", 0}, {"roughnessFactor", 0.6}};
  if (image) {
    const int view =
        push(document["bufferViews"], {{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", image->size()}});
    buffer.append(*image).append((4 - image->size() % 4) % 4, '\0');
    const int source =
        push(document["images"],
             {{"bufferView", view}, {"mimeType", image->starts_with("\x89PNG") ? "image/png" : "image/jpeg"}});
    surface["baseColorTexture"]["index"] = push(document["textures"], {{"source", source}});
  }
  document["materials"].push_back({{"pbrMetallicRoughness", surface}, {"doubleSided", true}});
  return material->second;
}

int GltfModel::add_mesh(const std::string& name, json primitives, const Vec3& colour) {
  if (!primitives[0].contains("material")) primitives[0]["material"] = material_for(colour);
  return push(document["meshes"], {{"name", name}, {"primitives", primitives}});
}

int GltfModel::mesh_for(const std::string& name, const Surface& surface, const Vec3& colour, bool painted) {
  json& primitives = primitives_[{&surface, painted}];
  if (primitives.is_null()) {
    primitives =
        add_primitives(surface, painted ? surface.paint().get() : nullptr, false, [&](const Surface::Corner& corner) {
          return std::pair(glm::vec3(surface.points[corner.point].position), surface.normals[corner.normal]);
        });
  }
  const auto [mesh, fresh] = meshes_.try_emplace({&surface, {colour.x, colour.y, colour.z}, painted});
  if (fresh) mesh->second = add_mesh(name, primitives, colour);
  return mesh->second;
}

GltfModel::GltfModel(const Cast& cast, const Frame& first) : grain_nodes(first.grains.size(), -1) {
  document["asset"] = {{"version", "2.0"}, {"generator", fmt::format("Clatter {}", version())}};
  document["scene"] = 0;
  document["scenes"] = json::array({json::object()});
  for (const Actor& actor : cast.actors()) {
    json node{{"name", actor.name}};
    if (actor.first_grain < 0) {
      node["mesh"] = mesh_for(actor.name, *actor.surface, actor.colour, actor.painted);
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

int GltfModel::add_grain(const Cast& cast, std::size_t number, const Vec3& position, float radius) {
  if (grain_parent_ < 0) {
    grain_parent_ = push(document["nodes"], {{"name", "grains"}});
    document["scenes"][0]["nodes"].push_back(grain_parent_);
  }
  const int node = push(document["nodes"], {{"name", fmt::format("grain#{}", number)},
                                            {"mesh", mesh_for("grain", cast.grain(), sand_colour, false)},
                                            {"translation", list(position)},
                                            {"scale", list(glm::vec3(radius))}});
  document["nodes"][grain_parent_]["children"].push_back(node);
  grain_nodes.resize(std::max(grain_nodes.size(), number + 1), -1);
  return grain_nodes[number] = node;
}

void GltfModel::add_grains(const Cast& cast, const Frame& first) {
  for (std::size_t i = 0; i < first.grains.size(); ++i) {
    if (is_loose(first.grains[i])) add_grain(cast, i, first.grains[i].position, first.grains[i].radius);
  }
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
  const json primitives = add_primitives(
      *actor.surface, actor.painted ? actor.surface->paint().get() : nullptr, true, [&](const Surface::Corner& corner) {
        return std::pair(glm::vec3(place_of(actor, actor.start, first, actor.surface->points[corner.point])),
                         glm::vec3(normal_of(actor, actor.start, first, corner)));
      });
  const int matrices = add_array(inverses, 16);
  const int mesh = add_mesh(actor.name, primitives, actor.colour);
  const int skin = push(document["skins"], {{"joints", joints}, {"inverseBindMatrices", matrices}});
  document["nodes"][number].update({{"mesh", mesh}, {"skin", skin}});
}

}  // namespace clatter::exports
