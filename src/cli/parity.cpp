// clatter parity
#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace clatter::cli {
namespace {

std::vector<Backend> default_backends(int device) {
  const BackendInfo cuda = backend_info(Backend::cuda, device);
  if (cuda.available || device != current_device) return {Backend::cpu, Backend::cuda};
  std::cerr << "clatter: comparing with the emulated back end and not a GPU, since " << cuda.description << '\n';
  return {Backend::cpu, Backend::emulated};
}

std::optional<Divergence> compare(World& one, World& other, long long frames, bool every_stage) {
  Progress progress(frames);
  for (long long frame = 1; frame <= frames; ++frame) {
    if (auto divergence = step_together(one, other, every_stage)) return divergence;
    progress.show(frame);
  }
  return {};
}

}  // namespace

Status parity(const ParityArguments& arguments) {
  const Scene scene = arguments.load();
  const std::vector<Backend> backends =
      arguments.backends.empty() ? default_backends(arguments.device) : arguments.backends;
  World one(scene, arguments.options(backends.at(0)));
  World other(scene, arguments.options(backends.at(1)));
  const long long frames = std::llround(arguments.seconds.value_or(scene.world.duration) * scene.world.step_rate);
  const std::optional<Divergence> divergence = compare(one, other, frames, arguments.every_stage);

  const std::string_view first = name_of(one.backend());
  const std::string_view second = name_of(other.backend());
  const std::string hash = fmt::format("{:016x}", one.hash());
  if (arguments.json) {
    nlohmann::ordered_json summary{
        {"backends", {first, second}}, {"same", !divergence}, {"frames", one.frame()}, {"hash", hash}};
    if (divergence)
      summary.update({{"frame", divergence->frame}, {"stage", divergence->stage}, {"body", divergence->body}});
    std::cout << summary.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
  } else if (!divergence) {
    std::cout << fmt::format("{} and {} give the same bits in all {} frames (hash {})\n", first, second, frames, hash);
  }
  if (!divergence) return done;
  std::cerr << fmt::format("clatter: {} and {} first differ in frame {}, stage \"{}\", body {}\n", first, second,
                           divergence->frame, divergence->stage, base::quoted(divergence->body));
  return failed;
}

}  // namespace clatter::cli
