// What several commands do alike.
#include "cli/commands.hpp"

#include <fmt/format.h>

#include <iostream>

#include "world/words.hpp"

namespace clatter::cli {

Scene SceneArguments::load() const {
  Scene loaded = load_scene(scene, overrides);
  if (loaded.bodies.empty() && loaded.towers.empty() && loaded.fills.empty())
    throw InputError(world::printable(scene) + ": the scene has no bodies; add a [[body]], a [[tower]] or a [[fill]]");
  for (const std::string& warning : loaded.warnings) std::cerr << "clatter: warning: " << warning << '\n';
  return loaded;
}

void announce_backend(Backend asked_for, const World& world) {
  if (asked_for != Backend::automatic || world.backend() != Backend::cpu) return;
  std::cerr << "clatter: running on the CPU, since " << backend_info(Backend::cuda).description << '\n';
}

void check_extension(const char* option, const std::string& path, const std::string& extension) {
  if (world::lower_case(std::filesystem::path(path).extension().string()) != extension)
    throw InputError(fmt::format("{} {}: give a name that ends in {}", option, world::quoted(path), extension));
}

void print_row(std::string_view name, const std::string& value) { std::cout << fmt::format("{:<17}{}\n", name, value); }

}  // namespace clatter::cli
