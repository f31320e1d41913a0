// The panel at the side, and what else Dear ImGui draws with it.
#pragma once

#include "viewer/controls.hpp"

namespace clatter::viewer {

class Panels {
 public:
  /// Sets the font and the colours of the current ImGui context. `scale` is the display's.
  explicit Panels(float scale);

  /// Shows the text, if there is any, or takes an old one down. Returns whether it did either.
  bool notify(const std::string& text, double now);
  /// Adds a point to each plot.
  void record(const game::Gauges& gauges, double time);
  void draw(Controls& controls, const std::string& graphics);

 private:
  void draw_panel(Controls& controls, const std::string& graphics);
  void draw_settings(Controls& controls);
  void draw_plots() const;

  std::string notice_;
  double notice_until_ = 0;
  game::Gauges gauges_;
  double gauged_at_ = 0;
  std::vector<float> energy_, kinetic_;
  std::map<std::string, std::vector<float>> stages_;      // milliseconds per step
  std::optional<std::pair<const char*, float>> editing_;  // a slider's label and value, while it is held
};

}  // namespace clatter::viewer
