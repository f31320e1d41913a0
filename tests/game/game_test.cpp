// The game, played through the calls that the mouse and the keys make.
#include "game/game.hpp"

#include <algorithm>

#include "game/report.hpp"
#include "tests/game/playing.hpp"

namespace clatter::test {
namespace {

TEST(Launching, TheTossWaitsAndStartsAgain) {
  game::Game game("toss", load_scene("toss"), one_cpu);
  EXPECT_TRUE(game.waiting());
  game.launch({});
  EXPECT_FALSE(game.paused());
  game.step();
  EXPECT_NEAR(state_of(game.session().world(), "goblet").position.x, 5 * step_seconds, 1e-5);
  game.reset();
  EXPECT_TRUE(game.waiting());
  game.load("jenga");
  EXPECT_FALSE(game.paused());
}

TEST(Launching, TheCueBallGoesOppositeToThePullAndComesBackFromAPocket) {
  const Scene scene = load_scene("billiards", {"body.cue.velocity=[0, 0, 0]", "body.cue.position=[0.3, 0.028575, 0]"});
  game::Game game("billiards", scene, one_cpu);
  const render::Camera camera{
      .target = scene.bodies[0].position, .distance = 2, .yaw = 0, .pitch = 50, .size = {800, 600}};
  game.press(camera, {400, 300}, game::Drag::pull);
  game.drag(camera, {340, 300});
  EXPECT_TRUE(game.aim());
  game.release();
  const Vec3 velocity = state_of(game.session().world(), "cue").velocity;
  EXPECT_TRUE(near(glm::normalize(velocity), {1, 0, 0}, 1e-6));
  EXPECT_GT(velocity.x, 1);
  for (int frame = 0; frame < 60; ++frame) game.step();
  EXPECT_EQ(game.take_notice(), "cue dropped into table-right-middle");
  EXPECT_TRUE(near(state_of(game.session().world(), "cue").position, scene.bodies[0].position, 1e-4));
}

TEST(Dropping, AMeshFallsIntoTheSceneAndABadOneChangesNothing) {
  const Folder folder;
  folder.write("a.obj", "v 0 0 0\nv 60 0 0\nv 0 60 0\nv 0 0 60\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n");
  folder.write("b.obj", "");
  game::Game game("tower", tower_scene(3), one_cpu);
  game.attempt([&](game::Game& it) { it.drop_mesh(folder.path("b.obj")); });
  EXPECT_TRUE(mentions(game.take_notice(), "empty"));
  game.attempt([&](game::Game& it) { it.drop_mesh(folder.path("a.obj")); });
  for (int frame = 0; frame < 30; ++frame) game.step();
  EXPECT_NEAR(game.session().world().centre_of_mass(state_of(game.session().world(), game.selected())).y, 0.051, 0.004);
  game.undo();
  EXPECT_EQ(game.session().world().states().size(), 9);
}

TEST_F(Playing, TenLegalMovesLeaveTheTowerStandingOnParticles) {
  start(load_scene("jenga-game"));
  for (int move = 0; move < 10; ++move) ASSERT_TRUE(play(loosest()));
  wait(120);
  EXPECT_FALSE(rules().fallen());
  EXPECT_NEAR(body(rules().levels().at(20)[1]).position.y, 20.5 * block_size.y, 0.004);
}

TEST_F(Playing, TwentyLegalMovesLeaveTheTowerStandingOnPatches) {
  start(load_scene("jenga-game", {"world.contacts=patches"}));
  for (int move = 0; move < 20; ++move) ASSERT_TRUE(play(loosest()));
  wait(180);
  EXPECT_FALSE(rules().fallen());
  ASSERT_EQ(rules().levels().size(), 25);
  const Vec3 top = body(rules().levels().back()[1]).position;
  EXPECT_NEAR(top.y, 24.5 * block_size.y, 0.004);
  EXPECT_LT(std::hypot(top.x, top.z), 0.02);
}

TEST_F(Playing, TheMouseFindsTheNearestBlockAndNotTheFloor) {
  start(tower_scene(4));
  camera = {{0, 0.03, 0}, 0.5, 90, 5};
  game->hover(camera, camera.project({0.0375, 0.0375, 0.025}));
  EXPECT_EQ(game->hovered(), "block-2-2");
  game->hover(camera, camera.project({0.0375, 0.0225, 0}));
  EXPECT_EQ(game->hovered(), "block-1-2");
  game->press(camera, camera.project({0.1, 0, 0.06}), Drag::pull);
  EXPECT_EQ(game->selected(), "");
}

TEST_F(Playing, TheTopLevelsAndASecondBlockAreRefused) {
  start(tower_scene(5));
  grab("block-4-1");
  EXPECT_FALSE(game->hand());
  EXPECT_TRUE(mentions(game->take_notice(), "below the highest full level"));
  ASSERT_TRUE(play("block-1-1"));
  EXPECT_TRUE(rules().refusal("block-1-1"));
  EXPECT_TRUE(rules().refusal("block-4-0"));
  EXPECT_FALSE(rules().refusal("block-3-0"));

  game->drag(camera, camera.project(grab("block-0-1") + Vec3(0.1, 0, 0)));
  wait(90);
  EXPECT_EQ(rules().drawn(), "block-0-1");
  EXPECT_TRUE(mentions(rules().refusal("block-2-1").value_or(""), "on top first"));
}

TEST_F(Playing, UndoGoesBackToTheSameBits) {
  start(tower_scene(5));
  const std::uint64_t before = game->session().world().hash();
  ASSERT_TRUE(play("block-1-1"));
  game->undo();
  EXPECT_EQ(game->session().world().hash(), before);
  EXPECT_EQ(rules().moves(), 0);
  EXPECT_FALSE(game->can_undo());
}

TEST_F(Playing, TheFallIsAnnounced) {
  start(tower_scene(8));
  game->enforce_rules(false);
  for (const char* name : {"block-1-0", "block-1-1"}) {
    EXPECT_FALSE(rules().fallen());
    grab(name);
    game->remove();
    wait(45);
  }
  EXPECT_TRUE(rules().fallen());
  (*game).reset();
  EXPECT_FALSE(rules().fallen());
  EXPECT_EQ(game->session().world().states().size(), 24);
}

TEST_F(Playing, AHeldBodyStopsAtAWallWithALimitedForce) {
  Scene scene = on_floor();
  scene.bodies = {box("a", {0, 0.0075, 0}), fixed(box("wall", {0, 0.1, -0.05}, {1, 0.2, 0.002}))};
  start(scene);
  const Vec3 end = grab("a", Drag::move);
  camera.yaw = 90;
  game->drag(camera, camera.project(end + Vec3(0, 0, -0.15)));
  wait(90);
  EXPECT_GT(body("a").position.z, -0.04);
  EXPECT_LT(body("a").position.z, -0.005);
  EXPECT_NEAR(glm::length(state_of(game->session().world(), "a").contact_force), 25 * block_mass * g,
              1.1 * block_mass * g);
}

TEST_F(Playing, KeysPushAndLaunchTheSelection) {
  Scene scene = on_floor();
  scene.bodies = {turned(box("a", {0, 0.0075, 0}), {0, 1, 0}, 90)};
  start(scene);
  grab("a");
  game->release();
  game->push({1, 0, 0}, true);
  wait(30);
  EXPECT_LT(body("a").position.z, -0.015);
  EXPECT_NEAR(body("a").position.x, 0, 1e-4);
  game->push(Vec3(0), false);
  game->launch({Vec3(0), {1, 0, 0}});
  wait(2);
  EXPECT_GT(body("a").velocity.x, 1);
  EXPECT_GT(body("a").velocity.y, 0.3);
}

TEST_F(Playing, WhilePausedAnyBodyIsMovedTurnedAndScaled) {
  Scene scene = on_floor();
  scene.bodies = {fixed(box("a", {0, 0.1, 0}))};
  start(scene);
  game->set_paused(true);
  const Vec3 end = grab("a", Drag::move);
  game->drag(camera, camera.project(end + Vec3(0, 0.05, 0)));
  EXPECT_TRUE(near(body("a").position, {0, 0.15, 0}, 1e-6));
  game->drag(camera, camera.project(grab("a", Drag::turn)) + glm::dvec2(50, 0));
  EXPECT_NEAR(glm::angle(body("a").orientation), 0.5, 0.01);
  const Vec3 turned_end = grab("a", Drag::scale);
  game->drag(camera, camera.project(turned_end) + glm::dvec2(200, 0));
  EXPECT_TRUE(near(std::get<Box>(body("a").shape).size, block_size * 2.0, 1e-9));
}

TEST_F(Playing, ANewSpacingOrBackEndKeepsThePoses) {
  start(tower_scene(3));
  const BodyDef before = body("block-2-0");
  const long long particles = game->session().world().statistics().particles;
  game->adjust([](Scene& scene, RunOptions& options) {
    scene.world.spacing = 0.0025;
    options.backend = Backend::baseline;
  });
  EXPECT_EQ(body("block-2-0").position, before.position);
  EXPECT_GT(game->session().world().statistics().particles, 4 * particles);
  EXPECT_EQ(game->session().world().backend(), Backend::baseline);
  wait(30);
  EXPECT_TRUE(near(body("block-2-0").position, before.position, 1e-4));
}

TEST_F(Playing, ABadFileShowsItsErrorAndKeepsTheScene) {
  start(tower_scene(3));
  const std::uint64_t before = game->session().world().hash();
  const Folder folder;
  folder.write("bad.toml", "[[tower]]\nlevles = 3\n");
  game->attempt([&](game::Game& same) { same.load(folder.path("bad.toml")); });
  EXPECT_TRUE(mentions(game->take_notice(), "bad.toml:2"));
  EXPECT_EQ(game->session().world().hash(), before);
  folder.write("good.toml", "[[tower]]\nlevels = 2\n");
  game->load(folder.path("good.toml"));
  EXPECT_EQ(rules().levels().size(), 2);
}

TEST(Variation, IsSeededAndLeavesSomeBlocksLoose) {
  const TowerDef tower{.levels = 300, .variation = 0.00018};
  const auto extra = [](const BodyDef& block) { return std::get<Box>(block.shape).size.y - block_size.y; };
  double squares = 0;
  for (const BodyDef& block : blocks_of(tower, 1, 0)) squares += std::pow(extra(block), 2) / 900;
  EXPECT_NEAR(std::sqrt(squares), 0.00018, 0.00001);
  EXPECT_EQ(extra(blocks_of(tower, 1, 0)[5]), extra(blocks_of(tower, 1, 0)[5]));
  EXPECT_NE(extra(blocks_of(tower, 2, 0)[5]), extra(blocks_of(tower, 1, 0)[5]));

  World world(load_scene("jenga-game"), one_cpu);
  run(world, 1);
  std::vector<Instance> instances(instance_count(world));
  write_instances(world, Vec3(0), instances, Memory::host);
  EXPECT_GE(std::count_if(instances.begin() + 1, instances.end() - 3, [](const Instance& it) { return it.load == 0; }),
            5);
}

}  // namespace
}  // namespace clatter::test
