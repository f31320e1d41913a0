#include "shapes/gltf_document.hpp"

#include <bit>
#include <charconv>
#include <glm/gtc/type_ptr.hpp>

#include "base/input_file.hpp"
#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "shapes/mesh_formats.hpp"

namespace clatter::shapes {
namespace {

using Json = nlohmann::json;

constexpr std::size_t glb_header = 12, chunk_header = 8;  // bytes
constexpr int gltf_float = 5126;                          // a componentType
constexpr const char* draco = "KHR_draco_mesh_compression";

void append_word(std::string& bytes, std::size_t value) {
  for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
}

void pad_to_word(std::string& bytes, char filler) { bytes.resize((bytes.size() + 3) / 4 * 4, filler); }

/// The JSON of a GLB and its binary chunk. The length of the first may leave its padding out, and there may be none.
std::pair<std::string_view, std::string_view> chunks_of(std::string_view bytes) {
  constexpr std::size_t start = glb_header + chunk_header;
  if (bytes.size() < start || bytes.size() < unsigned_at(bytes, glb_header - 4, 4) ||
      bytes.size() < start + unsigned_at(bytes, glb_header, 4))
    refuse_cut_off("it is shorter than its header promises");
  if (unsigned_at(bytes, 4, 4) != 2) throw InputError("it is not of glTF 2; export it again as that");
  const std::string_view text = bytes.substr(start, unsigned_at(bytes, glb_header, 4));
  const std::size_t type = bytes.find(std::string_view("BIN\0", 4), start + text.size() + 4);
  return {text, type == std::string_view::npos ? "" : bytes.substr(type + 4, unsigned_at(bytes, type - 4, 4))};
}

std::string from_base64(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  std::size_t bits = 0;
  unsigned count = 0;
  for (const char c : text) {
    if (c == '=' || c == '\n' || c == '\r') continue;
    const std::size_t digit = digits.find(c);
    if (digit == std::string_view::npos) throw InputError("a buffer in it is not in base64; export it again");
    bits = bits << 6U | digit;
    count += 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return bytes;
}

std::string without_escapes(std::string uri) {
  for (std::size_t at = 0; (at = uri.find('%', at)) != std::string::npos && at + 2 < uri.size(); ++at) {
    unsigned char code = 0;
    if (std::from_chars(&uri[at + 1], &uri[at + 3], code, 16).ptr == &uri[at + 3])
      uri.replace(at, 3, 1, static_cast<char>(code));
  }
  return uri;
}

std::string buffer_at(const std::string& uri, const std::filesystem::path& folder) {
  if (uri.starts_with("data:")) return from_base64(std::string_view(uri).substr(uri.find(',') + 1));
  std::error_code unused;
  std::string name = std::filesystem::exists(folder / uri, unused) ? uri : without_escapes(uri);
  std::ranges::replace(name, '\\', '/');  // from Windows
  try {
    return base::read_file(folder / name, limits::mesh_file_bytes, "simplify the mesh");
  } catch (const InputError& error) {
    throw InputError("its buffer " + base::quoted(name) + ": " + error.what());
  }
}

glm::dmat4 transform_of(const Json& node) {
  if (node.contains("matrix")) return glm::make_mat4(node["matrix"].get<std::array<double, 16>>().data());
  const auto [x, y, z, w] = node.value("rotation", std::array{0.0, 0.0, 0.0, 1.0});
  const std::array scale = node.value("scale", std::array{1.0, 1.0, 1.0});
  glm::dmat4 transform = glm::mat4_cast(glm::normalize(Quat(w, x, y, z)));
  for (int k = 0; k < 3; ++k) transform[k] *= scale.at(k);
  transform[3] = glm::dvec4(glm::make_vec3(node.value("translation", std::array<double, 3>{}).data()), 1);
  return transform;
}

Json with_only(const Json& object, std::initializer_list<const char*> keys) {
  Json kept = Json::object();
  for (const char* key : keys) {
    if (object.contains(key)) kept[key] = object[key];
  }
  return kept;
}

Json geometry_of_primitive(const Json& primitive) {
  const auto with_positions = [](const Json& object, std::initializer_list<const char*> keys) {
    Json kept = with_only(object, keys);
    kept["attributes"] = with_only(object.at("attributes"), {"POSITION"});
    return kept;
  };
  Json kept = with_positions(primitive, {"indices", "mode"});
  if (primitive.contains("extensions") && primitive["extensions"].contains(draco))
    kept["extensions"][draco] = with_positions(primitive["extensions"][draco], {"bufferView"});
  return kept;
}

/// Counts the triangles of each mesh once.
void check_counts(const Json& document) {
  constexpr int separate = 4;  // the modes below it are points and lines, and those above strips and fans
  const auto count_of = [&](const Json& accessor) -> std::uint64_t {
    return document.at("accessors").at(accessor.get<std::size_t>()).at("count");
  };
  std::uint64_t triangles = 0;
  for (const Json& mesh : document.at("meshes")) {
    for (const Json& primitive : mesh.at("primitives")) {
      const std::uint64_t vertices = count_of(primitive.at("attributes").at("POSITION"));
      const std::uint64_t corners = primitive.contains("indices") ? count_of(primitive["indices"]) : vertices;
      const int mode = primitive.value("mode", separate);
      if (mode == separate) check_triangle_count(triangles += corners / 3);
      if (mode > separate && corners > 2) check_triangle_count(triangles += corners - 2);
      check_vertex_count(vertices);
    }
  }
}

}  // namespace

GltfDocument::GltfDocument(std::string_view bytes, const std::filesystem::path& folder) {
  const auto [text, chunk] = bytes.starts_with("glTF") ? chunks_of(bytes) : std::pair(bytes, std::string_view());
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw InputError("the file is in UTF-16; save it as UTF-8");
  json_ = Json::parse(text, [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    return depth < limits::scene_nesting;  // copying a value recurses, and geometry does not lie that deep
  });
  if (!json_.contains("meshes")) throw InputError("the file has no meshes; export it again with them");
  if (json_.contains("asset") && !json_["asset"].value("version", "").starts_with('2'))
    throw InputError("it is not of glTF 2; export it again as that");
  const Json required = json_.value("extensionsRequired", Json::array());
  for (const std::string name : required) {
    if (name.ends_with("meshopt_compression"))
      throw InputError("it is compressed with " + base::quoted(name) + "; export it without compression");
  }
  json_ = with_only(json_, {"asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers"});
  if (std::ranges::count(required, Json(draco)) > 0) json_["extensionsUsed"] = json_["extensionsRequired"] = {draco};
  check_counts(json_);
  gather_buffers(chunk, folder);
  keep_geometry();
  pad_to_word(buffer_, '\0');
  json_["buffers"] = Json::array({{{"byteLength", buffer_.size()}}});
}

void GltfDocument::gather_buffers(std::string_view chunk, const std::filesystem::path& folder) {
  std::vector<std::size_t> starts;
  for (const Json& buffer : json_.at("buffers")) {
    starts.push_back(buffer_.size());
    buffer_ += buffer.contains("uri") ? buffer_at(buffer["uri"], folder) : std::string(chunk);
    if (buffer_.size() - starts.back() < buffer.value("byteLength", std::size_t{0}))
      refuse_cut_off("a buffer is shorter than it says");
    if (std::ssize(buffer_) > limits::mesh_file_bytes)
      throw InputError("its buffers are over the limit for a mesh file together; simplify the mesh");
    pad_to_word(buffer_, '\0');
  }
  for (Json& view : json_.at("bufferViews")) {
    const std::size_t buffer = view.at("buffer");
    if (buffer >= starts.size()) throw InputError("it names a buffer that it does not have; export it again");
    view["byteOffset"] = starts[buffer] + view.value("byteOffset", 0U);
    view["buffer"] = 0;
  }
}

/// A fault in a material, a texture or an animation is no reason to refuse a shape.
void GltfDocument::keep_geometry() {
  for (Json& node : json_.at("nodes")) {
    if (node.contains("/extensions/EXT_mesh_gpu_instancing"_json_pointer))
      throw InputError("it places meshes with EXT_mesh_gpu_instancing; export it without instancing");
    transforms_.push_back(transform_of(node));
    node = with_only(node, {"mesh", "children"});
    node["name"] = std::to_string(transforms_.size() - 1);
  }
  if (!json_.contains("scene")) json_["scene"] = 0;
  for (Json& mesh : json_.at("meshes")) {
    mesh = with_only(mesh, {"primitives"});
    for (Json& primitive : mesh.at("primitives")) {
      primitive = geometry_of_primitive(primitive);
      Json& positions = json_["accessors"].at(primitive["attributes"].at("POSITION").get<std::size_t>());
      if (positions.at("componentType") != gltf_float) widen_positions(positions);
    }
  }
}

/// KHR_mesh_quantization stores them as bytes or shorts.
void GltfDocument::widen_positions(Json& accessor) {
  constexpr int signed_byte = 5120;  // then come the unsigned byte, the short and the unsigned short
  const long long type = accessor["componentType"].get<long long>() - signed_byte;
  if (type < 0 || type > 3 || accessor.contains("sparse") || !accessor.contains("bufferView"))
    throw InputError("its positions are quantized in a way that cannot be read; export it without quantization");
  const std::size_t width = type < 2 ? 1 : 2;
  const std::uint64_t sign = type % 2 == 0 ? 1ULL << (8 * width - 1) : 0;
  const auto unit = static_cast<float>(accessor.value("normalized", false) ? (1ULL << (8 * width)) - 1 - sign : 1);

  Json& views = json_["bufferViews"];
  const Json& view = views.at(accessor["bufferView"].get<std::size_t>());
  const std::size_t first = view["byteOffset"].get<std::size_t>() + accessor.value("byteOffset", 0U);
  const std::size_t stride = view.value("byteStride", static_cast<unsigned>(3 * width));
  const std::size_t count = accessor["count"].get<unsigned>();
  if (count == 0 || first + (count - 1) * stride + 3 * width > buffer_.size())
    refuse_cut_off("its positions run beyond their buffer");
  views.push_back({{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", 3 * sizeof(float) * count}});
  for (std::size_t i = 0; i < 3 * count; ++i) {
    const std::uint64_t bits = unsigned_at(buffer_, first + i / 3 * stride + i % 3 * width, width);
    const float value = (static_cast<float>(bits ^ sign) - static_cast<float>(sign)) / unit;
    append_word(buffer_, std::bit_cast<std::uint32_t>(unit > 1 ? std::max(value, -1.0F) : value));
  }
  accessor = {{"bufferView", views.size() - 1}, {"componentType", gltf_float}, {"count", count}, {"type", "VEC3"}};
}

std::string GltfDocument::plain_glb() const {
  std::string text = json_.dump();
  pad_to_word(text, ' ');
  std::string bytes = "glTF";
  append_word(bytes, 2);
  append_word(bytes, glb_header + 2 * chunk_header + text.size() + buffer_.size());
  append_word(bytes, text.size());
  bytes += "JSON" + text;
  append_word(bytes, buffer_.size());
  return bytes.append("BIN\0", 4).append(buffer_);
}

}  // namespace clatter::shapes
