// Line charts as SVG.
#pragma once

#include <string>
#include <vector>

namespace clatter::exports {

struct Series {
  std::string name;
  std::vector<std::pair<double, double>> points{};
  bool line = true, dots = true;
};

struct Axis {
  std::string label;
  bool logarithmic = false;
  std::vector<std::string> categories{};  // shown at 0, 1, ... instead of numbers
};

struct Chart {
  std::string title;
  Axis x, y;
  std::vector<Series> series{};
};

/// Side by side, in rows of up to three. Points that an axis cannot show are left out.
std::string svg_of(const std::vector<Chart>& charts);

}  // namespace clatter::exports
