// The hand: drawing a block out, feeling it, and laying it on top.
#include "game/guidance.hpp"
#include "tests/game/playing.hpp"

namespace clatter::test {
namespace {

TEST_F(Playing, ASideBlockComesOutTheWayThatItIsDragged) {
  const Vec3 face(0, 0.0375, 0.038);
  for (const double yaw : {-50.0, 0.0, 35.0}) {
    for (const Vec3& way : {Vec3(0, 0, 1), Vec3(1, 0, 0), Vec3(-1, 0, 0)}) {
      SCOPED_TRACE(testing::Message() << yaw << " " << way.x);
      start(tower_scene(6));
      camera = {{0, 0.06, 0}, 0.5, yaw, 25};
      game->press(camera, camera.project(face), Drag::pull);
      const Vec3 before = body("block-2-2").position;
      point_at(face + way * 0.03);
      wait(45);
      EXPECT_TRUE(near(body("block-2-2").position - before, way * 0.03, 0.002));
    }
  }
}

TEST_F(Playing, AMiddleBlockComesOutOnlyLengthwise) {
  start(tower_scene(6));
  point_at(grab("block-2-1") + Vec3(0.01, 0, 0.04));
  wait(45);
  EXPECT_NEAR(body("block-2-1").position.z, 0, 0.001);
}

TEST_F(Playing, ATapTellsALooseBlockFromATightOne) {
  start(load_scene("jenga-game", {"world.seed=7"}));
  wait(100);
  const std::vector<BodyState> before = game->session().world().states();
  const auto tap = [&](const std::string& name) {
    grab(name);
    game->release();
    wait(8);
    return game->take_notice();
  };
  EXPECT_TRUE(mentions(tap("block-1-0"), "Tight"));
  EXPECT_LT(furthest(game->session().world(), before), 5e-4);
  EXPECT_TRUE(mentions(tap("block-0-1"), "Loose: it slid 2.0 mm at 0.07 N"));  // 0.4 of its weight
  EXPECT_NEAR(body("block-0-1").position.x, -0.002, 5e-4);
}

TEST_F(Playing, TheGaugeReadsFrictionAndThenWeight) {
  start(tower_scene(6));
  point_at(grab("block-2-1") + Vec3(0.11, 0, 0));
  wait(12);
  const double theory = 0.4 * block_mass * g * (2 * 3 + 1);
  EXPECT_NEAR(game->effort().value_or(game::Effort{}).force, theory, 0.2 * theory);
  wait(120);
  EXPECT_NEAR(game->effort().value_or(game::Effort{}).force, block_mass * g, 0.01 * block_mass * g);
  game->release();
  wait(1);
  EXPECT_FALSE(game->effort());
}

/// The cursor jumps across the tower and then to a slot, from any side, and the tower must not feel it.
TEST_F(Playing, ABlockGoesRoundTheTowerAndIntoTheSlotThatIsPointedAt) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    start(tower_scene(8));
    const std::string name = seed % 2 == 0 ? "block-2-1" : "block-5-1";
    draw(name);
    std::vector<BodyState> others = game->session().world().states();
    std::erase_if(others, [&](const BodyState& state) { return state.id == game->session().id(name); });
    camera = {{0, 0.07, 0}, 0.6, random.between(-180, 180), random.between(5, 70)};
    for (int jump = 0; jump < 4; ++jump) {
      point_at(Vec3(0, 0.11, 0) + random.vector(1) * Vec3(0.15, 0.08, 0.15));
      wait(static_cast<int>(random.between(5, 60)));
    }
    const Vec3 slot = rules().free_slots(game->session(), name).at(seed % 3).position;
    point_at(slot);
    wait(static_cast<int>(random.between(1, 60)));
    ASSERT_TRUE(game->over_slot());
    EXPECT_EQ(game->marks().ghosts.size(), 3);
    game->release();
    ASSERT_TRUE(play_until([&] { return rules().moves() == 1; }));
    EXPECT_TRUE(near(body(name).position, slot, 0.001));
    EXPECT_LT(furthest(game->session().world(), others), 3e-4);
    EXPECT_EQ(tally().score(), 1);
  }
}

TEST_F(Playing, ADroppedBlockIsCarriedUpHoweverItLies) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Scene scene = tower_scene(8);
    game::Session session(scene, one_cpu);
    game::Rules rules(scene.towers[0], 1);
    BodyDef block = session.body("block-2-1").value_or(BodyDef{});
    block.position = glm::angleAxis(random.between(0, 2 * pi), Vec3(0, 1, 0)) * Vec3(0.095, 0.045, 0);
    block.velocity = block.position * Vec3(-2, 0, -2);
    block.orientation = random.rotation();
    const bool leaning = seed == 0;  // on the tower, with its length pointing into the table
    if (leaning) block = turned(box(block.name, {0.068, 0.034, 0}), {0, 0, 1}, -50);
    session.replace(block);
    std::optional<game::Hand> hand;
    for (int step = 0; step < 600 && rules.moves() == 0; ++step) {
      if (step == (leaning ? 2 : 60)) {
        block = session.body(block.name).value_or(block);
        hand.emplace(block, block.position).carry(rules, block, rules.free_slots(session, block.name)[0]);
      }
      if (hand && !hand->act(session)) hand.reset();
      session.world().step();
      rules.update(session, hand ? block.name : "");
    }
    EXPECT_EQ(rules.moves(), 1);
  }
}

TEST_F(Playing, TheGhostShowsWhereABlockComesDown) {
  Scene scene = on_floor();
  scene.bodies = {box("a", {0, 0.0075, 0}), fixed(box("step", {0.15, 0.02, 0}, {0.15, 0.04, 0.3}))};
  start(scene);
  camera = {{0, 0.05, 0}, 0.6, 0, 10};
  game->press(camera, camera.project({0, 0.0075, 0.0125}), Drag::move);
  for (const double x : {0.0, 0.15}) {
    point_at({x, 0.08, 0.0125});
    wait(60);
    EXPECT_TRUE(near(game->marks().ghosts.at(0).position, {x, x > 0 ? 0.0475 : 0.0075, 0}, 0.001));
  }
  const Vec3 ghost = game->marks().ghosts.at(0).position;
  game->release();
  wait(40);
  EXPECT_TRUE(near(body("a").position, ghost, 0.001));
}

TEST_F(Playing, ADragGoesOnAfterAPause) {
  start(tower_scene(8));
  const Vec3 end = grab("block-2-1");
  game->set_paused(true);
  point_at(end + Vec3(0.02, 0, 0));
  EXPECT_NEAR(body("block-2-1").position.x, 0, 1e-4);
  game->set_paused(false);
  wait(40);
  EXPECT_NEAR(body("block-2-1").position.x, 0.02, 0.001);
}

TEST_F(Playing, APauseOrAReplayDoesNotMakeTheHandDropItsBlock) {
  start(tower_scene(8));
  draw("block-4-1");
  const Vec3 held = body("block-4-1").position;
  game->set_paused(true);
  game->release();
  point_at(grab("block-4-1") + Vec3(0, 0.03, 0));  // which is no edit
  game->release();
  game->set_paused(false);
  game->toggle_replay();
  game->toggle_replay();
  wait(60);
  EXPECT_TRUE(near(body("block-4-1").position, held, 0.001));
  game->carry();
  EXPECT_TRUE(play_until([&] { return tally().score() == 1; }));
  EXPECT_FALSE(tally().practice);
}

}  // namespace
}  // namespace clatter::test
