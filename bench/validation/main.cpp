// clatter-validate FOLDER [TOSSES]: writes a chart of each case into the folder, and prints its verdict.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "base/output_file.hpp"
#include "bench/validation/cases.hpp"

namespace clatter::validation {

Scene on_floor(double friction, double restitution) {
  return {.world = {.sleep = false}, .materials = {{"m", 650, friction, restitution}}, .planes = {{.material = "m"}}};
}

World start(const Scene& scene) { return World(scene, {Backend::cpu, 1}); }

void run(World& world, double seconds) {
  for (long step = 0; step < std::lround(seconds / step_seconds); ++step) world.step();
}

exports::Series curve(const std::string& name, double from, double to, const Function& function) {
  constexpr int steps = 200;
  exports::Series series{name, {}, true, false};
  for (int i = 0; i <= steps; ++i)
    series.points.emplace_back(glm::mix(from, to, 1.0 * i / steps), function(glm::mix(from, to, 1.0 * i / steps)));
  return series;
}

double worst(const exports::Series& series, const Function& theory, bool relative) {
  double most = 0;
  for (const auto& [x, y] : series.points)
    most = std::max(most, std::abs(y - theory(x)) / (relative ? theory(x) / 100 : 1));
  return most;
}

}  // namespace clatter::validation

int main(int count, char** words) {
  using namespace clatter::validation;  // NOLINT(google-build-using-namespace)
  try {
    if (count < 2 || count > 3) throw clatter::InputError("usage: clatter-validate FOLDER [TOSSES]");
    const auto report = [&](const std::string& name, const Finding& finding) {
      clatter::base::OutputFile file(std::filesystem::path(words[1]) / (name + ".svg"));
      file.write(clatter::exports::svg_of(finding.charts));
      file.commit();
      std::cout << fmt::format("{:<16}{}\n", name, finding.verdict) << std::flush;
    };
    if (count == 3) report("cube-tosses", cube_tosses(words[2]));
    report("bounce", bounce());
    report("slide-to-roll", slide_to_roll());
    report("slope", slope());
    report("tipping", tipping());
    report("tumble", tumble());
    report("pull-force", pull_force());
    report("oblique-impact", oblique_impact());
    report("beverloo", beverloo());
    report("janssen", janssen());
    if (count == 2) std::cout << "The cube tosses were left out, since no folder of them was named.\n";
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "clatter-validate: " << error.what() << '\n';
    return 1;
  }
}
