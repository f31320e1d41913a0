// Clatter beside theory and measurement. Each case gives a chart, and a sentence on how far they differ.
#pragma once

#include <functional>

#include "clatter/clatter.hpp"
#include "export/chart.hpp"

namespace clatter::validation {

inline constexpr double g = 9.81;

struct Finding {
  std::vector<exports::Chart> charts;
  std::string verdict;
};

/// A floor and gravity, no sleep, and one material, "m".
Scene on_floor(double friction, double restitution = 0);
World start(const Scene& scene);
void run(World& world, double seconds);

using Function = std::function<double(double)>;
exports::Series curve(const std::string& name, double from, double to, const Function& function);
/// The greatest difference; if `relative`, in per cent.
double worst(const exports::Series& series, const Function& theory, bool relative = false);

Finding bounce();
Finding slide_to_roll();
Finding slope();
Finding tipping();
Finding tumble();
Finding pull_force();
Finding oblique_impact();
Finding beverloo();
Finding janssen();
Finding cube_tosses(const std::filesystem::path& folder);

}  // namespace clatter::validation
