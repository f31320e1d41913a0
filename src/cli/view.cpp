// clatter view
#include <nlohmann/json.hpp>

#include "base/output_file.hpp"
#include "cli/commands.hpp"
#include "viewer/window.hpp"

namespace clatter::cli {

#ifdef CLATTER_HAS_WINDOW
namespace {

std::string status_of(const viewer::Controls& controls) {
  const game::Report& report = controls.report;
  const render::Camera& camera = controls.camera;
  const game::Tally tally = report.tally.value_or(game::Tally{.seed = report.settings.seed});
  const auto rounded = [](const Vec3& v) { return glm::round(v * 1e3) / 1e3; };
  const auto list = [](const Vec3& v) { return nlohmann::json::array({v.x, v.y, v.z}); };
  nlohmann::json status{{"scene", report.scene},
                        {"time", std::floor(report.time)},
                        {"paused", report.paused},
                        {"hovered", report.hovered},
                        {"selected", report.selected},
                        {"held", report.held},
                        {"drawn", tally.drawn},
                        {"moves", tally.moves},
                        {"seed", tally.seed},
                        {"players", game::players_names.at(static_cast<std::size_t>(tally.players))},
                        {"turn", tally.turn() + 1},
                        {"score", tally.score()},
                        {"best", controls.best.score},
                        {"drops", tally.drops},
                        {"ending", words_for(tally.ending).at(static_cast<std::size_t>(tally.ending))},
                        {"winner", tally.winner().value_or(-1) + 1},
                        {"practice", tally.practice},
                        {"at_rest", report.at_rest},
                        {"over_slot", report.over_slot},
                        {"thinking", report.thinking},
                        {"hint", nlohmann::json::array()},
                        {"slots", nlohmann::json::array()},
                        {"levels", report.levels},
                        {"fallen", tally.ending == game::Ending::fell},
                        {"replaying", report.replayed_step.has_value()},
                        {"camera",
                         {{"target", list(camera.target)},
                          {"distance", camera.distance},
                          {"yaw", camera.yaw},
                          {"pitch", camera.pitch},
                          {"fov", camera.field_of_view}}}};
  if (report.selection) status["position"] = list(rounded(report.selection->state.position));
  for (const game::Candidate& candidate : report.hint) status["hint"].push_back(candidate.advice.block);
  for (const Vec3& slot : report.slots) status["slots"].push_back(list(rounded(slot)));
  return status.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

Status view(const ViewArguments& arguments) {
  if (arguments.status) {
    check_extension("--status", *arguments.status, ".json");
    const base::OutputFile trial(*arguments.status);
  }
  const bool saved = arguments.is_saved();
  if (saved && (arguments.seed || arguments.players_given))
    throw InputError("--seed and --players are for a new game, and this is a saved one; leave them out");
  game::Game game(arguments.scene, saved ? Scene{} : arguments.load_seeded(), arguments.options(arguments.backend));
  if (saved) game.load(arguments.scene);
  if (arguments.players_given) game.new_game(game.session().scene().world.seed, arguments.players);
  if (arguments.paused) game.set_paused(true);
  announce_backend(arguments.backend, game.session().world());
  std::string written;
  viewer::run_window(game, arguments.look, !arguments.mute, [&](const viewer::Controls& controls) {
    if (!arguments.status) return;
    const std::string status = status_of(controls);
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
