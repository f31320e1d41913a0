#include "viewer/controls.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <charconv>

#include "game/saved_game.hpp"

namespace clatter::viewer {
namespace {

bool has(int modifiers, unsigned modifier) { return (static_cast<unsigned>(modifiers) & modifier) != 0; }

game::Drag drag_for(int modifiers) {
  if (has(modifiers, GLFW_MOD_CONTROL)) return has(modifiers, GLFW_MOD_SHIFT) ? game::Drag::scale : game::Drag::turn;
  return has(modifiers, GLFW_MOD_SHIFT) ? game::Drag::move : game::Drag::pull;
}

bool pushes(int key) { return key == GLFW_KEY_X || key == GLFW_KEY_Y || key == GLFW_KEY_Z || key == GLFW_KEY_P; }

}  // namespace

std::filesystem::path unused_name(const char* extension) {
  std::string name;
  std::error_code error;
  for (int number = 1; name.empty() || std::filesystem::exists(name, error); ++number)
    name = fmt::format("clatter-{:04}.{}", number, extension);
  return std::filesystem::absolute(name, error);
}

std::span<const std::pair<const char*, const char*>> control_list() {
  static constexpr std::pair<const char*, const char*> list[] = {
      {"Playing", ""},
      {"Click a block", "tap it, to feel whether it is loose"},
      {"Drag a block", "draw it out, lengthwise or sideways"},
      {"Drag it to the top", "it goes to the nearest slot; let go to lay it"},
      {"Wheel, in a drag", "move it nearer or further"},
      {"T or Enter", "carry it to a free slot on top"},
      {"U or Ctrl+Z", "undo the move"},
      {"I", "a hint: try every block, and mark the best"},
      {"N, R", "a new tower; the same one again"},
      {"Drag the cue ball", "pull it back to aim, and let go to strike"},
      {"The selected body", ""},
      {"Shift+drag", "move it freely; while paused, put it anywhere"},
      {"Ctrl+drag", "turn it"},
      {"Ctrl+Shift+drag", "scale it, while paused"},
      {"X, Y, Z, P", "push it along an axis or its length; Shift: back"},
      {"L", "launch it, or a scene that waits"},
      {"Delete", "remove it"},
      {"Camera", ""},
      {"Right drag", "orbit; so does a drag on the background"},
      {"Middle drag", "pan; so does Shift+right drag"},
      {"Wheel", "zoom"},
      {"W, A, S, D, Q, E", "move"},
      {"F", "frame the selection, or everything"},
      {"Looking back", ""},
      {"V", "replay the game so far, or go back to it"},
      {"Left, right", "scrub by a second; with Shift, by a step"},
      {"Page up, down", "the move before; the next move"},
      {"Up, down", "faster; slower"},
      {"F5, F6", "save the recording; save the game"},
      {"The rest", ""},
      {"Space", "pause"},
      {"Full stop, comma", "one step; slow motion"},
      {"B, M", "throw a ball; mute"},
      {"1 to 6", "solid, particles, grid, contacts, collisions, load"},
      {"F12", "save a screenshot"},
      {"Tab, H, Ctrl+Q", "panel; this help; quit"},
  };
  return list;
}

void Controls::on_button(int button, bool down, int modifiers) {
  if (!down) {
    if (buttons_.erase(button) == 0 || button != GLFW_MOUSE_BUTTON_LEFT) return;
    commands.emplace_back([seen = camera, pixel = mouse](game::Game& game) {
      game.drag(seen, pixel);  // or a flick between two steps would be a click
      game.release();
    });
    return;
  }
  buttons_.insert(button);
  panning_ =
      button == GLFW_MOUSE_BUTTON_MIDDLE || (button == GLFW_MOUSE_BUTTON_RIGHT && has(modifiers, GLFW_MOD_SHIFT));
  if (button == GLFW_MOUSE_BUTTON_LEFT) {
    commands.emplace_back(
        [seen = camera, pixel = mouse, modifiers](game::Game& game) { game.press(seen, pixel, drag_for(modifiers)); });
  }
}

void Controls::on_move(const glm::dvec2& pixel) {
  const glm::dvec2 moved = pixel - std::exchange(mouse, pixel);
  if (buttons_.empty()) return;
  // A left drag is the camera's once the game has said that the press hit nothing.
  const bool on_body = buttons_ == std::set{GLFW_MOUSE_BUTTON_LEFT} && (!report.selected.empty() || !commands.empty());
  if (on_body) return;
  if (panning_) {
    camera.pan(moved);
  } else {
    camera.orbit(moved);
  }
}

void Controls::on_wheel(double notches) {
  if (buttons_.contains(GLFW_MOUSE_BUTTON_LEFT) && !report.selected.empty()) {
    commands.emplace_back([seen = camera, notches](game::Game& game) { game.reach(seen, notches); });
  } else {
    camera.zoom(notches);
  }
}

void Controls::on_key(int key, bool down, int modifiers) {
  if (down && has(modifiers, GLFW_MOD_CONTROL)) {
    if (key == GLFW_KEY_Z) commands.emplace_back(&game::Game::undo);
    wants_to_quit = wants_to_quit || key == GLFW_KEY_Q;
  } else if (down) {
    keys_.insert(key);
    on_press(key, modifiers);
  } else if (keys_.erase(key) > 0 && pushes(key)) {
    commands.emplace_back([](game::Game& game) { game.push(Vec3(0), false); });
  }
}

void Controls::on_press(int key, int modifiers) {
  if (key >= GLFW_KEY_1 && key < GLFW_KEY_1 + static_cast<int>(render::view_names.size()))
    view = static_cast<render::View>(key - GLFW_KEY_1);
  if (pushes(key)) {
    Vec3 direction(0);
    direction[key == GLFW_KEY_P ? 0 : key - GLFW_KEY_X] = has(modifiers, GLFW_MOD_SHIFT) ? -1 : 1;
    commands.emplace_back([=](game::Game& game) { game.push(direction, key == GLFW_KEY_P); });
  }
  switch (key) {
    case GLFW_KEY_T:
    case GLFW_KEY_ENTER:
      commands.emplace_back(&game::Game::carry);
      break;
    case GLFW_KEY_U:
      commands.emplace_back(&game::Game::undo);
      break;
    case GLFW_KEY_I:
      commands.emplace_back(&game::Game::ask_for_hint);
      break;
    case GLFW_KEY_R:
      commands.emplace_back(&game::Game::reset);
      break;
    case GLFW_KEY_N:
      new_game();
      break;
    case GLFW_KEY_M:
      sound = !sound;
      break;
    case GLFW_KEY_DELETE:
    case GLFW_KEY_BACKSPACE:
      commands.emplace_back(&game::Game::remove);
      break;
    case GLFW_KEY_L:
      commands.emplace_back([ray = camera.ray(mouse)](game::Game& game) { game.launch(ray); });
      break;
    case GLFW_KEY_B:
      commands.emplace_back([seen = camera, pixel = mouse](game::Game& game) { game.throw_ball(seen, pixel); });
      break;
    case GLFW_KEY_F:
      commands.emplace_back([this](game::Game& game) {
        camera.frame(game.selected().empty() ? game.extent() : game.session().extent(game.selected()));
        reframed = game.selected().empty();
      });
      break;
    case GLFW_KEY_SPACE:
      commands.emplace_back([](game::Game& game) { game.set_paused(!game.paused()); });
      break;
    case GLFW_KEY_F12:
      wants_screenshot = true;
      break;
    case GLFW_KEY_TAB:
      panel = !panel;
      break;
    case GLFW_KEY_H:
    case GLFW_KEY_F1:
      help = !help;
      break;
    case GLFW_KEY_ESCAPE:
      help = false;
      commands.emplace_back(&game::Game::end_excerpt);
      break;
    default:
      on_replay_key(key, modifiers);
  }
}

void Controls::on_replay_key(int key, int modifiers) {
  switch (key) {
    case GLFW_KEY_PERIOD:
      single_step();
      break;
    case GLFW_KEY_COMMA:
      speed = speed > 0.1 ? speed / 4 : 1;
      break;
    case GLFW_KEY_V:
      commands.emplace_back(&game::Game::toggle_replay);
      break;
    case GLFW_KEY_LEFT:
    case GLFW_KEY_RIGHT:
      commands.emplace_back(
          [by = (key == GLFW_KEY_LEFT ? -1 : 1) * (has(modifiers, GLFW_MOD_SHIFT) ? 1 : 60)](game::Game& game) {
            game.scrub(game.replayed_step().value_or(game.recorded_steps()) + by);
          });
      break;
    case GLFW_KEY_F5:
    case GLFW_KEY_F6:
      save(key == GLFW_KEY_F5);
      break;
    case GLFW_KEY_UP:
    case GLFW_KEY_DOWN:
      speed = std::clamp(speed * (key == GLFW_KEY_UP ? 2 : 0.5), slowest, fastest());
      break;
    case GLFW_KEY_PAGE_UP:
    case GLFW_KEY_PAGE_DOWN:
      jump(key == GLFW_KEY_PAGE_DOWN);
      break;
    default:
      break;
  }
}

void Controls::walk(double seconds) {
  const auto axis = [&](int more, int less) {
    return static_cast<int>(keys_.contains(more)) - static_cast<int>(keys_.contains(less));
  };
  camera.walk(Vec3(axis(GLFW_KEY_D, GLFW_KEY_A), axis(GLFW_KEY_E, GLFW_KEY_Q), axis(GLFW_KEY_W, GLFW_KEY_S)) *
              (seconds / 2));
}

void Controls::single_step() {
  commands.emplace_back([](game::Game& game) { game.set_paused(true); });
  ++single_steps;
}

void Controls::new_game() {
  commands.emplace_back([typed = std::exchange(typed_seed, {}).value_or("")](game::Game& game) {
    long long seed = game::random_seed();
    const char* const end = std::to_address(typed.end());
    if (const auto read = std::from_chars(typed.data(), end, seed);
        !typed.empty() && (read.ec != std::errc() || read.ptr != end))
      throw InputError("A seed is a whole number of up to 18 digits");
    game.new_game(seed, game.rules() ? game.rules()->tally().players : game::Players::solo);
  });
}

void Controls::jump(bool forward) {
  commands.emplace_back([forward](game::Game& game) { game.jump(forward); });
}

void Controls::save(bool recording) {
  commands.emplace_back([recording](game::Game& game) {
    const std::filesystem::path file = unused_name(recording ? "replay" : "clatter");
    game.end_excerpt();
    recording ? game.save_recording(file) : game::save_game(game.session().world(), game.rules(), file);
    game.notify("Saved " + file.string());
  });
}

void Controls::load(const std::string& file_or_name) {
  commands.emplace_back([this, file_or_name](game::Game& game) {
    is_mesh_file(file_or_name) ? game.drop_mesh(file_or_name) : game.load(file_or_name);
    if (file_or_name == game::default_scene && game.rules())
      game.new_game(game::random_seed(), game.rules()->tally().players);
    camera = render::Look{.size = camera.size}.camera(game.extent(), game.session().scene().view);
    reframed = true;
  });
}

}  // namespace clatter::viewer
