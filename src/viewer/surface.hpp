// The window, its OpenGL context and Dear ImGui's, and its events.
#pragma once

#include "viewer/controls.hpp"

struct GLFWwindow;

namespace clatter::viewer {

class Surface {
 public:
  /// Events go to `controls`. Throws DeviceError, with the remedy.
  Surface(const glm::ivec2& size, Controls& controls);
  Surface(const Surface&) = delete;
  Surface(Surface&&) = delete;
  Surface& operator=(const Surface&) = delete;
  Surface& operator=(Surface&&) = delete;
  ~Surface();

  [[nodiscard]] bool closing() const;
  [[nodiscard]] bool hidden() const;
  /// In the mouse's units, and in pixels.
  [[nodiscard]] glm::ivec2 size() const;
  [[nodiscard]] glm::ivec2 pixels() const;
  /// How much larger things must be drawn, where the system does not scale the window itself.
  [[nodiscard]] float scale() const;

  /// Handles the events that have come, or waits that long for one.
  static void wait(double seconds);
  /// Lays the panels over what has been drawn, and shows both.
  void show(const std::function<void()>& draw_panels) const;

 private:
  GLFWwindow* window_ = nullptr;
};

}  // namespace clatter::viewer
