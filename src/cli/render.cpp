// clatter render
#include "clatter/capture.hpp"
#include "cli/commands.hpp"

#ifdef CLATTER_HAS_DRAWING
#include <fmt/format.h>

#include <cmath>
#include <set>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "game/camera_path.hpp"
#include "game/framer.hpp"
#include "render/offscreen.hpp"
#include "render/renderer.hpp"
#include "sound/mixer.hpp"

namespace clatter::cli {
namespace {

/// In steps. A time within rounding of a step's end is put on it.
double in_steps(double seconds, double step_time) {
  const double exact = seconds / step_time;
  return std::abs(exact - std::round(exact)) < 1e-6 ? std::round(exact) : exact;
}

void check_followed(const std::string& name, game::Timeline& timeline) {
  std::set<std::string> names;
  timeline.tour([&] {
    for (const BodyDef& body : timeline.world().scene().bodies) names.insert(body.name);
  });
  if (!names.contains(name))
    throw InputError("--follow: there is no body " + base::quoted(name) + "; " +
                     base::suggestion(name, {names.begin(), names.end()}));
}

/// Takes the timeline through the renderer, and through the mixer if the film has sound.
class Shoot {
 public:
  Shoot(const RenderArguments& arguments, game::Timeline& timeline, render::Film& film, double end,
        const std::optional<render::Sight>& fixed)
      : arguments_(arguments),
        timeline_(timeline),
        world_(timeline.world()),
        film_(film),
        fixed_(fixed),
        context_(world_.device()),
        renderer_(arguments.look.quality),
        first_step_(timeline.frame()),
        progress_(std::llround(std::ceil(in_steps(end, timeline.step_time()))) - first_step_, timeline.step_time()) {}

  /// A single picture is of the end.
  void run(std::span<const scene::Keyframe> keyframes, double start, double end, double fps) {
    const bool still = !film_.wants_every_frame();
    wind_to(still ? std::round(end / timeline_.step_time()) * timeline_.step_time() : start);
    const std::optional<game::Rules>& rules = timeline_.rules();
    if (rules) extent_ = game::subject_of(world_, *rules).extent;
    capture(false);
    render::Camera framed = arguments_.look.camera(extent_, view_);
    const game::CameraPath path({framed, arguments_.speed}, start, keyframes);
    if (still) {
      draw(path.at(end).camera, 1);
      return;
    }

    const auto places = [](const scene::Keyframe& keyframe) { return keyframe.distance || keyframe.target; };
    const bool placed = arguments_.look.is_placed(view_) || arguments_.follow || std::ranges::any_of(keyframes, places);
    game::Framer framer(framed, false);
    ear_ = {framed.eye(), framed.right()};
    double time = start;
    double speed = arguments_.speed;
    long long frame = 0;
    for (; time <= end + speed / fps / 2; ++frame) {
      const double film_time = static_cast<double>(frame) / fps;
      const double blend = advance_to(time, film_time, speed);
      mix_until(film_time);
      auto [camera, next_speed] = path.at(time);
      speed = next_speed;
      camera.yaw += arguments_.orbit.value_or(0) * film_time;
      if (rules && !placed) {
        framer.update(framed, game::subject_of(world_, *rules), 1 / fps);
        camera.target = framed.target;
        camera.distance = framed.distance;
      }
      draw(camera, blend);
      time += speed / fps;
    }
    mix_until(static_cast<double>(frame) / fps);
  }

 private:
  /// With nothing drawn or heard.
  void wind_to(double time) {
    const long long step = std::llround(std::floor(in_steps(time, timeline_.step_time())));
    timeline_.skip_to(step);
    for (; timeline_.frame() < step; progress_.show(timeline_.frame() - first_step_)) timeline_.step();
    const Scene scene = world_.scene();
    view_ = scene.view;
    extent_ = render::extent_of(scene);
    has_balls_ = render::has_balls(scene);
  }

  void mix_until(double film_time) {
    const long long samples = std::llround(film_time * sound::sample_rate);
    if (film_.wants_sound()) film_.add_sound(mixer_.take(samples - std::exchange(samples_mixed_, samples)));
  }

  void draw(render::Camera camera, double blend) {
    if (followed_) camera.target = glm::mix(followed_->first, followed_->second, blend);
    const render::Sight sight = fixed_.value_or(camera.sight());
    ear_ = {sight.eye, sight.right};
    const int held = world_.find(timeline_.played().held).value_or(BodyId{}).index;
    renderer_.draw(sight, sight.size, {.hovered = held}, blend);
    film_.add(renderer_.canvas().read());
    progress_.show(timeline_.frame() - first_step_);
  }

