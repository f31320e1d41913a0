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

/// With a `uv_set` it keeps that, as the first, and the colours.
Json geometry_of_primitive(const Json& primitive, std::optional<int> uv_set) {
  const auto with_positions = [&](const Json& object, std::initializer_list<const char*> keys) {
    Json kept = with_only(object, keys);
    const Json& attributes = object.at("attributes");
    kept["attributes"] = uv_set ? with_only(attributes, {"POSITION", "COLOR_0"}) : with_only(attributes, {"POSITION"});
    if (const std::string uvs = "TEXCOORD_" + std::to_string(uv_set.value_or(-1)); attributes.contains(uvs))
      kept["attributes"]["TEXCOORD_0"] = attributes[uvs];
    return kept;
  };
  Json kept = with_positions(primitive, {"indices", "mode"});
  if (uv_set && primitive.contains("material")) kept["material"] = primitive["material"];
  if (primitive.contains("extensions") && primitive["extensions"].contains(draco))
    kept["extensions"][draco] = with_positions(primitive["extensions"][draco], {"bufferView"});
  return kept;
}

/// KHR_texture_transform. The engine calls no sine, so the turn is made of many small ones.
glm::dmat3 uv_transform_of(const Json& transform) {
  constexpr int doublings = 20;
  const double small = transform.value("rotation", 0.0) / (1U << unsigned{doublings});
  glm::dvec2 turn = glm::normalize(glm::dvec2(1, small));
  for (int i = 0; i < doublings; ++i) turn = {turn.x * turn.x - turn.y * turn.y, 2 * turn.x * turn.y};
  const auto [across, down] = transform.value("scale", std::array{1.0, 1.0});
  const auto [u, v] = transform.value("offset", std::array{0.0, 0.0});
  return {turn.x * across, -turn.y * across, 0, turn.y * down, turn.x * down, 0, u, v, 1};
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

GltfDocument::GltfDocument(std::string_view bytes, const std::filesystem::path& folder, Palette* palette) {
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
  const Json looks = with_only(json_, {"materials", "textures", "images", "samplers"});
  json_ = with_only(json_, {"asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers"});
  if (std::ranges::count(required, Json(draco)) > 0) json_["extensionsUsed"] = json_["extensionsRequired"] = {draco};
  check_counts(json_);
  gather_buffers(chunk, folder);
  if (palette != nullptr) read_materials(looks, *palette);
  keep_geometry(palette != nullptr);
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

int GltfDocument::image_of(const Json& image, Palette& palette) const {
  const std::string name = image.value("name", "");
  if (const std::string uri = image.value("uri", ""); !uri.empty()) {
    return uri.starts_with("data:") ? palette.add_image(buffer_at(uri, {}), name)
                                    : palette.image_in_file(without_escapes(uri));
  }
  const Json& view = json_.at("bufferViews").at(image.at("bufferView").get<std::size_t>());
  const std::size_t first = view.at("byteOffset");
  return palette.add_image(buffer_.substr(std::min(first, buffer_.size()), view.at("byteLength")), name);
}

void GltfDocument::read_materials(const Json& looks, Palette& palette) {
  std::map<std::size_t, int> images;
  for (const Json& source : looks.value("materials", Json::array())) {
    json_["materials"].push_back({{"name", std::to_string(materials_.size())}});
    GltfMaterial& material = materials_.emplace_back();
    const Json glossy = source.value("/extensions/KHR_materials_pbrSpecularGlossiness"_json_pointer, Json::object());
    const Json surface = source.value("pbrMetallicRoughness", Json::object());
    if (const Json factor = surface.value("baseColorFactor", glossy.value("diffuseFactor", Json())); !factor.is_null())
      material.colour = Vec3(factor.at(0).get<double>(), factor.at(1).get<double>(), factor.at(2).get<double>());
    const Json use = surface.value("baseColorTexture", glossy.value("diffuseTexture", Json()));
    if (use.is_null()) continue;
    const Json transform = use.value("/extensions/KHR_texture_transform"_json_pointer, Json::object());
    material.uv_set = transform.value("texCoord", use.value("texCoord", 0));
    material.uv_transform = uv_transform_of(transform);
    const Json& texture = looks.at("textures").at(use.at("index").get<std::size_t>());
    if (!texture.contains("source")) {
      palette.warn("a texture in it is neither PNG nor JPEG; export it with those");
      continue;
    }
    const auto [known, fresh] = images.try_emplace(texture["source"].get<std::size_t>());
    if (fresh) known->second = image_of(looks.at("images").at(known->first), palette);
    material.image = known->second;
    constexpr int repeat = 10497;
    const Json sampler =
        texture.contains("sampler") ? looks.at("samplers").at(texture["sampler"].get<std::size_t>()) : Json::object();
    material.repeats = sampler.value("wrapS", repeat) == repeat && sampler.value("wrapT", repeat) == repeat;
  }
}

void GltfDocument::keep_geometry(bool painted) {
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
      const std::size_t material = painted ? primitive.value("material", materials_.size()) : 0;
      const int uv_set = material < materials_.size() ? materials_[material].uv_set : 0;
      primitive = geometry_of_primitive(primitive, painted ? std::optional(uv_set) : std::nullopt);
      for (const auto& [name, number] : primitive["attributes"].items()) {
        Json& accessor = json_["accessors"].at(number.get<std::size_t>());
        if (accessor.at("componentType") != gltf_float && (name == "POSITION" || accessor.contains("bufferView")))
          widen(accessor);
      }
    }
  }
}

/// Colours, and under KHR_mesh_quantization any attribute, may be stored as bytes or shorts.
void GltfDocument::widen(Json& accessor) {
  const std::string shape = accessor.value("type", "VEC3");
  const std::size_t size = std::clamp(shape.empty() ? 3 : shape.back() - '0', 2, 4);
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
  const std::size_t stride = view.value("byteStride", static_cast<unsigned>(size * width));
  const std::size_t count = accessor["count"].get<unsigned>();
  if (count == 0 || first + (count - 1) * stride + size * width > buffer_.size())
    refuse_cut_off("its positions run beyond their buffer");
  views.push_back({{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", size * sizeof(float) * count}});
  for (std::size_t i = 0; i < size * count; ++i) {
    const std::uint64_t bits = unsigned_at(buffer_, first + i / size * stride + i % size * width, width);
    const float value = (static_cast<float>(bits ^ sign) - static_cast<float>(sign)) / unit;
    append_word(buffer_, std::bit_cast<std::uint32_t>(unit > 1 ? std::max(value, -1.0F) : value));
  }
  accessor = {{"bufferView", views.size() - 1}, {"componentType", gltf_float}, {"count", count}, {"type", shape}};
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
