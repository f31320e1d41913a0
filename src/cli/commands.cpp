// What several commands do alike.
#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "base/text.hpp"
#include "game/game.hpp"
#include "game/saved_game.hpp"
#include "shapes/solid.hpp"

namespace clatter::cli {

namespace {

void swap_in(const std::string& file, Scene& scene) {
  const auto body = std::ranges::find_if(
      scene.bodies, [](const BodyDef& one) { return !one.is_static && std::holds_alternative<Mesh>(one.shape); });
  if (body == scene.bodies.end())
    throw InputError("--mesh: the scene has no moving mesh to replace; use one that has, such as toss");
  const auto [low, high] = bounds_of(body->shape);
  const Mesh mesh{load_mesh(file)};
  for (const std::string& warning : warnings_of(mesh.data)) warn(warning);
  if (shapes::paintwork_of(mesh) != nullptr) body->colour.reset();
  const auto [own_low, own_high] = bounds_of(mesh);
  const double factor = glm::distance(low, high) / glm::distance(own_low, own_high);
  body->shape = scaled(mesh, factor);
  body->collision.reset();
  body->centre_of_mass.reset();
  body->position += glm::normalize(body->orientation) * ((low + high) - (own_low + own_high) * factor) / 2.0;
}

}  // namespace

Variation::Variation(const std::string& text) : key(text.substr(0, text.find('='))), values(1) {
  int depth = 0;
  bool in_quotes = false;
  for (const char c : std::string_view(text).substr(std::min(key.size() + 1, text.size()))) {
    in_quotes = in_quotes != (c == '"' || c == '\'');
    depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    if (c == ',' && depth == 0 && !in_quotes) {
      values.emplace_back();
    } else if (c != ' ' || !values.back().empty()) {
      values.back() += c;
    }
  }
  if (key.empty() || std::ranges::count(values, "") > 0)
    throw InputError("--vary " + base::quoted(text) + ": write it as KEY=A,B,C, such as world.spacing=0.005,0.0025");
}

Scene SceneArguments::load(const std::vector<std::string>& more) const {
  std::vector<std::string> all = overrides;
  all.insert(all.end(), more.begin(), more.end());
  Scene loaded = load_scene(scene, all);
  if (!more.empty()) loaded.warnings.clear();
  if (loaded.bodies.empty() && loaded.towers.empty() && loaded.fills.empty() && loaded.emitters.empty() &&
      loaded.robots.empty())
    throw InputError(base::printable(scene) +
                     ": the scene has no bodies; add a [[body]], a [[tower]], a [[fill]] or a [[robot]]");
  if (mesh) swap_in(*mesh, loaded);
  for (const std::string& warning : loaded.warnings) warn(warning);
  return loaded;
}

bool SceneArguments::is_saved() const {
  if (!game::is_saved_game(scene)) return false;
  if (mesh || !overrides.empty())
    throw InputError("--set and --mesh change a scene, and this is a saved game; leave them out");
  return true;
}

game::Timeline SceneArguments::timeline(Backend backend) const {
  return is_saved() ? game::Timeline(scene, options(backend)) : game::Timeline(load(), options(backend));
}

Scene GameArguments::load_seeded() const {
  Scene loaded = load();
  const bool set =
      std::ranges::any_of(overrides, [](const std::string& one) { return one.find("seed") < one.find('='); });
  if (scene == game::default_scene && !set) loaded.world.seed = game::random_seed();
  loaded.world.seed = seed.value_or(loaded.world.seed);
  return loaded;
}

void warn(const std::optional<std::string>& warning) {
  if (warning) std::cerr << "clatter: warning: " << *warning << '\n';
}

double seconds_to_run(const SceneArguments& arguments, game::Timeline& timeline, double start) {
  const std::optional<int> last = timeline.last_frame();
  if (!last) return arguments.seconds ? *arguments.seconds : timeline.world().scene().world.duration;
  const double end = *last * step_seconds;
  if (start > end) throw InputError(fmt::format("--start: the recording ends at {:.2f} s", end));
  if (start + arguments.seconds.value_or(0) > end + step_seconds)
    warn(fmt::format("the recording ends at {:.2f} s, which is sooner than --seconds asks", end));
  return std::min(arguments.seconds.value_or(end), end - start);
}

void announce_backend(Backend asked_for, const World& world) {
  if (asked_for != Backend::automatic || world.backend() != Backend::cpu) return;
  std::cerr << "clatter: running on the CPU, since " << backend_info(Backend::cuda).description << '\n';
}

void check_extension(const char* option, const std::string& path, const std::string& extension) {
  if (base::extension_of(path) != extension)
    throw InputError(fmt::format("{} {}: give a name that ends in {}", option, base::quoted(path), extension));
}

void print_row(std::string_view name, const std::string& value) { std::cout << fmt::format("{:<17}{}\n", name, value); }

}  // namespace clatter::cli
