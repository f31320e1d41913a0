// Recording a game, replaying it and scrubbing through it.
#include "game/report.hpp"
#include "tests/stored.hpp"

namespace clatter::test {
namespace {

using game::Game;

/// Draws a block and lays it on top, throws a ball, and takes that back. Returns where the bodies were after each step.
std::vector<std::vector<BodyState>> play(Game& game) {
  const render::Camera camera{.target = {0, 0.0375, 0}, .distance = 0.5, .yaw = 90, .pitch = 0, .size = {800, 600}};
  std::vector<std::vector<BodyState>> history{game.session().world().states()};
  game.press(camera, {400, 300}, game::Drag::pull);
  game.release();
  for (int step = 0; step < 420; ++step) {
    if (step == 5) game.carry();
    if (step == 370) game.throw_ball(camera, {400, 300});
    if (step == 400) game.undo();
    if (step == 410) game.launch({});
    history.back() = game.session().world().states();
    game.step();
    history.push_back(game.session().world().states());
  }
  return history;
}

bool shows(const Game& game, const std::vector<BodyState>& states) {
  return std::ranges::equal(game.session().world().states(), states, {}, &BodyState::position, &BodyState::position);
}

/// Opens the recording as a release with other physics would: each of its snapshots gets the edit.
Game opened_with(const std::string& bytes, const std::function<void(checkpoint::Document&)>& edit) {
  const auto edit_takes = [&](checkpoint::Document& all) {
    for (checkpoint::Document& take : all.at("takes")) {
      const checkpoint::Bytes& stored = take.at("checkpoint").get_binary();
      const std::string changed = edited({stored.begin(), stored.end()}, edit);
      take["checkpoint"] = checkpoint::Document::binary({changed.begin(), changed.end()});
    }
  };
  const Folder folder;
  folder.write("a.replay", edited(bytes, edit_takes, base::recording_format));
  Game game("", {}, one_cpu);
  game.load(folder.path("a.replay"));
  return game;
}

void unchanged(checkpoint::Document& /*checkpoint*/) {}

void other_physics(checkpoint::Document& checkpoint) {
  checkpoint["world"]["gravity"] = {1, -4, 0};
  checkpoint["solver_revision"] = 0;
}

std::string bytes_of(const Game& game) {
  const Folder folder;
  game.save_recording(folder.path("a.replay"));
  return folder.read("a.replay");
}

std::vector<Particle> grains_of(const World& world) {
  std::vector<Particle> grains(grain_count(world));
  write_grains(world, Vec3(0), grains, Memory::host);
  return grains;
}

void expect_same_grains(const World& shown, const World& played) {
  const std::vector<Particle> found = grains_of(shown);
  const std::vector<Particle> expected = grains_of(played);
  ASSERT_EQ(found.size(), expected.size());
  const auto rotation = [](const Particle& grain) {
    return glm::vec4(glm::unpackSnorm2x16(grain.rotation[0]), glm::unpackSnorm2x16(grain.rotation[1]));
  };
  for (std::size_t i = 0; i < found.size(); ++i) {
    ASSERT_EQ(found[i].radius, expected[i].radius) << i;
    ASSERT_TRUE(near(found[i].position, expected[i].position, 4e-5)) << i;
    const float sign = glm::dot(rotation(found[i]), rotation(expected[i])) < 0 ? -1 : 1;  // both are one rotation
    ASSERT_LT(glm::distance(rotation(found[i]) * sign, rotation(expected[i])), 2e-3) << i;
  }
}

void expect_same_bodies(const World& shown, const World& played) {
  ASSERT_EQ(shown.states().size(), played.states().size());
  for (const BodyState& expected : played.states()) {
    SCOPED_TRACE(played.name(expected.id));
    const BodyState found = shown.state(expected.id);
    EXPECT_TRUE(near(found.position, expected.position, 1e-7));
    EXPECT_NEAR(std::abs(glm::dot(found.orientation, expected.orientation)), 1, 1e-11);
    EXPECT_TRUE(near(found.angular_velocity, expected.angular_velocity, 1e-3));
    EXPECT_EQ(found.asleep, expected.asleep);
  }
}

TEST(Replay, ShowsEveryMomentExactlyInAnyOrderAndFromAFile) {
  Game game("tower", tower_scene(5), one_cpu);
  EXPECT_THROW(game.toggle_replay(), InputError);
  const auto history = play(game);
  const std::uint64_t live = game.session().world().hash();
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
  EXPECT_EQ(game.rules().value_or(game::Rules({}, 0)).moves(), 1);
  game.attempt(&Game::undo);
  EXPECT_TRUE(mentions(game.take_notice(), "This is a replay"));
  game.toggle_replay();
  EXPECT_EQ(game.session().world().hash(), live);

  const Folder folder;
  game.save_recording(folder.path("a.replay"));
  Game other("", {}, one_cpu);
  other.load(folder.path("a.replay"));
  EXPECT_EQ(other.replayed_step(), 0);
  for (const int step : {420, 61, 385, 310}) {
    other.scrub(step);
    EXPECT_TRUE(shows(other, history[step])) << step;
  }
  EXPECT_FALSE(other.session().world().contacts().empty());
  folder.write("b.replay", folder.read("a.replay").substr(0, 5000));
  other.attempt([&](Game& it) { it.load(folder.path("b.replay")); });
  EXPECT_TRUE(mentions(other.take_notice(), "b.replay: the recording is damaged: it is cut short"));
}

TEST(Replay, ARecordingOfVersionOnePlays) {
  Game game("", {}, one_cpu);
  game.load(CLATTER_TEST_DATA "/version-1.replay");
  ASSERT_EQ(game.recorded_steps(), 420);
  EXPECT_NEAR(state_of(game.session().world(), "block-2-1").position.y, 0.0375, 1e-4);
  for (const int step : {300, 369, 370, 400}) {  // all but the second are snapshots
    game.scrub(step);
    EXPECT_EQ(game.replayed_step(), step);
    EXPECT_GT(state_of(game.session().world(), "block-2-1").position.y, 0.08) << step;
  }
  game.scrub(369);
  EXPECT_NEAR(state_of(game.session().world(), "block-2-1").position.y, 0.0825, 5e-4);
}

TEST(Replay, UnderOtherPhysicsAFilePlaysFromItsPoses) {
  Scene scene = load_scene(kept_path("version-2.toml"));
  scene.events.push_back({1.5, "jelly", Remove{}});
  Game game("", scene, one_cpu);
  std::vector<Snapshot> history;
  for (int step = 0; step < 100; ++step) {
    if (step == 75) game.throw_ball({.target = Vec3(0), .distance = 0.5, .size = {800, 600}}, {400, 300});
    history.push_back(game.session().world().snapshot());
    game.step();
  }
  history.push_back(game.session().world().snapshot());

  Game other = opened_with(bytes_of(game), other_physics);
  EXPECT_EQ(other.take_notice(), "");
  EXPECT_EQ(other.session().scene().world.gravity.y, -4);
  World played({}, one_cpu);
  const auto expect_step = [&](int step) {
    SCOPED_TRACE(step);
    const World& shown = other.session().world();
    played.restore(history.at(step));
    EXPECT_EQ(shown.frame(), played.frame());
    EXPECT_EQ(checkpoint::Encoder()(shown.pocketed()), checkpoint::Encoder()(played.pocketed()));
    expect_same_bodies(shown, played);
    expect_same_grains(shown, played);
  };
  for (int step = 0; step <= 100 && !HasFailure(); ++step, other.step()) expect_step(step);
  for (const int step : {70, 3, 99, 74, 75}) {
    other.scrub(step);
    expect_step(step);
  }
  EXPECT_EQ(other.session().world().pocketed().at(0).body, "potted");

  other.toggle_replay();  // the game goes on from the last poses
  expect_step(100);
  for (int step = 0; step < 6; ++step) other.step();
  EXPECT_TRUE(
      near(state_of(other.session().world(), "block-0-0").position, state_of(played, "block-0-0").position, 0.02));
  EXPECT_EQ(opened_with(bytes_of(other), unchanged).recorded_steps(), 106);
}

TEST(Replay, GrainsComeAndGoAsTheyDidWhetherItIsSimulatedOrPosed) {
  Scene scene = on_floor();
  scene.emitters = {{.min = {-0.02, 0.05, -0.02},
                     .max = {0.02, 0.06, 0.02},
                     .rate = 0.02,
                     .radius = 0.002,
                     .spread = 0.3,
                     .velocity = {0, -0.3, 0}}};
  scene.sinks = {{"", {-1, -1, -1}, {0, 0.01, 1}}};
  Game game("", scene, one_cpu);
  std::vector<Snapshot> history;
  for (int step = 0; step < 60; ++step, game.step()) history.push_back(game.session().world().snapshot());
  World played({}, one_cpu);
  const auto there = [](const World& world) {
    std::vector<Particle> grains = grains_of(world);
    std::erase_if(grains, [](const Particle& grain) { return grain.radius == 0; });
    return grains;
  };
  for (const auto& edit : {unchanged, other_physics}) {
    Game other = opened_with(bytes_of(game), edit);
    for (const int step : {50, 3, 59, 20, 21}) {
      other.scrub(step);
      played.restore(history.at(step));
      EXPECT_TRUE(std::ranges::equal(there(other.session().world()), there(played),
                                     [](const Particle& one, const Particle& two) {
                                       return one.radius == two.radius &&
                                              glm::distance(one.position, two.position) < 1e-4;
                                     }))
          << step;
    }
  }
}

TEST(Replay, TheKeptRecordingOfVersionTwoPlaysTrueUnderAnyPhysics) {
  const std::vector<KeptRow> rows = kept_rows("version-2.csv");
  ASSERT_EQ(rows.back().step, 100);
  for (const auto edit : {&unchanged, &other_physics}) {
    Game game = opened_with(kept_bytes("version-2.replay"), edit);
    EXPECT_FALSE(game::report_on(game).approximate_recording);
    for (const KeptRow& row : rows) {
      game.scrub(row.step);
      expect_as_kept(game.session().world(), row, 5e-6);
    }
    EXPECT_FALSE(game.session().world().find("doomed"));
    EXPECT_EQ(game.session().world().pocketed().at(0).pocket, "hole");
    EXPECT_NEAR(game.session().world().grains().at(0).grains.at(0).position.y, 0.004, 1e-4);
  }
}

TEST(Replay, PosesThatCannotBeTheWorldsAreRefused) {
  const auto cut = [](checkpoint::Document& all) { all["steps"][90]["poses"].get_binary().pop_back(); };
  const std::string bytes = edited(kept_bytes("version-2.replay"), cut, base::recording_format);
  EXPECT_TRUE(mentions(message_of<InputError>([&] { opened_with(bytes, other_physics); }),
                       "a.replay: a row of poses is not valid"));
}

/// Its snapshots are at steps 0, 40 and 340. The player pushes a block from step 10 to 30, and launches it at 70.
TEST(Replay, AnOldRecordingReachesItsSnapshotsAndInputsAndSaysThatTheRestIsApproximate) {
  for (const auto edit : {&unchanged, &other_physics}) {
    Game game = opened_with(kept_bytes("16d2e3c/game.replay"), edit);
    EXPECT_TRUE(mentions(game.take_notice(), "approximate"));
    EXPECT_TRUE(game::report_on(game).approximate_recording);
    const World& world = game.session().world();
    EXPECT_EQ(world.scene().world.contacts, ContactModel::patches);
    const std::vector<KeptRow> rows = kept_rows("16d2e3c/game.csv");
    int checked = 0;
    for (int step = 0; step < 360; ++step, game.step()) {
      for (const KeptRow& row : rows) {
        if (row.step != step || (step != 0 && step != 40 && step != 340)) continue;
        expect_as_kept(world, row, 1e-6);
        ++checked;
      }
      const Vec3 velocity = state_of(world, "block-1-1").velocity;
      EXPECT_TRUE(step != 20 || velocity.z > 0.02) << velocity.z;
      EXPECT_TRUE(step != 71 || velocity.z > 0.5) << velocity.z;
    }
    EXPECT_EQ(checked, 9 + 10 + 10);
    EXPECT_EQ(game.replayed_step(), 360);
    EXPECT_TRUE(opened_with(bytes_of(game), unchanged).recording_is_approximate());
  }
}

TEST(Replay, AnOldRecordingPlaysOnWhenOtherPhysicsLosesABodyOrFails) {
  const auto swallow = [](checkpoint::Document& all) {
    all["pockets"] = checkpoint::Encoder()(std::vector<PocketDef>{{"all", Vec3(0), 9}});
  };
  const auto blow_up = [](checkpoint::Document& all) {
    World world({}, one_cpu);
    world.restore(snapshot_from_bytes(base::sealed(base::checkpoint_format, checkpoint::packed(all))));
    world.push(id_of(world, "block-0-0"), {1e30, 0, 0}, Vec3(0));
    all = checkpoint::unpacked(base::unsealed(base::checkpoint_format, to_bytes(world.snapshot())));
  };
  for (const auto edit : {+swallow, +blow_up}) {
    Game game = opened_with(kept_bytes("16d2e3c/game.replay"), edit);
    for (int step = 0; step < 340; ++step) game.step();
    EXPECT_EQ(game.session().world().frame(), 340);
    EXPECT_EQ(game.session().world().states().size(), 10U);
  }
}

TEST(Replay, ACheckpointOpensAndAPathSurvivesAChangeOfSettings) {
  Game game("", {}, one_cpu);
  game.load(CLATTER_TEST_DATA "/version-1.clatter");
  game.adjust([](Scene& scene, RunOptions& /*options*/) { scene.world.gravity.y = -5; });
  for (int step = 0; step < 30; ++step) game.step();
  EXPECT_TRUE(near(state_of(game.session().world(), "paddle").position, {0.1, 0.5, 0}, 1e-6));
  EXPECT_TRUE(game.refusal("paddle"));
}

}  // namespace
}  // namespace clatter::test
