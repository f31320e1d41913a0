// clatter info
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"

namespace clatter::cli {

Status info(bool json, int device) {
  const BackendInfo automatic = backend_info(Backend::automatic, device);
  const std::string_view chosen = automatic.available ? name_of(automatic.backend) : "none";
  nlohmann::ordered_json summary{{"version", version()}, {"auto", chosen}, {"scenes", built_in_scenes()}};
  std::string text = fmt::format("Clatter {}\n\nback ends (auto takes {}):\n", version(), chosen);
  for (const Backend kind : {Backend::cuda, Backend::cpu, Backend::baseline, Backend::emulated}) {
    const BackendInfo backend = backend_info(kind, device);
    summary["backends"][std::string(name_of(kind))] = {{"available", backend.available},
                                                       {"description", backend.description}};
    text += fmt::format("  {:<10}{}{}\n", name_of(kind), backend.available ? "" : "off: ", backend.description);
  }
  text += fmt::format("\nbuilt-in scenes: {}", fmt::join(built_in_scenes(), ", "));
  std::cout << (json ? summary.dump() : text) << '\n';
  return done;
}

}  // namespace clatter::cli
