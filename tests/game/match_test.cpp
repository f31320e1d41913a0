// Scores, turns, the computer, and saved games.
#include "game/framer.hpp"
#include "game/saved_game.hpp"
#include "game/scores.hpp"
#include "tests/game/playing.hpp"
#include "tests/stored.hpp"

namespace clatter::test {
namespace {

using game::Ending;
using game::Players;

TEST_F(Playing, DeleteIsRefusedByTheRules) {
  start(tower_scene(5));
  draw("block-1-1");
  game->remove();
  EXPECT_TRUE(mentions(game->take_notice(), "only by hand"));
  EXPECT_TRUE(game->session().body("block-1-1"));
  game->enforce_rules(false);
  game->remove();
  EXPECT_FALSE(game->session().body("block-1-1"));
  game->enforce_rules(true);
  EXPECT_TRUE(tally().practice);
}

TEST_F(Playing, ADropCostsAPointAndTheThirdLoses) {
  start(tower_scene(6), Players::two);
  draw("block-0-1");  // which only slides onto the table
  game->release();
  wait(30);
  EXPECT_EQ(tally().drops[0], 0);
  for (int drop = 1; drop <= 3; ++drop) {
    EXPECT_FALSE(tally().over());
    point_at(grab("block-0-1") + Vec3(0, 0.05, 0));
    wait(40);
    game->release();
    wait(60);
    EXPECT_EQ(tally().score(), -drop);
  }
  EXPECT_EQ(tally().ending, Ending::dropped);
  EXPECT_EQ(tally().winner(), 1);
}

TEST_F(Playing, TwoTakeTurnsAndTheLastToTouchAFallingTowerLoses) {
  start(tower_scene(7), Players::two);
  ASSERT_TRUE(play("block-2-1"));
  EXPECT_EQ(tally().turn(), 1);
  EXPECT_EQ(tally().toucher, 0);
  point_at(grab("block-2-0") + Vec3(0.11, 0, 0));
  ASSERT_TRUE(play_until([&] { return tally().over(); }));
  EXPECT_EQ(tally().winner(), 0);
  EXPECT_EQ(tally().drops, (std::array{0, 0}));
}

TEST_F(Playing, ATowerThatIsDraggedWholeHasNotFallen) {
  Scene scene = tower_scene(5);
  scene.materials.push_back({.name = "ice", .friction = 0.001});
  scene.planes[0].material = "ice";
  start(scene);
  point_at(grab("block-0-1") + Vec3(0.1, 0, 0));
  wait(150);
  game->release();
  ASSERT_GT(body("block-4-1").position.x, 0.08);
  EXPECT_FALSE(tally().over());
  EXPECT_EQ(rules().drawn(), "");
}

TEST_F(Playing, TheComputerAnswersAMoveAndUndoTakesBothBack) {
  start(quiet_tower(5), Players::computer);
  ASSERT_TRUE(play("block-1-1"));
  EXPECT_TRUE(mentions(game->refusal("block-2-1").value_or(""), "computer's turn"));
  EXPECT_THROW(game->throw_ball(camera, {0, 0}), InputError);
  ASSERT_TRUE(play_until([&] { return rules().moves() == 2; }));
  EXPECT_EQ(std::ranges::count(rules().levels().at(5), ""), 1);
  EXPECT_FALSE(tally().over() || tally().computers_turn());
  game->undo();
  EXPECT_EQ(rules().moves(), 0);
  EXPECT_TRUE(tally().practice);
}

TEST_F(Playing, TheComputerConcedesWhenNoBlockMayBeTaken) {
  start(quiet_tower(1), Players::demo);
  ASSERT_TRUE(play_until([&] { return tally().over(); }));
  EXPECT_EQ(tally().ending, Ending::conceded);
}

TEST_F(Playing, AHintRehearsesItsBestAndPutsALooseBlockFirst) {
  start(load_scene("jenga-game", {"world.seed=7"}));
  ASSERT_TRUE(play_until([&] { return game->at_rest(); }));
  game->ask_for_hint();
  EXPECT_EQ(game->hint().untried, 51);
  game->think(true);
  ASSERT_EQ(game->hint().ranking.size(), 51);
  const game::Advice best = game->hint().ranking[0];
  EXPECT_TRUE(best.rehearsed && !best.fell);
  EXPECT_NEAR(best.force, 0.4 * block_mass * g, 0.01);
  EXPECT_EQ(game->marks().ghosts.size(), 5);
  EXPECT_TRUE(near(game->marks().ghosts[0].position, body(best.block).position, 1e-9));
}

TEST_F(Playing, ASeedGivesItsTowerAgain) {
  start(load_scene("jenga-game", {"tower.0.levels=3"}));
  const auto tower_of = [&](long long seed) {
    game->new_game(seed, Players::solo);
    return game->session().world().hash();
  };
  const std::uint64_t first = tower_of(5);
  EXPECT_NE(tower_of(6), first);
  EXPECT_EQ(tower_of(5), first);
  (*game).reset();
  EXPECT_EQ(game->session().world().hash(), first);
  EXPECT_EQ(tally().seed, 5);
}

TEST_F(Playing, ASavedGameOpensWithItsRulesMovesAndTurnEvenWithABlockInTheHand) {
  start(load_scene("jenga-game", {"tower.0.levels=6", "world.contacts=patches"}));
  game->new_game(9, Players::two);
  const std::uint64_t fresh = game->session().world().hash();
  wait(20);
  ASSERT_TRUE(play(loosest()));
  draw(loosest());
  const Folder folder;
  game::save_game(game->session().world(), game->rules(), folder.path("a.clatter"));
  game->save_recording(folder.path("a.replay"));
  EXPECT_EQ(load_checkpoint(folder.path("a.clatter"), one_cpu).hash(), game->session().world().hash());
  const game::Rules saved = rules();

  for (const char* name : {"a.clatter", "a.replay"}) {
    SCOPED_TRACE(name);
    game = std::make_unique<game::Game>("", Scene{}, one_cpu);
    game->load(folder.path(name));
    if (game->replayed_step()) game->toggle_replay();
    EXPECT_TRUE(tally() == saved.tally());
    EXPECT_EQ(tally().turn(), 1);
    EXPECT_EQ(rules().levels(), saved.levels());
    wait(60);
    game->carry();
    EXPECT_TRUE(play_until([&] { return tally().score() == 2; }));
    (*game).reset();
    EXPECT_EQ(game->session().world().hash(), fresh);
  }

  for (const auto& [key, value] : {std::pair("levels", 2), {"laid_on_top", 0}, {"levels", -1}}) {
    const auto spoil = [&, key = key, value = value](checkpoint::Document& all) { all["game"][key] = value; };
    folder.write("b.clatter", edited(folder.read("a.clatter"), spoil));
    EXPECT_TRUE(mentions(message_of<InputError>([&] { game->load(folder.path("b.clatter")); }), "state of the game"));
  }
}

/// They were saved by F5 and F6 in `clatter view --seed 11 --players two`, with four levels on patches, after a tap on
/// block-1-1 and a move of block-0-1.
TEST_F(Playing, TheKeptGamesOpenAndGoOn) {
  for (const char* name : {"version-2-game.clatter", "version-2-game.replay"}) {
    SCOPED_TRACE(name);
    game = std::make_unique<game::Game>("", Scene{}, one_cpu);
    game->load(kept_path(name));
    if (game->replayed_step()) {
      EXPECT_EQ(rules().moves(), 0);
      game->toggle_replay();
    }
    EXPECT_TRUE((tally() == game::Tally{.seed = 11, .players = Players::two, .moves = 1}));
    EXPECT_EQ(rules().levels().at(4), (game::Rules::Level{"", "block-0-1", ""}));
    EXPECT_TRUE(near(body("block-0-1").position, {0, 0.068, 0}, 0.001));
    EXPECT_TRUE(game->refusal("block-3-0"));
    EXPECT_FALSE(game->refusal("block-2-0"));
  }
}

TEST_F(Playing, AReplayJumpsFromMoveToMoveAndSkipsByPoses) {
  start(tower_scene(6));
  std::vector<int> ends;
  for (const char* name : {"block-1-1", "block-3-1"}) {
    ASSERT_TRUE(play(name));
    ends.push_back(game->recorded_steps());
  }
  wait(10);
  for (const int expected : {ends[1], ends[0], 0, 0}) {
    game->jump(false);
    EXPECT_EQ(game->replayed_step(), expected);
  }
  game->jump(true);
  EXPECT_EQ(rules().moves(), 1);
  game->scrub(ends[0] + 100);
  const std::vector<BodyState> exact = game->session().world().states();
  game->scrub(ends[0]);
  for (int i = 0; i < 10; ++i) game->skip(10);
  EXPECT_LT(furthest(game->session().world(), exact), 1e-7);
}

TEST_F(Playing, AFallIsFollowedAndShownAgainOnce) {
  start(quiet_tower(7));
  ASSERT_TRUE(play("block-2-1"));
  render::Camera seen;
  seen.frame(game->extent());
  const render::Camera standing = seen;
  game::Framer framer(seen, true);
  const auto follow = [&] {
    for (int i = 0; i < 200; ++i) framer.update(seen, game::subject_of(game->session().world(), rules()), 0.02);
  };
  follow();
  EXPECT_TRUE(seen == standing);
  point_at(grab("block-2-0") + Vec3(0.11, 0, 0));
  ASSERT_TRUE(play_until([&] { return game->in_excerpt(); }));
  EXPECT_FALSE(rules().fallen());
  ASSERT_TRUE(play_until([&] { return !game->in_excerpt(); }));
  EXPECT_TRUE(rules().fallen());
  EXPECT_FALSE(play_until([&] { return game->replayed_step() || game->paused(); }, 200));
  follow();
  EXPECT_LT(seen.target.y, 0.03);
  const Folder folder;
  game::save_game(game->session().world(), game->rules(), folder.path("a.clatter"));
  game::Game other("", {}, one_cpu);
  other.load(folder.path("a.clatter"));
  EXPECT_FALSE(other.hand());
  game->undo();
  follow();
  EXPECT_TRUE(near(seen.eye(), standing.eye(), 0.001));
}

TEST_F(Playing, ItRestsOnlyWhenAStepWouldChangeNothing) {
  start(quiet_tower(8));
  ASSERT_TRUE(play_until([&] { return game->at_rest(); }));
  game->enforce_rules(false);
  for (const char* name : {"block-1-0", "block-1-1"}) {
    grab(name);
    game->remove();
    ASSERT_TRUE(play_until([&] { return game->at_rest(); }));
  }
  EXPECT_TRUE(rules().fallen());

  start(quiet_tower(2));
  game->throw_ball({.target = {0.3, 0, 0}, .distance = 0.5, .yaw = 0}, {640, 360});
  EXPECT_TRUE(play_until([&] { return game->at_rest(); }));

  Scene later = quiet_tower(2);
  later.events.push_back({3, "block-1-1", Remove{}});
  start(later);
  ASSERT_TRUE(play_until([&] { return game->at_rest(); }));
  EXPECT_FALSE(game->session().body("block-1-1"));
}

/// Whatever is pressed in whatever order, the game goes on, and its recording opens as it was left.
TEST_F(Playing, RandomPlayLeavesAGameThatCanBeSaved) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    start(quiet_tower(5), static_cast<Players>(seed % 4));
    camera = {{0, 0.05, 0}, 0.5, random.between(0, 360), 20};
    const auto pixel = [&] { return camera.project(Vec3(0, 0.05, 0) + random.vector(1) * Vec3(0.05, 0.06, 0.05)); };
    const auto coin = [&] { return random.between(0, 1) < 0.5; };
    const auto seldom = [&] { return random.between(0, 1) < 0.25; };
    const std::vector<std::function<void(game::Game&)>> actions{
        [&](game::Game& it) { it.press(camera, pixel(), coin() ? Drag::pull : static_cast<Drag>(seed % 4)); },
        [&](game::Game& it) { it.press(camera, pixel(), Drag::pull); },
        [&](game::Game& it) { it.drag(camera, pixel() + glm::dvec2(random.between(-200, 200), 0)); },
        [&](game::Game& it) { it.drag(camera, pixel()); },
        [&](game::Game& it) { it.set_paused(seldom()); },
        [&](game::Game& it) { it.enforce_rules(!seldom()); },
        [&](game::Game& it) { it.listen(coin()); },
        [&](game::Game& it) { it.launch({}); },
        [&](game::Game& it) { it.throw_ball(camera, pixel() + 90.0); },
        [&](game::Game& it) { it.replayed_step() || seldom() ? it.toggle_replay() : it.undo(); },
        [&](game::Game& it) { it.replayed_step() ? it.jump(coin()) : it.carry(); },
        &game::Game::release,
        &game::Game::carry,
        &game::Game::undo,
        &game::Game::remove,
        &game::Game::ask_for_hint};
    for (int i = 0; i < 60; ++i) {
      game->attempt(actions.at(static_cast<std::size_t>(random.between(0, static_cast<double>(actions.size())))));
      if (!game->paused()) play_until([] { return false; }, static_cast<int>(random.between(0, 40)));
      EXPECT_LE(game->marks().ghosts.size(), 6);
      EXPECT_TRUE(game::report_on(*game).tally == tally());
    }
    if (game->replayed_step()) game->toggle_replay();
    game->step();
    const Folder folder;
    game->save_recording(folder.path("a.replay"));
    game::Game other("", {}, one_cpu);
    other.load(folder.path("a.replay"));
    other.toggle_replay();
    EXPECT_TRUE(game::report_on(other).tally == tally());
    EXPECT_EQ(furthest(other.session().world(), game->session().world().states()), 0);
  }
}

TEST(Scores, OnlyABetterOneIsKeptAndABadFileIsLeftAlone) {
  const Folder folder;
  const std::string file = folder.path("new/scores.json");
  EXPECT_EQ(game::best_score(file, "tall").score, 0);
  game::offer_score(file, "tall", {5, 77});
  game::offer_score(file, "short", {2, 1});
  EXPECT_EQ(game::offer_score(file, "tall", {4, 3}).seed, 77);
  EXPECT_EQ(game::best_score(file, "short").score, 2);
  for (const char* bad : {"{\"tall\": ", "[1]", "{\"tall\": 3}", ""}) {
    folder.write("bad.json", bad);
    EXPECT_TRUE(mentions(message_of<InputError>([&] { game::offer_score(folder.path("bad.json"), "tall", {9, 1}); }),
                         "bad.json: this is not a file of scores"));
    EXPECT_EQ(folder.read("bad.json"), bad);
  }
}

}  // namespace
}  // namespace clatter::test
