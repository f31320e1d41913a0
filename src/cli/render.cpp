// clatter render
#include "cli/commands.hpp"

#ifdef CLATTER_HAS_DRAWING
#include <cmath>

#include "cli/terminal.hpp"
#include "io/recorder.hpp"
#include "viewer/offscreen.hpp"
#include "viewer/renderer.hpp"

namespace clatter::cli {

Status render(const RenderArguments& arguments, const Scene& scene) {
  viewer::Table table(scene, arguments.options(arguments.backend));
  const viewer::Look& look = arguments.look;
  const std::unique_ptr<io::Film> film = io::open_film(arguments.out, look.size.x, look.size.y, arguments.fps);
  const viewer::OffscreenContext context(table.world().device());
  viewer::Renderer renderer(look.quality);
  announce_backend(arguments.backend, table.world());

  const double rate = arguments.fps / arguments.speed;  // pictures per simulated second
  const double seconds = arguments.seconds.value_or(scene.world.duration);
  const long long frames = std::llround(seconds * rate);
  const bool still = !film->wants_every_frame();
  const long long steps = still ? std::llround(seconds / step_seconds) : io::steps_for(frames, rate);
  viewer::Extent extent = table.extent();
  Progress progress(steps);
  const auto advance_to = [&](long long step) {
    while (table.world().frame() < step) {
      table.world().step();
      if (!still && table.world().frame() >= step - 1) renderer.capture(table, extent, look.view, true);
      progress.show(table.world().frame());
    }
  };

  if (still) {
    advance_to(steps);
    extent = table.extent();
  }
  renderer.capture(table, extent, look.view, false);
  const viewer::Camera camera = look.camera(extent, scene.view);
  for (long long frame = 0; frame <= (still ? 0 : frames); ++frame) {
    const long long step = io::steps_for(frame, rate);
    advance_to(step);
    renderer.draw(camera, look.size, {},
                  1 - (static_cast<double>(step) - static_cast<double>(frame) / (rate * step_seconds)));
    film->add(renderer.canvas().read());
    progress.show(table.world().frame());
  }
  film->commit();
  return done;
}

}  // namespace clatter::cli
#else
clatter::cli::Status clatter::cli::render(const RenderArguments& /*arguments*/, const Scene& /*scene*/) {
  throw Error(
      "this build cannot draw, since EGL, glad or stb was missing; scripts/run installs them and builds it again");
}
#endif
