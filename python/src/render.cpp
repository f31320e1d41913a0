// World.render
#include "model/checks.hpp"
#include "python/src/handles.hpp"
#include "render/look.hpp"

#ifdef CLATTER_HAS_DRAWING
#include <unistd.h>

#include <future>

#include "render/offscreen.hpp"
#include "render/renderer.hpp"
#endif

namespace clatter::python {
namespace {

using nb::literals::operator""_a;

#ifdef CLATTER_HAS_DRAWING
/// One serves all the worlds of a device, since compiling the shaders takes far longer than a picture.
struct Drawer {
  std::optional<render::OffscreenContext> context;
  std::map<render::Quality, render::Renderer> renderers;
};

std::vector<unsigned char> draw_here(const World& world, const render::Look& look) {
  static std::mutex lock;
  // Never destroyed: at exit the driver may be gone already.
  static auto& drawers = *new std::map<std::optional<int>, Drawer>;
  const std::scoped_lock held(lock);
  Drawer& drawer = drawers[world.device()];
  const render::OffscreenContext::Turn turn(drawer.context ? *drawer.context : drawer.context.emplace(world.device()));
  render::Renderer& renderer = drawer.renderers.try_emplace(look.quality, look.quality).first->second;
  const Scene scene = world.scene();
  const render::Extent extent = render::extent_of(scene);
  renderer.capture(world, render::has_balls(scene), extent, look.view, false);
  renderer.draw(look.camera(extent, scene.view), look.size);
  return renderer.canvas().read().rgb;
}

/// A thread has one current OpenGL context, and the caller's may be its own. So the drawing has a thread to itself.
std::vector<unsigned char> draw(const World& world, const render::Look& look) {
  static const pid_t first_to_draw = getpid();
  if (getpid() != first_to_draw)
    throw DeviceError(
        "this process was forked from one that had drawn, and OpenGL does not survive a fork; start workers with "
        "\"spawn\", or fork before anything is drawn");
  return std::async(std::launch::async, [&] { return draw_here(world, look); }).get();
}
#else
std::vector<unsigned char> draw(const World& /*world*/, const render::Look& /*look*/) {
  throw DeviceError(
      "this build cannot draw; install libegl-dev, libgl-dev, libstb-dev and python3-glad, and then clatter-sim again");
}
#endif

}  // namespace

void bind_render(nb::class_<WorldHandle>& world) {
  def(
      world, "render",
      [](const WorldHandle& self, int width, int height, nb::handle view, nb::handle quality, nb::handle yaw,
         nb::handle pitch, nb::handle distance, nb::handle target, nb::handle fov) {
        if (std::min(width, height) < 16 || std::max(width, height) > 8192)
          throw InputError("width and height: give each from 16 to 8192");
        const render::Look look{take<render::View>(view, "view"),
                                take<render::Quality>(quality, "quality"),
                                {width, height},
                                take<std::optional<double>>(yaw, "yaw"),
                                take<std::optional<double>>(pitch, "pitch"),
                                take<std::optional<double>>(distance, "distance"),
                                take<std::optional<Vec3>>(target, "target"),
                                take<std::optional<double>>(fov, "fov")};
        model::check(ViewDef{
            .yaw = look.yaw, .pitch = look.pitch, .distance = look.distance, .target = look.target, .fov = look.fov});
        return array_of(self.owner->with([&] { return draw(*self.world, look); }),
                        {static_cast<std::size_t>(height), static_cast<std::size_t>(width), 3});
      },
      "width"_a = 640, "height"_a = 480, nb::kw_only(), "view"_a = "solid", "quality"_a = "auto", "yaw"_a = nb::none(),
      "pitch"_a = nb::none(), "distance"_a = nb::none(), "target"_a = nb::none(), "fov"_a = nb::none());
}

}  // namespace clatter::python
