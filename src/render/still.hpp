// Single pictures for programs that have no OpenGL context of ours.
#pragma once

#include <functional>

#include "render/renderer.hpp"

namespace clatter::render {

/// Calls draw(a renderer that has captured the world, the world's scene, its extent). Any thread may call it, and one
/// at a time draws.
void draw_still(const World& world, Quality quality, View view,
                const std::function<void(Renderer&, const Scene&, const Extent&)>& draw);

}  // namespace clatter::render
