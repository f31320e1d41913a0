#include "scene/shot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "base/text.hpp"
#include "kernels/core/math.hpp"
#include "model/checks.hpp"
#include "scene/source.hpp"
#include "scene/table.hpp"

namespace clatter::scene {
namespace {

struct Settings {
  double width = 1.298, length = 2.438, cushion_height = 0.1;
  double mass = 0.5, radius = 0.08, rolling_friction = 0.01;
  bool pockets = false;
  int up = 0;  // the axis, or 0 to find it out
};

struct Line {
  int number;
  std::vector<double> values;

  [[nodiscard]] Vec3 vector(std::size_t first) const { return {values[first], values[first + 1], values[first + 2]}; }
};

/// Takes the next line off the text, without its comment.
std::string next_line(std::string_view& text) {
  std::string line(text.substr(0, text.find_first_of("\r\n")));
  text.remove_prefix(std::min(line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1), text.size()));
  line.resize(std::min({line.find('#'), line.find("//"), line.size()}));
  for (const auto& [odd, plain] : {std::pair("\xef\xbb\xbf", ""), {"\u00a0", " "}, {"\u2212", "-"}, {"\x1a", ""}}) {
    for (std::size_t at = 0; (at = line.find(odd, at)) != std::string::npos;)
      line.replace(at, std::string_view(odd).size(), plain);
  }
  return line;
}

Settings read_settings(const std::vector<std::string>& overrides) {
  toml::table document;
  for (const std::string& assignment : overrides) apply_override(document, assignment);
  Settings settings;
  if (!document.contains("shot")) return settings;
  try {
    const Table table(*document.get("shot"), "shot",
                      {"width", "length", "cushion_height", "mass", "radius", "rolling_friction", "pockets", "up"});
    for (const auto& [key, value] : {std::pair("width", &settings.width),
                                     {"length", &settings.length},
                                     {"cushion_height", &settings.cushion_height},
                                     {"mass", &settings.mass},
                                     {"radius", &settings.radius}}) {
      table.read(key, *value);
      if (!(*value >= 1e-3 && *value <= 1e3)) table.fail(key, "give a number from 0.001 to 1000");
    }
    table.read("rolling_friction", settings.rolling_friction);
    if (!(settings.rolling_friction >= 0 && settings.rolling_friction <= 1))
      table.fail("rolling_friction", "give a number from 0 to 1");
    table.read("pockets", settings.pockets);
    settings.up = table.choice("up", {"auto", "y", "z"});
    if (settings.cushion_height < settings.radius)
      table.fail(table.has("radius") ? "radius" : "cushion_height",
                 "the balls would jump a cushion that is below their centres; raise shot.cushion_height");
    if (settings.pockets && 8 * settings.radius > std::min(settings.width, settings.length / 2))
      table.fail("pockets", "the table is too small for pockets that these balls fit; lower shot.radius");
  } catch (const base::KeyError& error) {
    throw InputError(locate(document, error.key(), "--set") + ": " + error.what());
  }
  return settings;
}

class Shot {
 public:
  Shot(std::string_view text, std::string origin, const Settings& settings)
      : origin_(std::move(origin)), settings_(settings) {
    read_lines(text);
    check_layout();
    up_ = settings.up != 0 ? settings.up : find_up();
    check_balls();
  }

