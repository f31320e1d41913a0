// Recording a game, replaying it and scrubbing through it.
#include "tests/support.hpp"
#include "viewer/game.hpp"

namespace clatter::test {
namespace {

using viewer::Game;

/// Draws a block and lays it on top, throws a ball, and takes that back. Returns where the bodies were after each step.
std::vector<std::vector<BodyState>> play(Game& game) {
  const viewer::Camera camera{.target = {0, 0.0375, 0}, .distance = 0.5, .yaw = 90, .pitch = 0, .size = {800, 600}};
  std::vector<std::vector<BodyState>> history{game.table().world().states()};
  game.press(camera, {400, 300}, viewer::Drag::pull);
  game.release();
  for (int step = 0; step < 420; ++step) {
    if (step == 5) game.carry();
    if (step == 370) game.throw_ball(camera, {400, 300});
    if (step == 400) game.undo();
    if (step == 410) game.launch({});
    history.back() = game.table().world().states();
    game.step();
    history.push_back(game.table().world().states());
  }
  return history;
}

bool shows(const Game& game, const std::vector<BodyState>& states) {
  return std::ranges::equal(game.table().world().states(), states, {}, &BodyState::position, &BodyState::position);
}

TEST(Replay, ShowsEveryMomentExactlyInAnyOrderAndFromAFile) {
  Game game("tower", tower_scene(5), one_cpu);
  EXPECT_THROW(game.toggle_replay(), InputError);
  const auto history = play(game);
  const std::uint64_t live = game.table().world().hash();
  game.toggle_replay();
  for (const std::vector<BodyState>& states : history) {
    ASSERT_TRUE(shows(game, states)) << game.replayed_step().value_or(-1);
    game.step();
  }
  EXPECT_TRUE(game.paused());
  for (const int step : {399, 17, 120, 121, 0, 370, 369}) {
    game.scrub(step);
    EXPECT_TRUE(shows(game, history[step])) << step;
  }
  EXPECT_EQ(game.rules().value_or(viewer::Rules({}, 0)).moves(), 1);
  game.attempt(&Game::undo);
  EXPECT_TRUE(mentions(game.take_notice(), "This is a replay"));
  game.toggle_replay();
  EXPECT_EQ(game.table().world().hash(), live);

  const Folder folder;
  game.save_recording(folder.path("a.replay"));
  Game other("", {}, one_cpu);
  other.load(folder.path("a.replay"));
  EXPECT_EQ(other.replayed_step(), 0);
  for (const int step : {420, 61, 385, 310}) {
    other.scrub(step);
    EXPECT_TRUE(shows(other, history[step])) << step;
  }
  folder.write("b.replay", folder.read("a.replay").substr(0, 5000));
  other.attempt([&](Game& it) { it.load(folder.path("b.replay")); });
  EXPECT_TRUE(mentions(other.take_notice(), "b.replay: the recording is damaged: it is cut short"));
}

TEST(Replay, ARecordingOfVersionOnePlays) {
  Game game("", {}, one_cpu);
  game.load(CLATTER_TEST_DATA "/version-1.replay");
  ASSERT_EQ(game.recorded_steps(), 420);
  EXPECT_NEAR(state_of(game.table().world(), "block-2-1").position.y, 0.0375, 1e-4);
  game.scrub(369);
  EXPECT_NEAR(state_of(game.table().world(), "block-2-1").position.y, 0.0825, 5e-4);
}

TEST(Replay, ACheckpointOpensAndAPathSurvivesAChangeOfSettings) {
  Game game("", {}, one_cpu);
  game.load(CLATTER_TEST_DATA "/version-1.clatter");
  game.adjust([](Scene& scene, RunOptions& /*options*/) { scene.world.gravity.y = -5; });
  for (int step = 0; step < 30; ++step) game.step();
  EXPECT_TRUE(near(state_of(game.table().world(), "paddle").position, {0.1, 0.5, 0}, 1e-6));
  EXPECT_TRUE(game.refusal("paddle"));
}

}  // namespace
}  // namespace clatter::test
