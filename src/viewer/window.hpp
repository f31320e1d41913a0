// The interactive window.
#pragma once

#include "game/report.hpp"
#include "render/look.hpp"

namespace clatter::viewer {

/// Runs until the window is closed. `observe` sees each new report, and the camera with it.
/// Throws DeviceError, with the remedy, when there is no display or no OpenGL 4.5.
void run_window(game::Game& game, const render::Look& look,
                const std::function<void(const game::Report&, const render::Camera&)>& observe);

}  // namespace clatter::viewer
