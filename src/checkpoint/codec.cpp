#include "checkpoint/codec.hpp"

#include "base/text.hpp"
#include "clatter/limits.hpp"
#include "shapes/paint.hpp"
#include "shapes/repair.hpp"

namespace clatter::checkpoint {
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

struct StoredPaint {
  Bytes vertices, corners, tints, image_of;
  std::vector<Bytes> images;
};

/// As it was repaired, since repairing it a second time need not give the same triangles.
struct StoredMesh {
  Bytes vertices, corners, roles;
  Vec3 low{}, high{};
  int triangles = 0, parts = 0, holes = 0, sheets = 0, open_parts = 0;
  bool closed = true;
  Bytes fixed_roles;
  bool weighs_as_union = false;
  std::optional<StoredPaint> paint;
};

}  // namespace

}  // namespace clatter::checkpoint

namespace clatter::base {

CLATTER_FIELDS(Paint::Corner, "Tint", key("uv", &T::uv), key("colour", &T::colour));
CLATTER_FIELDS(checkpoint::StoredPaint, "Paint", key("vertices", &T::vertices), key("corners", &T::corners),
               key("tints", &T::tints), key("image_of", &T::image_of), key("images", &T::images));
CLATTER_FIELDS(checkpoint::StoredMesh, "MeshData", key("vertices", &T::vertices), key("corners", &T::corners),
               key("roles", &T::roles), key("low", &T::low), key("high", &T::high), key("triangles", &T::triangles),
               key("parts", &T::parts), key("holes", &T::holes), key("sheets", &T::sheets),
               key("open_parts", &T::open_parts), key("closed", &T::closed),
               later("fixed_roles", &T::fixed_roles, Blank()), later("weighs_as_union", &T::weighs_as_union, false),
               later("paint", &T::paint, Blank()));
static_assert(!completeness::takes<MeshData::Repaired>(std::make_index_sequence<16>()),
              "store the new member of Repaired");

template <>
inline constexpr auto codes_for<shapes::Role> = by_enumerator<shapes::Role, std::uint8_t>({{shapes::Role::closed, 0},
                                                                                           {shapes::Role::open, 1},
                                                                                           {shapes::Role::cap, 2},
                                                                                           {shapes::Role::buried, 3},
                                                                                           {shapes::Role::sheet, 4},
                                                                                           {shapes::Role::absent, 5}});

}  // namespace clatter::base

namespace clatter::checkpoint {

void refuse(const std::string& what) { throw InputError(base::printable(what) + " is not valid"); }

void refuse_missing(const char* type, const char* name) {
  throw InputError(std::string(type) + " lacks the key " + base::quoted(name));
}

void refuse_unknown(const char* type, const std::string& name) {
  throw UnknownKey("the key " + base::quoted(name) + " of " + type +
                   " is not known; if a newer Clatter saved it, update Clatter");
}

void refuse_file(const char* format, const char* cause) {
  throw InputError(std::string("the ") + format +
                   " was not written by Clatter, or has been edited: " + base::printable(cause));
}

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

namespace {

std::optional<StoredPaint> stored_paint(const shapes::Paintwork* work) {
  if (work == nullptr) return {};
  StoredPaint stored{bytes_of(work->mesh.vertices),
                     bytes_of(work->mesh.corners),
                     bytes_of(work->corners),
                     bytes_of(work->image_of),
                     {}};
  for (const auto& image : work->images) stored.images.emplace_back(image->begin(), image->end());
  return stored;
}

std::shared_ptr<const shapes::Paintwork> paintwork_of(const StoredPaint& stored) {
  const char* const what = "a mesh's paint";
  shapes::Paintwork work{{values_in<Vec3>(stored.vertices, what), values_in<shapes::Corners>(stored.corners, what)},
                         values_in<Paint::Corner>(stored.tints, what),
                         values_in<int>(stored.image_of, what),
                         {}};
  for (const Bytes& image : stored.images)
    work.images.push_back(std::make_shared<const std::string>(image.begin(), image.end()));
  const std::size_t count = work.mesh.corners.size();
  const auto named = [&](const shapes::Corners& corners) {
    return std::ranges::min(corners) >= 0 && std::ranges::max(corners) < std::ssize(work.mesh.vertices);
  };
  if (count == 0 || work.corners.size() != 3 * count || work.image_of.size() != count ||
      !std::ranges::all_of(work.mesh.corners, named) || std::ranges::min(work.image_of) < -1 ||
      std::ranges::max(work.image_of) >= std::ssize(work.images))
    refuse(what);
  return std::make_shared<const shapes::Paintwork>(std::move(work));
}

}  // namespace

Document document_of(const MeshData& mesh) {
  const MeshData::Repaired* data = repaired_of(mesh);
  if (data == nullptr) throw InputError("the mesh is empty");
  return Encoder()(StoredMesh{.vertices = bytes_of(data->mesh.vertices),
                              .corners = bytes_of(data->mesh.corners),
                              .roles = bytes_of(data->roles),
                              .low = data->extent.low,
                              .high = data->extent.high,
                              .triangles = data->triangles,
                              .parts = data->parts,
                              .holes = data->holes,
                              .sheets = data->sheets,
                              .open_parts = data->open_parts,
                              .closed = data->closed,
                              .fixed_roles = bytes_of(data->fixed_roles),
                              .weighs_as_union = data->weighs_as_union,
                              .paint = stored_paint(data->paintwork.get())});
}

MeshData mesh_of(const Document& document) {
  StoredMesh stored;
  Decoder()(document, stored);
  auto data = std::make_shared<MeshData::Repaired>();
  data->mesh.vertices = values_in<Vec3>(stored.vertices, "a mesh");
  data->mesh.corners = values_in<shapes::Corners>(stored.corners, "a mesh");
  data->roles = values_in<shapes::Role>(stored.roles, "a mesh");
  data->extent.low = stored.low;
  data->extent.high = stored.high;
  data->triangles = stored.triangles;
  data->parts = stored.parts;
  data->holes = stored.holes;
  data->sheets = stored.sheets;
  data->open_parts = stored.open_parts;
  data->closed = stored.closed;
  data->fixed_roles = values_in<shapes::Role>(stored.fixed_roles, "a mesh");
  data->weighs_as_union = stored.weighs_as_union;
  if (stored.paint) data->paintwork = paintwork_of(*stored.paint);
  const Vec3 margin(glm::length(data->extent.size()) * 1e-6);
  const auto placed = [&](int corner) {
    return corner >= 0 && corner < std::ssize(data->mesh.vertices) &&
           glm::all(glm::greaterThanEqual(data->mesh.vertices[corner], data->extent.low - margin)) &&
           glm::all(glm::lessThanEqual(data->mesh.vertices[corner], data->extent.high + margin));
  };
  const auto fit = [&](const std::vector<shapes::Role>& roles) {
    return roles.size() == data->mesh.corners.size() && !roles.empty() && roles[0] != shapes::Role::cap &&
           roles[0] != shapes::Role::absent;
  };
  const bool sound = fit(data->roles) && (data->fixed_roles.empty() || fit(data->fixed_roles)) &&
                     std::isfinite(margin.x) && std::ranges::all_of(data->mesh.corners, [&](const auto& corners) {
                       return std::ranges::all_of(corners, placed);
                     });
  if (!sound) refuse("a mesh");
  return MeshData(std::move(data));
}

}  // namespace clatter::checkpoint
