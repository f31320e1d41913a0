// The interactive window.
#pragma once

#include "viewer/look.hpp"
#include "viewer/report.hpp"

namespace clatter::viewer {

/// Runs until the window is closed. `observe` sees each new report, and the camera with it.
/// Throws DeviceError, with the remedy, when there is no display or no OpenGL 4.5.
void run_window(Game& game, const Look& look, const std::function<void(const Report&, const Camera&)>& observe);

}  // namespace clatter::viewer
