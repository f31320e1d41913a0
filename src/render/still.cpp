#include "render/still.hpp"

#include <unistd.h>

#include <future>
#include <map>
#include <mutex>

#include "render/framing.hpp"
#include "render/offscreen.hpp"

namespace clatter::render {
namespace {

/// One serves all the worlds of a device, since compiling the shaders takes far longer than a picture.
struct Drawer {
  std::optional<OffscreenContext> context;
  std::map<Quality, Renderer> renderers;
};

}  // namespace

void draw_still(const World& world, Quality quality, View view,
                const std::function<void(Renderer&, const Scene&, const Extent&)>& draw) {
  static const pid_t first_to_draw = getpid();
  if (getpid() != first_to_draw)
    throw DeviceError(
        "this process was forked from one that had drawn, and OpenGL does not survive a fork; start workers with "
        "\"spawn\", or fork before anything is drawn");
  // A thread has one current OpenGL context, and the caller's may be its own. So the drawing has a thread to itself.
  std::async(std::launch::async, [&] {
    static std::mutex lock;
    // Never destroyed: at exit the driver may be gone already.
    static auto& drawers = *new std::map<std::optional<int>, Drawer>;
    const std::scoped_lock held(lock);
    Drawer& drawer = drawers[world.device()];
    const OffscreenContext::Turn turn(drawer.context ? *drawer.context : drawer.context.emplace(world.device()));
    Renderer& renderer = drawer.renderers.try_emplace(quality, quality).first->second;
    const Scene scene = world.scene();
    const Extent extent = extent_of(scene);
    renderer.capture(world, has_balls(scene), extent, view, false);
    draw(renderer, scene, extent);
  }).get();
}

}  // namespace clatter::render
