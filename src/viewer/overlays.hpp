// The boxes that come and go over the picture.
#pragma once

#include "viewer/controls.hpp"

namespace clatter::viewer {

void draw_notice(const std::string& notice);
void draw_load_legend(const char* title);
void draw_help();

}  // namespace clatter::viewer