  void capture(bool stepped) {
    renderer_.capture(world_, has_balls_, extent_, arguments_.look.view, stepped);
    const std::optional<BodyId> body = world_.find(arguments_.follow.value_or(""));
    if (!body) {
      if (followed_) followed_->first = followed_->second;
      return;
    }
    const Vec3 centre = world_.centre_of_mass(world_.state(*body));
    followed_ = {stepped && followed_ ? followed_->second : centre, centre};
  }

  /// Returns how far that time is from the step before to the last one.
  double advance_to(double time, double film_time, double speed) {
    const double lead = film_time - static_cast<double>(samples_mixed_) / sound::sample_rate;
    const std::optional<int> last = timeline_.last_frame();
    const double exact =
        last ? std::min<double>(in_steps(time, timeline_.step_time()), *last) : in_steps(time, timeline_.step_time());
    const auto step = static_cast<long long>(std::ceil(exact));
    while (timeline_.frame() < step) {
      const double begin = timeline_.time();
      if (film_.wants_sound()) hearing_.prepare(world_, timeline_.edited());
      timeline_.step();
      if (film_.wants_sound())
        mixer_.add(game::sounds_of(hearing_, world_, timeline_.played().inputs), lead + (begin - time) / speed, speed,
                   ear_);
      if (timeline_.edited()) has_balls_ = render::has_balls(world_.scene());
      unbroken_ = unbroken_ && !timeline_.edited();
      if (timeline_.frame() >= step - 1) capture(std::exchange(unbroken_, true));
      progress_.show(timeline_.frame() - first_step_);
    }
    return 1 - (static_cast<double>(step) - exact);
  }

  const RenderArguments& arguments_;
  game::Timeline& timeline_;
  World& world_;
  render::Film& film_;
  std::optional<render::Sight> fixed_;  // of one of the scene's cameras
  render::OffscreenContext context_;
  render::Renderer renderer_;
  long long first_step_;
  Progress progress_;
  ViewDef view_;
  render::Extent extent_;
  bool has_balls_ = false;
  bool unbroken_ = true;                           // no edit since the last capture
  std::optional<std::pair<Vec3, Vec3>> followed_;  // at the last two captures
  sound::Hearing hearing_;
  sound::Mixer mixer_;
  sound::Ear ear_{};
  long long samples_mixed_ = 0;
};

}  // namespace

Status render(const RenderArguments& arguments, game::Timeline timeline) {
  const std::vector<scene::Keyframe> keyframes =
      arguments.keyframes ? scene::load_keyframes(*arguments.keyframes) : std::vector<scene::Keyframe>();
  if (arguments.follow &&
      std::ranges::any_of(keyframes, [](const scene::Keyframe& one) { return one.target.has_value(); }))
    throw InputError("--follow: a keyframe has a target too; leave one of them out");
  if (arguments.follow) check_followed(*arguments.follow, timeline);
  const double start = arguments.start.value_or(timeline.time());
  if (in_steps(start, timeline.step_time()) < in_steps(timeline.time(), timeline.step_time()))
    throw InputError(fmt::format("--start: the checkpoint is of {:.4f} s; give that or a later time", timeline.time()));
  const double end = start + seconds_to_run(arguments, timeline, start);
  double fps = arguments.fps;
  if (base::extension_of(arguments.out) == ".gif" && fps > render::most_gif_fps) {
    fps = render::most_gif_fps;
    warn(fmt::format("a GIF plays at most {0} frames a second, so this one has {0}; an MP4 can have more", fps));
  }
  std::optional<render::Sight> fixed;
  if (arguments.camera)
    fixed = render::sight_of(camera_named(timeline.world(), *arguments.camera), timeline.world().scene().world.gravity);
  const glm::ivec2 size = fixed ? glm::ivec2(fixed->size) : arguments.look.size;
  const std::unique_ptr<render::Film> film =
      render::open_film(arguments.out, {size.x, size.y, fps, arguments.mute ? 0 : sound::sample_rate});
  {
    Shoot shoot(arguments, timeline, *film, end, fixed);
    announce_backend(arguments.backend, timeline.world());
    shoot.run(keyframes, start, end, fps);
    film->commit();
  }
  warn(film->leftovers());
  warn(timeline.caveat());
  return done;
}

}  // namespace clatter::cli
#else
clatter::cli::Status clatter::cli::render(const RenderArguments& /*arguments*/, game::Timeline /*timeline*/) {
  throw Error(
      "this build cannot draw, since EGL, glad, libpng or stb was missing; scripts/run installs them and builds it "
      "again");
}
#endif
