#include "io/codec.hpp"

#include "clatter/limits.hpp"
#include "shapes/repair.hpp"
#include "world/words.hpp"

namespace clatter::io {
namespace {

/// The parser recurses, so the nesting is measured first.
class DepthGauge final : public Document::json_sax_t {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*count*/) override { return ++depth_ < limits::scene_nesting; }
  bool start_array(std::size_t /*count*/) override { return ++depth_ < limits::scene_nesting; }
  bool end_object() override { return depth_-- > 0; }
  bool end_array() override { return depth_-- > 0; }
  bool parse_error(std::size_t /*place*/, const std::string& /*token*/, const Document::exception& /*why*/) override {
    return false;
  }

 private:
  int depth_ = 0;
};

template <class T>
Document bytes_of(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
  return Document::binary(std::vector(first, first + values.size() * sizeof(T)));
}

template <class T>
void read_bytes(const Document& from, std::vector<T>& values) {
  const std::vector<std::uint8_t>& bytes = from.get_binary();
  if (bytes.empty() || bytes.size() % sizeof(T) != 0) refuse("a mesh");
  values.resize(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
}

template <class Repaired, class Visit>
void for_facts(Repaired& mesh, const Visit& visit) {
  visit("low", mesh.extent.low);
  visit("high", mesh.extent.high);
  visit("triangles", mesh.triangles);
  visit("parts", mesh.parts);
  visit("holes", mesh.holes);
  visit("sheets", mesh.sheets);
  visit("open_parts", mesh.open_parts);
  visit("closed", mesh.closed);
}

}  // namespace

void refuse(const std::string& what) { throw InputError(world::printable(what) + " is not valid"); }

std::string packed(const Document& document) {
  std::string bytes;
  Document::to_msgpack(document, bytes);
  return bytes;
}

Document unpacked(std::string_view bytes) {
  DepthGauge gauge;
  if (!Document::sax_parse(bytes, &gauge, Document::input_format_t::msgpack)) refuse("its MessagePack");
  return Document::from_msgpack(bytes);
}

/// As it was repaired, since repairing it a second time need not give the same triangles.
Document document_of(const MeshData& mesh) {
  const MeshData::Repaired* data = repaired_of(mesh);
  if (data == nullptr) throw InputError("the mesh is empty");
  Document map{{"vertices", bytes_of(data->mesh.vertices)},
               {"corners", bytes_of(data->mesh.corners)},
               {"roles", bytes_of(data->roles)}};
  for_facts(*data, [&](const char* name, const auto& fact) { map[name] = Encoder()(fact); });
  return map;
}

MeshData mesh_of(const Document& document) {
  auto data = std::make_shared<MeshData::Repaired>();
  read_bytes(document.at("vertices"), data->mesh.vertices);
  read_bytes(document.at("corners"), data->mesh.corners);
  read_bytes(document.at("roles"), data->roles);
  for_facts(*data, [&](const char* name, auto& fact) { Decoder()(document.at(name), fact); });
  const Vec3 margin(glm::length(data->extent.size()) * 1e-6);
  const auto placed = [&](int corner) {
    return corner >= 0 && corner < std::ssize(data->mesh.vertices) &&
           glm::all(glm::greaterThanEqual(data->mesh.vertices[corner], data->extent.low - margin)) &&
           glm::all(glm::lessThanEqual(data->mesh.vertices[corner], data->extent.high + margin));
  };
  const auto known = [](shapes::Role role) { return role >= shapes::Role::closed && role <= shapes::Role::sheet; };
  const bool sound = data->roles.size() == data->mesh.corners.size() && std::ranges::all_of(data->roles, known) &&
                     data->roles[0] != shapes::Role::cap && std::isfinite(margin.x) &&
                     std::ranges::all_of(data->mesh.corners,
                                         [&](const auto& corners) { return std::ranges::all_of(corners, placed); });
  if (!sound) refuse("a mesh");
  return MeshData(std::move(data));
}

}  // namespace clatter::io