  /// The same as a scene file, in which y is up.
  [[nodiscard]] std::string as_toml() const {
    const auto list = [](const Vec3& v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); };
    std::string text = fmt::format(
        "world.duration = 10\nview = {{ cue = 'cue', yaw = 90, pitch = 50, distance = {} }}\n"
        "material.ball = {{ friction = 0 }}\nmaterial.cloth = {{}}\nmaterial.cushion = {{ restitution = {} }}\n"
        "pair = [{{ materials = ['ball', 'ball'], restitution = 1 }}, {{ materials = ['ball', 'cloth'], friction = {}, "
        "rolling_friction = {} }}]\n"
        "[[table]]\nwidth = {}\nlength = {}\ncushion_height = {}\npocket_width = {}\nmaterial = "
        "'cloth'\ncushion_material = 'cushion'\n",
        1.8 * std::max(settings_.width, settings_.length), lines_.back().values[1], lines_.back().values[0],
        settings_.rolling_friction, settings_.width, settings_.length, settings_.cushion_height,
        settings_.pockets ? 4 * settings_.radius : 0);
    const bool bytes =
        std::ranges::any_of(balls(), [](const Line& ball) { return kernels::largest(ball.vector(0)) > 1; });
    for (int number = 0; const Line& ball : balls()) {
      text += fmt::format(
          "[[body]]\nname = '{}'\nshape = 'sphere'\nradius = {}\nmass = {}\nmaterial = 'ball'\ncolour = {}\nposition = "
          "{}\n",
          number == 0 ? "cue" : fmt::format("ball-{}", number), settings_.radius, settings_.mass,
          list(ball.vector(0) / (bytes ? 255.0 : 1.0)), list(place_of(ball)));
      if (number++ > 0) continue;
      text += fmt::format(
          "velocity = {}\nangular_velocity = {}\n", list(upright(blow().vector(0)) * Vec3(1, 0, 1) / settings_.mass),
          list(upright(blow().vector(3)) / (0.4 * settings_.mass * settings_.radius * settings_.radius)));
    }
    return text;
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    if (blow().vector(0)[up_] == 0) return {};
    return {fmt::format("{}:{}: the balls stay on the cloth, so the upward part of the momentum is left out", origin_,
                        blow().number)};
  }

 private:
  [[noreturn]] void fail(int line, const std::string& problem) const {
    throw InputError(fmt::format("{}:{}: {}", origin_, line, problem));
  }
  [[nodiscard]] std::span<const Line> balls() const { return std::span(lines_).first(lines_.size() - 2); }
  [[nodiscard]] const Line& blow() const { return lines_[lines_.size() - 2]; }
  [[nodiscard]] Vec3 upright(const Vec3& v) const { return up_ == 1 ? v : Vec3(v.x, v.z, -v.y); }
  [[nodiscard]] Vec3 place_of(const Line& ball) const {
    return upright(ball.vector(3)) * Vec3(1, 0, 1) + Vec3(0, settings_.radius, 0);
  }

