// The window's own state, and what the mouse, the keys and the panel do to it.
#pragma once

#include <set>

#include "game/report.hpp"
#include "game/scores.hpp"
#include "render/look.hpp"

namespace clatter::viewer {

struct Controls {
  render::Camera camera;
  render::View view = render::View::solid;
  double speed = 1;  // simulated seconds per second, as chosen
  static constexpr double slowest = 1.0 / 64;
  bool sound = true, has_speaker = true;  // until one has been looked for
  bool reframed = false;                  // the camera has been put back to see everything
  bool stirred = true;                    // by any event since it was last cleared
  std::optional<std::string> typed_seed;  // for the next new game
  game::Best best;
  bool new_best = false;  // set in this game
  bool help = false, panel = true;
  bool wants_screenshot = false, wants_to_quit = false;
  int single_steps = 0;
  game::Report report;
  glm::dvec2 mouse{-1};

  /// These wait until the game is between steps.
  std::vector<std::function<void(game::Game&)>> commands;

  // Buttons, keys and modifiers are GLFW's.
  void on_button(int button, bool down, int modifiers);
  void on_move(const glm::dvec2& pixel);
  void on_wheel(double notches);
  void on_key(int key, bool down, int modifiers);
  /// Moves the camera by the keys that are held.
  void walk(double seconds);

  /// Only a replay runs faster than life.
  [[nodiscard]] double fastest() const { return report.replayed_step ? 16 : 1; }
  /// The speed in force.
  [[nodiscard]] double pace() const { return report.in_excerpt ? 0.25 : std::min(speed, fastest()); }

  void single_step();
  void new_game();
  void jump(bool forward);
  /// The recording, or else a checkpoint.
  void save(bool recording);
  void load(const std::string& file_or_name);

 private:
  void on_press(int key, int modifiers);
  void on_replay_key(int key, int modifiers);

  std::set<int> buttons_, keys_;
  bool panning_ = false;
};

/// The first clatter-NNNN.EXTENSION that is not in the current folder.
std::filesystem::path unused_name(const char* extension);

/// What the help shows: pairs of a control and its effect, and headings with no effect.
std::span<const std::pair<const char*, const char*>> control_list();

}  // namespace clatter::viewer
