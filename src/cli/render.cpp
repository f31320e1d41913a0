// clatter render
#include "cli/commands.hpp"
#include "game/session.hpp"

#ifdef CLATTER_HAS_DRAWING
#include <cmath>

#include "cli/terminal.hpp"
#include "export/recorder.hpp"
#include "render/offscreen.hpp"
#include "render/renderer.hpp"

namespace clatter::cli {

Status render(const RenderArguments& arguments, const Scene& scene) {
  game::Session session(scene, arguments.options(arguments.backend));
  const render::Look& look = arguments.look;
  const std::unique_ptr<render::Film> film = render::open_film(arguments.out, look.size.x, look.size.y, arguments.fps);
  const render::OffscreenContext context(session.world().device());
  render::Renderer renderer(look.quality);
  announce_backend(arguments.backend, session.world());

  const double rate = arguments.fps / arguments.speed;  // pictures per simulated second
  const double seconds = arguments.seconds.value_or(scene.world.duration);
  const long long frames = std::llround(seconds * rate);
  const bool still = !film->wants_every_frame();
  const long long steps = still ? std::llround(seconds / step_seconds) : exports::steps_for(frames, rate);
  render::Extent extent = session.extent();
  Progress progress(steps);
  const auto advance_to = [&](long long step) {
    while (session.world().frame() < step) {
      session.world().step();
      if (!still && session.world().frame() >= step - 1)
        renderer.capture(session.world(), session.has_balls(), extent, look.view, true);
      progress.show(session.world().frame());
    }
  };

  if (still) {
    advance_to(steps);
    extent = session.extent();
  }
  renderer.capture(session.world(), session.has_balls(), extent, look.view, false);
  const render::Camera camera = look.camera(extent, scene.view);
  for (long long frame = 0; frame <= (still ? 0 : frames); ++frame) {
    const long long step = exports::steps_for(frame, rate);
    advance_to(step);
    renderer.draw(camera, look.size, {},
                  1 - (static_cast<double>(step) - static_cast<double>(frame) / (rate * step_seconds)));
    film->add(renderer.canvas().read());
    progress.show(session.world().frame());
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
