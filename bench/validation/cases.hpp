// Clatter beside theory and measurement. Each case gives a chart, and a sentence on how far they differ.
#pragma once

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

Finding bounce();
Finding slide_to_roll();
Finding slope();
Finding tipping();
Finding tumble();
Finding pull_force();
Finding oblique_impact();
Finding cube_tosses(const std::filesystem::path& folder);

}  // namespace clatter::validation
