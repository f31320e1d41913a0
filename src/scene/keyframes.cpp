#include "scene/keyframes.hpp"

#include <fmt/format.h>

#include "base/input_file.hpp"
#include "base/text.hpp"
#include "clatter/limits.hpp"
#include "scene/source.hpp"
#include "scene/table.hpp"

namespace clatter {
namespace base {

CLATTER_FIELDS(scene::Keyframe, "Keyframe", key("time", &T::time, ranges::seconds),
               key("yaw", &T::yaw, {-1e6, 1e6, " degrees"}), key("pitch", &T::pitch, {-89, 89, " degrees"}),
               key("distance", &T::distance, {1e-5, 1e8, " m"}), key("fov", &T::fov, {1, 150, " degrees"}),
               key("speed", &T::speed, {0.001, 1000, ""}), key("target", &T::target, ranges::coordinate));

}  // namespace base

namespace scene {
namespace {

std::vector<Keyframe> read_keyframes(const toml::table& document) {
  const Table top(document, "", {"keyframe"});
  const toml::array* list = top.has("keyframe") ? top.node("keyframe")->as_array() : nullptr;
  if (list == nullptr || list->empty())
    top.fail("keyframe", "give one or more, and start each with the heading [[keyframe]], in double brackets");
  std::vector<Keyframe> keyframes;
  for (const toml::node& node : *list) {
    const Table table(node, fmt::format("keyframe.{}", keyframes.size()),
                      {"time", "yaw", "pitch", "distance", "fov", "speed", "target"});
    Keyframe keyframe{table.require<double>("time", "2.5")};
    base::for_fields(keyframe, [&](const auto& field, auto& member) { table.read(field.name, member); });
    base::under([&] { return table.path(); }, [&] { base::check_fields(keyframe); });
    if (!keyframes.empty() && keyframe.time <= keyframes.back().time)
      table.fail("time", fmt::format("it must be later than the one before, {} s", keyframes.back().time));
    keyframes.push_back(keyframe);
  }
  return keyframes;
}

}  // namespace

std::vector<Keyframe> load_keyframes(const std::filesystem::path& file) {
  const std::string origin = base::printable(file.string());
  const std::string text =
      base::naming(file, [&] { return base::read_file(file, limits::scene_file_bytes, "give fewer keyframes"); });
  const toml::table document = parse_toml(text, origin);
  try {
    return read_keyframes(document);
  } catch (const base::KeyError& error) {
    throw InputError(locate(document, error.key(), origin) + ": " + error.what());
  }
}

}  // namespace scene
}  // namespace clatter
