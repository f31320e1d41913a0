// The window's loop. It draws only when something has changed, and otherwise sleeps.
#include "viewer/window.hpp"

#include <imgui.h>

#include <thread>

#include "base/stopwatch.hpp"
#include "game/framer.hpp"
#include "game/pacer.hpp"
#include "render/renderer.hpp"
#include "viewer/panels.hpp"
#include "viewer/speaker.hpp"
#include "viewer/surface.hpp"

namespace clatter::viewer {
namespace {

/// All that the picture of the scene depends on.
struct Shown {
  render::Camera camera;
  glm::ivec2 pixels{0};
  render::Marks marks;
  double blend = 1;
  int captures = 0;

  bool operator==(const Shown&) const = default;
};

class Viewer {
 public:
  Viewer(game::Game& game, const render::Look& look, bool sound)
      : game_(game),
        surface_(look.size, controls_),
        renderer_(look.quality),
        panels_(surface_.scale()),
        framer_(controls_.camera = look.camera(game.extent(), game.session().scene().view),
                look.is_placed(game.session().scene().view)) {
    controls_.view = look.view;
    controls_.sound = sound;
  }

  void run(const std::function<void(const Controls&)>& observe) {
    double last = watch_.seconds();
    while (!surface_.closing() && !controls_.wants_to_quit) {
      const double pause = time_to_sleep();
      Surface::wait(pause);
      const double now = watch_.seconds();
      const double passed = now - std::exchange(last, now);
      if (std::exchange(controls_.stirred, false)) redraw();
      move_camera(pause > step_seconds ? 0 : passed);
      if (!controls_.report.paused && controls_.report.at_rest) rested_ += passed * controls_.pace();
      if (running()) clock_.advance(passed, controls_.pace());
      if (const std::optional<int> steps = pacer_.finish()) {
        between_steps(*steps);
        observe(controls_);
        pacer_.start(game_, std::exchange(controls_.single_steps, 0) + (running() ? clock_.take() : 0),
                     controls_.pace() > 1);
      }
      draw();
      constexpr double shortest_frame = 1.0 / 250;  // where the driver does not wait for the display
      std::this_thread::sleep_for(std::chrono::duration<double>(now + shortest_frame - watch_.seconds()));
    }
  }

 private:
  [[nodiscard]] bool running() const { return !controls_.report.paused && !controls_.report.at_rest; }
  /// Dear ImGui lays a box out in one frame, and shows it in the next.
  void redraw(int frames = 3) { frames_owed_ = std::max(frames_owed_, frames); }

  double time_to_sleep() {
    const bool sounding = speaker_ && speaker_->tidy();
    if (frames_owed_ > 0 || pacer_.busy() || !controls_.commands.empty()) return 0;
    if (running()) return controls_.pace() < 1 ? 0 : (1 - clock_.fraction()) * step_seconds / controls_.pace();
    return sounding || controls_.report.thinking ? 0.1 : 0.25;
  }

  void move_camera(double seconds) {
    controls_.camera.size = surface_.size();
    controls_.walk(seconds);
    if (std::exchange(controls_.reframed, false)) framer_ = {controls_.camera, false};
    if (subject_ && framer_.update(controls_.camera, *subject_, seconds)) redraw(2);
  }

  /// The only time at which this thread touches the game.
  void between_steps(int steps) {
    game_.wait(std::exchange(rested_, 0));
    play_sounds();
    if (!controls_.commands.empty()) redraw();
    for (const auto& command : std::exchange(controls_.commands, {})) game_.attempt(command);
    game_.attempt([&](game::Game& game) {
      game.think();
      game.drag(controls_.camera, controls_.mouse);
      game.hover(controls_.camera, controls_.mouse);
    });
    capture(steps);
    const game::Report before = std::exchange(controls_.report, game::report_on(game_));
    const game::Report& report = controls_.report;
    controls_.speed = std::min(controls_.speed, controls_.fastest());
    if (report.tally != before.tally) keep_score(before);
    if (panels_.notify(game_.take_notice(), watch_.seconds()) || report.tally != before.tally ||
        report.at_rest != before.at_rest || report.paused != before.paused || report.thinking != before.thinking ||
        report.untried != before.untried || report.hint != before.hint)
      redraw();
    marks_ = game_.marks();
    if (ImGui::GetIO().WantCaptureMouse) marks_.hovered = -1;
  }

