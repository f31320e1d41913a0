// The interactive window.
#pragma once

#include "viewer/controls.hpp"

namespace clatter::viewer {

/// Runs until the window is closed. `observe` sees each new report, with the camera and the best score.
/// Throws DeviceError, with the remedy, when there is no display or no OpenGL 4.5.
void run_window(game::Game& game, const render::Look& look, bool sound,
                const std::function<void(const Controls&)>& observe);

}  // namespace clatter::viewer
