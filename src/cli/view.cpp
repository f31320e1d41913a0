// clatter view
#include <nlohmann/json.hpp>

#include "base/output_file.hpp"
#include "cli/commands.hpp"
#include "viewer/window.hpp"

namespace clatter::cli {

#ifdef CLATTER_HAS_WINDOW
namespace {

std::string status_of(const game::Report& report, const render::Camera& camera) {
  const auto list = [](const Vec3& v) { return nlohmann::json::array({v.x, v.y, v.z}); };
  nlohmann::json status{
      {"scene", report.scene},
      {"time", std::floor(report.time)},
      {"paused", report.paused},
      {"hovered", report.hovered},
      {"selected", report.selected},
      {"held", report.held},
      {"drawn", report.drawn},
      {"moves", report.moves},
      {"levels", report.levels},
      {"fallen", report.fallen},
      {"replaying", report.replayed_step.has_value()},
      {"camera",
       {{"target", list(camera.target)}, {"distance", camera.distance}, {"yaw", camera.yaw}, {"pitch", camera.pitch}}}};
  if (report.selection) status["position"] = list(glm::round(report.selection->state.position * 1e3) / 1e3);
  return status.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

Status view(const ViewArguments& arguments) {
  if (arguments.status) {
    check_extension("--status", *arguments.status, ".json");
    const base::OutputFile trial(*arguments.status);
  }
  const bool saved = game::Game::is_saved_game(arguments.scene);
  if (saved && (arguments.mesh || !arguments.overrides.empty()))
    throw InputError("--set and --mesh change a scene, and this is a saved game; leave them out");
  game::Game game(arguments.scene, saved ? Scene{} : arguments.load(), arguments.options(arguments.backend));
  if (saved) game.load(arguments.scene);
  if (arguments.paused) game.set_paused(true);
  announce_backend(arguments.backend, game.session().world());
  std::string written;
  viewer::run_window(game, arguments.look, [&](const game::Report& report, const render::Camera& camera) {
    if (!arguments.status) return;
    const std::string status = status_of(report, camera);
    if (std::exchange(written, status) == status) return;
    base::OutputFile file(*arguments.status);
    file.write(status);
    file.commit();
  });
  return done;
}
#else
Status view(const ViewArguments& /*arguments*/) {
  throw Error(
      "this build has no window, since GLFW, Dear ImGui or OpenGL was missing; scripts/run installs them and builds it "
      "again");
}
#endif

}  // namespace clatter::cli