  void capture(int steps) {
    const game::Session& session = game_.session();
    const bool edited = std::exchange(edits_, game_.edits()) != game_.edits();
    if ((edited && !game_.paused()) || game_.name() != controls_.report.scene) extent_ = game_.extent();
    if (!edited && steps == 0 && captured_view_ == controls_.view) return;
    renderer_.capture(session.world(), session.has_balls(), extent_, captured_view_ = controls_.view,
                      !edited && steps == 1);
    ++captures_;
    if (steps > 0) glide_ = 0;
    subject_ = game_.rules() ? std::optional(game::subject_of(session.world(), *game_.rules())) : std::nullopt;
    constexpr double gauge_interval = 0.1;
    if (!edited && watch_.seconds() < gauged_at_ + gauge_interval) return;
    panels_.record(game::gauges_of(session), session.world().time());
    gauged_at_ = watch_.seconds();
  }

  /// The device is not opened until sound is wanted.
  void play_sounds() {
    if (controls_.sound && !speaker_) controls_.has_speaker = speaker_.emplace().works();
    const std::vector<sound::Sounds> sounds = game_.take_sounds();
    if (speaker_ && !sounds.empty())
      speaker_->play(sounds, controls_.pace(), {controls_.camera.eye(), controls_.camera.right()}, watch_.seconds());
    game_.listen(controls_.sound && controls_.has_speaker);
  }

  void keep_score(const game::Report& before) {
    const game::Report& report = controls_.report;
    if (!scores_ || !report.tally || report.replayed_step) return;
    const game::Tally& tally = *report.tally;
    const bool earned = before.tally && !before.replayed_step && before.scene == report.scene &&
                        tally.moves > before.tally->moves && tally.players == game::Players::solo && !tally.practice;
    if (tally.moves == 0) controls_.new_best = false;
    try {
      const std::string kind = game_.rules() ? game::kind_of_tower(game_.session(), *game_.rules()) : "";
      controls_.best = game::best_score(*scores_, kind);
      if (!earned || tally.score() <= controls_.best.score) return;
      controls_.best = game::offer_score(*scores_, kind, {tally.score(), tally.seed});
      controls_.new_best = true;
    } catch (const std::runtime_error& error) {
      if (std::exchange(scores_fault_, error.what()) != error.what()) game_.notify(error.what());
    }
  }

  void draw() {
    // In slow motion the picture glides from one step to the next. The clock starts over a frame before the step
    // arrives.
    glide_ = std::max(glide_, clock_.fraction());
    const Shown wanted{controls_.camera, surface_.pixels(), marks_, controls_.pace() < 1 && running() ? glide_ : 1,
                       captures_};
    const bool changed = wanted != shown_;
    if (surface_.hidden() || (!changed && frames_owed_ == 0)) {
      frames_owed_ = 0;
      return;
    }
    // A camera that has moved may be about to move again, by a key that is held.
    frames_owed_ = std::max(frames_owed_ - 1, wanted.camera == shown_.camera ? 0 : 1);
    shown_ = wanted;
    if (changed) renderer_.draw(shown_.camera.sight(), shown_.pixels, shown_.marks, shown_.blend);
    if (std::exchange(controls_.wants_screenshot, false)) save_screenshot();
    renderer_.canvas().show(shown_.pixels);
    surface_.show(
        [&] { panels_.draw(controls_, renderer_.transport() + (renderer_.high_quality() ? "" : " Low quality.")); });
  }

  void save_screenshot() {
    try {
      const std::filesystem::path file = unused_name("png");
      render::write_png(file, renderer_.canvas().read());
      panels_.notify("Saved " + file.string(), watch_.seconds());
    } catch (const std::runtime_error& error) {
      panels_.notify(error.what(), watch_.seconds());
    }
    redraw();
  }

  game::Game& game_;
  Controls controls_;
  Surface surface_;
  render::Renderer renderer_;
  Panels panels_;
  std::optional<Speaker> speaker_;
  game::Framer framer_;
  std::optional<game::Subject> subject_;
  std::optional<std::filesystem::path> scores_ = game::scores_file();
  std::string scores_fault_;
  base::Stopwatch watch_;
  game::StepClock clock_;
  render::Extent extent_;
  render::Marks marks_;
  Shown shown_;
  render::View captured_view_ = render::View::solid;
  int edits_ = -1, captures_ = 0, frames_owed_ = 1;
  double gauged_at_ = -1;
  double glide_ = 0;
  double rested_ = 0;  // simulated seconds that have passed with no step
  game::Pacer pacer_;  // last, so that its steps end before anything else does
};

}  // namespace

void run_window(game::Game& game, const render::Look& look, bool sound,
                const std::function<void(const Controls&)>& observe) {
  Viewer(game, look, sound).run(observe);
}

}  // namespace clatter::viewer
