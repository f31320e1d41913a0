#include "game/scores.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/input_file.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "model/materials.hpp"

namespace clatter::game {
namespace {

/// All of the file, and the best of that kind.
std::pair<nlohmann::json, Best> read_scores(const std::filesystem::path& file, const std::string& kind) {
  if (std::error_code error; !std::filesystem::exists(file, error)) return {nlohmann::json::object(), {}};
  const auto refusal = [&](const std::string& cause) {
    return InputError(base::printable(file.string()) + ": " + cause +
                      "; no score is kept until it is mended or deleted");
  };
  try {
    const auto all = nlohmann::json::parse(base::read_file(file, 1'000'000, "Clatter cannot have written it"));
    const nlohmann::json entry = all.value(kind, nlohmann::json{{"score", 0}, {"seed", 0}});
    return {all, {entry.at("score").get<int>(), entry.at("seed").get<long long>()}};
  } catch (const nlohmann::json::exception&) {
    throw refusal("this is not a file of scores");
  } catch (const InputError& error) {
    throw refusal(error.what());
  }
}

}  // namespace

std::optional<std::filesystem::path> scores_file() {
  for (const auto& [variable, rest] : {std::pair("XDG_DATA_HOME", ""), {"HOME", ".local/share"}}) {
    const char* const folder = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets any
    if (folder != nullptr && *folder == '/') return std::filesystem::path(folder) / rest / "clatter/scores.json";
  }
  return {};
}

std::string kind_of_tower(const Session& session, const Rules& rules) {
  const TowerDef& tower = rules.tower();
  const Scene& scene = session.scene();
  // A session has named the default material, and put it last.
  const double friction =
      (tower.material.empty() ? scene.materials.back() : model::material_in(scene, tower.material)).friction;
  const Vec3 size = tower.block * 1e3;
  return fmt::format("{} levels of {:.4g} x {:.4g} x {:.4g} mm, variation {:.3g} mm, friction {:.3g}, gravity {:.3g}",
                     tower.levels, size.x, size.y, size.z, tower.variation * 1e3, friction,
                     glm::length(scene.world.gravity));
}

Best best_score(const std::filesystem::path& file, const std::string& kind) { return read_scores(file, kind).second; }

Best offer_score(const std::filesystem::path& file, const std::string& kind, const Best& offered) {
  auto [all, best] = read_scores(file, kind);
  if (offered.score <= best.score) return best;
  all[kind] = {{"score", offered.score}, {"seed", offered.seed}};
  std::error_code error;  // the file says what is wrong
  std::filesystem::create_directories(file.parent_path(), error);
  base::OutputFile output(file);
  output.write(all.dump(2) + '\n');
  output.commit();
  return offered;
}

}  // namespace clatter::game
