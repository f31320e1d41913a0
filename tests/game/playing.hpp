// A game, and the mouse's moves in it.
#pragma once

#include <algorithm>

#include "game/report.hpp"
#include "tests/support.hpp"

namespace clatter::test {

using game::Drag;

class Playing : public testing::Test {
 protected:
  void start(const Scene& scene) {
    game = std::make_unique<game::Game>("test", scene, one_cpu);
    wait(20);
  }
  void start(const Scene& scene, game::Players players, long long seed = 1) {
    game = std::make_unique<game::Game>("test", scene, one_cpu);
    game->new_game(seed, players);
    wait(20);
  }
  void wait(int frames) const {
    for (int i = 0; i < frames; ++i) game->step();
  }
  [[nodiscard]] const game::Rules& rules() const {
    return game->rules().value();  // NOLINT(bugprone-unchecked-optional-access)
  }
  [[nodiscard]] BodyDef body(const std::string& name) const { return game->session().body(name).value_or(BodyDef{}); }

  /// Turns the camera to the end of a block, and presses on that. Returns the point.
  Vec3 grab(const std::string& name, Drag drag = Drag::pull) {
    const Vec3 along = body(name).orientation * Vec3(1, 0, 0);
    camera = {body(name).position, 0.6, glm::degrees(std::atan2(along.x, along.z)) - 50, 10};
    const Vec3 end = body(name).position + along * (block_size.x / 2);
    game->press(camera, camera.project(end), drag);
    return end;
  }

  testing::AssertionResult play(const std::string& name) {
    const int moves = rules().moves();
    const Vec3 end = grab(name);
    if (game->selected() != name || !game->hand()) return testing::AssertionFailure() << name << " was not taken";
    game->drag(camera, camera.project(end + body(name).orientation * Vec3(0.1, 0, 0)));
    for (int i = 0; i < 300 && rules().drawn() != name; ++i) game->step();
    game->carry();
    game->release();
    for (int i = 0; i < 600 && rules().moves() == moves; ++i) game->step();
    return testing::AssertionResult(rules().moves() == moves + 1 && !rules().fallen())
           << name << " was not laid in move " << moves + 1;
  }

  /// Draws a block out lengthwise, and keeps hold of it.
  void draw(const std::string& name) {
    const Vec3 end = grab(name);
    point_at(end + body(name).orientation * Vec3(0.11, 0, 0));
    wait(100);
    ASSERT_EQ(rules().drawn(), name);
  }
  void point_at(const Vec3& point) const { game->drag(camera, camera.project(point)); }
  [[nodiscard]] const game::Tally& tally() const { return rules().tally(); }

  /// As the window runs it, until the condition holds.
  bool play_until(const std::function<bool()>& condition, int most_steps = 1500) const {
    for (int i = 0; i < most_steps && !condition(); ++i) {
      game->think(true);
      if (!game->at_rest()) game->step();
    }
    return condition();
  }

  /// The least loaded block that may be taken and that leaves its level standing.
  [[nodiscard]] std::string loosest() const {
    const World& world = game->session().world();
    std::vector<Instance> instances(instance_count(world));
    write_instances(world, Vec3(0), instances, Memory::host);
    std::vector<std::string> choices;
    for (const game::Rules::Level& level : rules().levels()) {
      for (int slot = 0; slot < 3; ++slot) {
        const bool spare = slot == 1 ? !level[0].empty() && !level[2].empty() : !level[1].empty();
        if (spare && !level.at(slot).empty() && !rules().refusal(level.at(slot))) choices.push_back(level.at(slot));
      }
    }
    return std::ranges::min(choices, {},
                            [&](const std::string& name) { return instances[game->session().id(name).index].load; });
  }

  /// A tower that falls asleep.
  static Scene quiet_tower(int levels) {
    Scene scene = tower_scene(levels);
    scene.world.sleep = true;
    return scene;
  }

  std::unique_ptr<game::Game> game;
  render::Camera camera;
};

}  // namespace clatter::test