  void read_lines(std::string_view text) {
    constexpr std::size_t most_lines = 10'002;
    constexpr const char* separators = " \t,;";
    if (text.find('\0') != std::string_view::npos) fail(1, "the file is in UTF-16, or is not text; save it as UTF-8");
    for (int number = 1; !text.empty(); ++number) {
      const std::string whole = next_line(text);
      Line line{number, {}};
      for (std::size_t at = 0; (at = whole.find_first_not_of(separators, at)) != std::string::npos;) {
        const std::string word = whole.substr(at, whole.find_first_of(separators, at) - at);
        at += word.size();
        const char* const end = std::to_address(word.end());
        const auto read =
            std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, line.values.emplace_back());
        if (read.ec != std::errc() || read.ptr != end || !(std::abs(line.values.back()) <= 1e6))
          fail(number,
               base::quoted(word) + " is not a number up to a million; give bare numbers, and start a comment with #");
      }
      if (!line.values.empty()) lines_.push_back(std::move(line));
      if (lines_.size() > most_lines)
        fail(number, "this is over the limit of 10,000 balls; use a [[fill]] in a scene file");
    }
  }

  void check_layout() const {
    if (lines_.size() < 3)
      fail(lines_.empty() ? 1 : lines_.back().number,
           "the file ends too soon; it needs a line for each ball (R G B x y z), one for the momenta (X Y Z x y z), "
           "and then us e");
    for (const Line& line : lines_) {
      const std::size_t wanted = &line == &lines_.back() ? 2 : 6;
      if (line.values.size() == wanted) continue;
      fail(line.number, fmt::format("this line has {} numbers, and should have {}{}", line.values.size(),
                                    wanted == 2 ? "the last two: friction and restitution"
                                                : "six: R G B x y z for a ball, or X Y Z x y z for the momenta",
                                    line.values.size() > wanted ? "; write decimals with a point" : ""));
    }
    const std::vector<double>& last = lines_.back().values;
    if (last[0] < 0 || last[0] > 100 || last[1] < 0 || last[1] > 1)
      fail(lines_.back().number, "give a friction from 0 to 100, and then a restitution from 0 to 1");
    const double speed = glm::length(blow().vector(0)) / settings_.mass;
    const double spin = glm::length(blow().vector(3)) / (0.4 * settings_.mass * settings_.radius * settings_.radius);
    if (std::max(speed, spin) > 1e6)
      fail(blow().number, "these momenta are far too large for the ball; give them in kg m/s and kg m^2/s");
  }

  /// The axis along which all the balls are level. If both are, it is the one at a ball's height, or the one that
  /// the blow is not along.
  [[nodiscard]] int find_up() const {
    const Vec3 first = lines_[0].vector(3);
    const auto level = [&](int axis) { return off_level(axis) == nullptr; };
    if (!level(1) && !level(2))
      fail(std::max(off_level(1)->number, off_level(2)->number),
           "the balls share neither their y nor their z, so neither is up; give them all one height");
    if (level(1) != level(2)) return level(1) ? 1 : 2;
    const auto resting = [&](int axis) { return std::abs(first[axis] - settings_.radius) < tolerance; };
    if (resting(1) != resting(2)) return resting(1) ? 1 : 2;
    const Vec3 momentum = blow().vector(0);
    if ((momentum.y == 0) != (momentum.z == 0)) return momentum.y == 0 ? 1 : 2;
    const Vec3 spin = blow().vector(3);
    if (first.y == 0 && first.z == 0 && momentum.y == 0 && spin.y == 0 && spin.z == 0)
      return 1;  // both give the same shot
    fail(lines_[0].number, "either y or z could be up; say which, with --set shot.up=y or --set shot.up=z");
  }

  [[nodiscard]] const Line* off_level(int axis) const {
    const auto found = std::ranges::find_if(balls(), [&](const Line& ball) {
      return std::abs(ball.vector(3)[axis] - lines_[0].vector(3)[axis]) > tolerance;
    });
    return found == balls().end() ? nullptr : &*found;
  }

  void check_balls() const {
    if (const Line* ball = off_level(up_))
      fail(ball->number, "this ball is not at the cue ball's height; give them all one height");
    const double reach = settings_.radius - tolerance;
    for (const Line& ball : balls()) {
      if (kernels::smallest(ball.vector(0)) < 0 || kernels::largest(ball.vector(0)) > 255)
        fail(ball.number, "give the colour from 0 to 1, or from 0 to 255");
      const Vec3 place = place_of(ball);
      if (std::abs(place.x) + reach > settings_.width / 2 || std::abs(place.z) + reach > settings_.length / 2) {
        fail(ball.number, fmt::format("this ball lies off the table, which is {} m along x and {} m the other way, "
                                      "about the origin; move it, "
                                      "or use --set shot.width and shot.length",
                                      settings_.width, settings_.length));
      }
      for (const Line* other = lines_.data(); other != &ball; ++other) {
        if (glm::distance(place, place_of(*other)) < 2 * reach)
          fail(ball.number,
               fmt::format(
                   "this ball overlaps the one on line {}; keep their centres {} m apart, or use --set shot.radius",
                   other->number, 2 * settings_.radius));
      }
    }
  }

  static constexpr double tolerance = 5e-4;  // a rack is typed to three decimals
  std::string origin_;
  Settings settings_;
  std::vector<Line> lines_;
  int up_ = 1;
};

}  // namespace

bool is_shot(const std::filesystem::path& file, std::string_view text) {
  const std::string extension = base::extension_of(file);
  if (extension != ".txt") return extension == ".shot";
  std::string line;
  while (!text.empty() && line.find_first_not_of(" \t") == std::string::npos) line = next_line(text);
  return line.find_first_of("[=") == std::string::npos;
}

Scene parse_shot(std::string_view text, const std::string& origin, const std::vector<std::string>& overrides) {
  std::vector<std::string> own;
  std::vector<std::string> others;
  for (const std::string& assignment : overrides)
    (assignment.starts_with("shot.") ? own : others).push_back(assignment);
  const Shot shot(text, origin, read_settings(own));
  Scene scene = parse_scene(shot.as_toml(), "the scene made of " + origin, others);
  scene.warnings = shot.warnings();
  return scene;
}

}  // namespace clatter::scene
