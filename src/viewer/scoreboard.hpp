// How the game stands: the score and the turn, the hint, and the force in the hand.
#pragma once

#include "viewer/controls.hpp"

namespace clatter::viewer {

void draw_scoreboard(Controls& controls);

}  // namespace clatter::viewer
