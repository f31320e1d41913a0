// Checkpoints: the same bits after a resume, files of every version, and damage.
#include <set>

#include "checkpoint/keys.hpp"
#include "tests/meshes.hpp"
#include "tests/stored.hpp"

namespace clatter::test {
namespace {

/// Every kind of thing that a checkpoint holds.
World eventful(const RunOptions& options, ContactModel contacts) {
  Scene scene = medley(4);
  scene.world.contacts = contacts;
  scene.world.sleep = true;
  BodyDef paddle = box("paddle", {0, 0.01, 0}, {0.01, 0.02, 0.1});
  paddle.is_kinematic = true;
  paddle.path =
      Path{{{0.13, Vec3(0.05, 0.01, 0), Quat(1, 0, 0.3, 0)}, {0.3, paddle.position, paddle.orientation}}, true, true};
  paddle.ignores = {"shy"};
  scene.bodies.push_back(paddle);
  scene.bodies.push_back(ball("doomed", {0, 1, 0}));
  scene.bodies.push_back(ball("driven", {0, 2, 0}));
  scene.bodies.push_back(ball("potted", {0, 3, 0}));
  scene.bodies.back().group = "shy";
  scene.pockets = {{"hole", {0, 2.9, 0}, 0.09}};
  scene.events = {
      {0.21, "doomed", Remove{}}, {0.05, "driven", Servo{{0.1, 0, 0}, {0, 1, 0}}}, {0.2, "driven", Torque{Vec3(1e-5)}}};
  return World(scene, options);
}

World resumed(const World& world, const RunOptions& options) {
  World copy({}, options);
  copy.restore(snapshot_from_bytes(to_bytes(world.snapshot())));
  return copy;
}

World opened(const std::string& bytes) {
  World world({}, one_cpu);
  world.restore(snapshot_from_bytes(bytes));
  return world;
}

std::string refusal_of(const std::string& bytes) {
  return message_of<InputError>([&] { static_cast<void>(snapshot_from_bytes(bytes)); });
}

using Resuming = OnBackend;

void expect_unbroken(Backend backend, ContactModel contacts) {
  World unbroken = eventful(one_cpu, contacts);
  World runaway_body = eventful({backend}, contacts);
  for (int frame = 0; frame < 16; ++frame) {
    for (World* world : {&unbroken, &runaway_body}) {
      if (frame == 3) world->remove(world->states()[0].id);
      if (frame == 4 || frame == 9) world->add(ball("", {0.3, 0.5 + frame, 0}));
      for (const BodyDef& body : frame == 7 ? world->scene().bodies : std::vector<BodyDef>()) {
        if (body.stiffness < 1) world->remove(id_of(*world, body.name));
      }
    }
    runaway_body = resumed(runaway_body, {backend});
    ASSERT_EQ(runaway_body.hash(), unbroken.hash()) << frame;
    unbroken.step();
    runaway_body.step();
  }
  EXPECT_EQ(runaway_body.hash(), unbroken.hash());
  EXPECT_EQ(runaway_body.pocketed().at(0).pocket, "hole");
  EXPECT_EQ(runaway_body.states().back().id, unbroken.states().back().id);
  EXPECT_EQ(runaway_body.name(runaway_body.add(ball("", Vec3(9)))), unbroken.name(unbroken.add(ball("", Vec3(9)))));
}

TEST_P(Resuming, AfterEveryStepAndEditEqualsAnUnbrokenRun) { expect_unbroken(GetParam(), ContactModel::patches); }
TEST_P(Resuming, OnParticlesToo) { expect_unbroken(GetParam(), ContactModel::particles); }

INSTANTIATE_TEST_SUITE_P(Backends, Resuming, testing::Values(Backend::cpu, Backend::emulated, Backend::cuda),
                         backend_name);

TEST(Checkpoint, EveryBuiltInSceneResumesExactly) {
  for (const std::string& name : built_in_scenes()) {
    Scene scene = load_scene(name);
    for (FillDef& fill : scene.fills) fill.count = std::min(fill.count, 40);
    World world(scene, one_cpu);
    run(world, 0.05);
    World copy = resumed(world, one_cpu);
    run(world, 0.05);
    run(copy, 0.05);
    EXPECT_EQ(copy.hash(), world.hash()) << name;
  }
}

TEST(Checkpoint, ASleepingTowerWakesAsItWouldHave) {
  Scene scene = tower_scene(4);
  scene.world.sleep = true;
  scene.events = {{1.1, "block-1-1", Pull{{0, 0, 0.2}}}};
  World world(scene, one_cpu);
  run(world, 1);
  World copy = resumed(world, one_cpu);
  EXPECT_EQ(copy.statistics().asleep, 12);
  run(world, 0.4);
  run(copy, 0.4);
  EXPECT_TRUE(to_bytes(copy.snapshot()) == to_bytes(world.snapshot()));
}

TEST(Checkpoint, AnEmptyWorldIsOneToo) {
  EXPECT_EQ(resumed(World({}, one_cpu), one_cpu).hash(), World({}, one_cpu).hash());
}

TEST(Checkpoint, DamageIsRefusedWithTheReason) {
  const std::string good = to_bytes(World(tower_scene(1), one_cpu).snapshot());
  for (std::size_t place = 0; place < good.size(); place += place < 30 ? 1 : 37) {
    std::string flipped = good;
    flipped[place] = flipped[place] == 'x' ? 'y' : 'x';
    EXPECT_THROW(static_cast<void>(snapshot_from_bytes(flipped)), InputError) << place;
    EXPECT_THROW(static_cast<void>(snapshot_from_bytes(good.substr(0, place))), InputError) << place;
  }
  EXPECT_TRUE(mentions(refusal_of(good.substr(0, good.size() - 5)), "cut short by 5 bytes"));
  EXPECT_TRUE(mentions(refusal_of(std::string(good).replace(99, 1, "\xee")), "checksum"));
  EXPECT_TRUE(mentions(refusal_of(std::string(good).erase(4, 1)), "as text"));
  EXPECT_TRUE(mentions(refusal_of("[world]"), "not a checkpoint"));
  EXPECT_TRUE(
      mentions(refusal_of(base::sealed({base::checkpoint_format.signature, "", 3}, "")), "version 3, which is newer"));
  EXPECT_TRUE(
      mentions(refusal_of(base::sealed(base::checkpoint_format, std::string(1'000'000, '\x91'))), "MessagePack"));
  EXPECT_TRUE(mentions(refusal_of(edited(good, [](checkpoint::Document& all) { all["planes"] = {77}; })),
                       "a plane is not valid"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { static_cast<void>(parse_scene(good)); }), "--resume"));
}

TEST(Checkpoint, AFailedWorldLeavesTheLastGoodFile) {
  const Folder folder;
  World world(tower_scene(1), one_cpu);
  save_checkpoint(world, folder.path("a"));
  world.push(id_of(world, "block-0-0"), {1e30, 0, 0}, Vec3(0));
  EXPECT_THROW(world.step(), SimulationError);
  EXPECT_THROW(save_checkpoint(world, folder.path("a")), SimulationError);
  EXPECT_EQ(load_checkpoint(folder.path("a"), one_cpu).frame(), 0);
  EXPECT_EQ(folder.files(), 1);
}

/// The file is `clatter run jenga-pull --seconds 0.6 --set tower.0.levels=8 --set world.spacing=0.0125 --save`, and is
/// never made again.
TEST(Checkpoint, VersionTwoGoesOnWithItsPullOnParticles) {
  World world({}, one_cpu);
  world.restore(snapshot_from_bytes(kept_bytes("version-2.clatter")));
  EXPECT_EQ(world.scene().world.contacts, ContactModel::particles);
  EXPECT_EQ(world.frame(), 36);
  const std::vector<BodyState> stored = world.states();
  EXPECT_NEAR(state_of(world, "block-6-1").position.x, 0.005, 1e-4);
  run(world, 0.2);
  EXPECT_NEAR(state_of(world, "block-6-1").position.x, 0.015, 1e-4);
  EXPECT_TRUE(near(world.state(stored[0].id).position, stored[0].position, 1e-4));
  EXPECT_GT(world.statistics().contact_particles, 300);
}

/// The file is `clatter run version-1.toml --save`, and is never made again. The values are those that it was saved
/// with.
TEST(Checkpoint, VersionOneOpensWholeWithItsSolverStateOrWithout) {
  const std::string stored = kept_bytes("version-1.clatter");
  for (const std::string& bytes : {stored, of_another_solver(stored)}) {
    World world = opened(bytes);
    const Scene scene = world.scene();
    const Scene original = expanded(load_scene(kept_path("version-1.toml"), {"world.contacts=patches"}));
    EXPECT_EQ(world.frame(), 30);
    EXPECT_EQ(checkpoint::Encoder()(scene.world), checkpoint::Encoder()(original.world));
    EXPECT_EQ(checkpoint::Encoder()(scene.view), checkpoint::Encoder()(original.view));
    EXPECT_EQ(checkpoint::Encoder()(scene.materials), checkpoint::Encoder()(original.materials));
    EXPECT_EQ(checkpoint::Encoder()(scene.pairs), checkpoint::Encoder()(original.pairs));
    EXPECT_EQ(checkpoint::Encoder()(scene.planes), checkpoint::Encoder()(original.planes));
    ASSERT_EQ(scene.bodies.size(), original.bodies.size() - 1);
    for (BodyDef body : scene.bodies) {
      const BodyDef& first = *std::ranges::find(original.bodies, body.name, &BodyDef::name);
      EXPECT_NEAR(inspect(body.shape).volume, inspect(first.shape).volume, 1e-12) << body.name;
      std::tie(body.position, body.orientation, body.velocity, body.angular_velocity, body.path) =
          std::tie(first.position, first.orientation, first.velocity, first.angular_velocity, first.path);
      EXPECT_EQ(checkpoint::Encoder()(body), checkpoint::Encoder()(first));
    }
    EXPECT_EQ(world.pocketed().at(0).body, "potted");
    EXPECT_EQ(scene.grains.at(0).grains.size(), 12U);
    EXPECT_TRUE(near(state_of(world, "cup").position, {0.2, 0.001, 0}, 2e-4));
    EXPECT_TRUE(near(state_of(world, "flyer").position, {0.5, 5 - g / 8, 1}, 1e-5));

    run(world, 0.5);  // the events and the path go on
    EXPECT_FALSE(world.find("doomed"));
    EXPECT_TRUE(near(state_of(world, "flyer").position, {1, 5 - g / 2, 1}, 1e-4));
    EXPECT_TRUE(near(state_of(world, "driven").position, {0.1, 1, -1}, 1e-4));
    EXPECT_TRUE(near(state_of(world, "paddle").position, {0.1, 0.5, 0}, 1e-6));
    EXPECT_TRUE(near(state_of(world, "block-1-1").position, {0, 0.0225, 0}, 3e-4));
    EXPECT_NEAR(state_of(world, "jelly").position.y, 0.015, 1e-3);
    for (const GrainsDef& group : world.grains()) EXPECT_NEAR(group.grains[0].position.y, 0.004, 5e-3);
  }
}

TEST(Checkpoint, AKeptOneInMidPullSpinsSleepsAndGoesOn) {
  World unbroken(load_scene(kept_path("16d2e3c/spinning.toml"), {"world.contacts=patches"}), one_cpu);
  run(unbroken, 1.3);  // the two in flight have yet to land, which would magnify any rounding
  const std::string stored = kept_bytes("16d2e3c/spinning.clatter");
  const std::string saved_again = to_bytes(opened(stored).snapshot());
  const std::vector<KeptRow> rows = kept_rows("16d2e3c/spinning.csv");
  ASSERT_EQ(rows.size(), 14U);
  for (const std::string& bytes : {stored, of_another_solver(stored), of_another_solver(saved_again)}) {
    World world = opened(bytes);
    EXPECT_EQ(world.scene().world.contacts, ContactModel::patches);
    for (const KeptRow& row : rows) expect_as_kept(world, row, 1e-7);
    EXPECT_TRUE(state_of(world, "sleeper").asleep);
    EXPECT_EQ(world.statistics().asleep, 1);

    run(world, 0.3);
    for (const char* name : {"tumbler", "ring", "paddle"}) {
      EXPECT_TRUE(near(state_of(world, name).position, state_of(unbroken, name).position, 1e-3)) << name;
      EXPECT_GT(std::abs(glm::dot(state_of(world, name).orientation, state_of(unbroken, name).orientation)), 0.9999)
          << name;
    }
    run(world, 0.2);
    EXPECT_NEAR(state_of(world, "top").angular_velocity.z, -5, 0.01);
    EXPECT_NEAR(state_of(world, "block-1-1").position.z, 0.045, 2e-4);
    run(world, 0.5);  // the pull ends at 1.6 s
    EXPECT_NEAR(state_of(world, "block-1-1").position.z, 0.05, 1e-3);
    EXPECT_TRUE(state_of(world, "sleeper").asleep);
    EXPECT_TRUE(near(state_of(world, "sleeper").position, {-0.5, 0.02, 0}, 5e-5));
  }
}

TEST(Checkpoint, TheContactsOfAKeptOneCarryTheTower) {
  if (checkpoint::solver_revision != 1) GTEST_SKIP() << "the contacts of this file are no longer read";
  const World world = opened(kept_bytes("16d2e3c/spinning.clatter"));
  double carried = 0;
  for (const Contact& contact : world.contacts()) {
    if (world.name(contact.second) != "floor" || !world.name(contact.first).starts_with("block")) continue;
    carried += contact.force.y;
    EXPECT_NEAR(contact.point.y, 0, 1e-4);
  }
  EXPECT_NEAR(carried, 9 * block_mass * g, 0.1 * block_mass * g);
}

TEST(Checkpoint, ASleeperWhoseContactsAreLostStillFallsWhenTheFloorGoes) {
  World world = opened(of_another_solver(kept_bytes("16d2e3c/spinning.clatter")));
  world.remove(id_of(world, "floor"));
  World copy = resumed(world, one_cpu);
  run(world, 0.1);
  run(copy, 0.1);
  EXPECT_NEAR(state_of(world, "sleeper").velocity.y, -0.1 * g, 1e-3);
  EXPECT_EQ(copy.hash(), world.hash());
}

TEST(Checkpoint, AKeptOneWithGrainsHasThemAsTheyWereAndGoesOn) {
  const std::string stored = kept_bytes("16d2e3c/grains.clatter");
  const std::vector<KeptRow> rows = kept_rows("16d2e3c/grains.csv");
  ASSERT_EQ(rows.size(), 20U);
  // The release's grains bounced otherwise, so the run to compare with starts from its rows.
  Scene scene = expanded(load_scene(kept_path("16d2e3c/grains.toml")));
  for (std::size_t i = 0; i < rows.size(); ++i)
    scene.grains[0].grains[i] = {rows[i].vector(2), rows[i].vector(5), rows[i].vector(8), rows[i].numbers.at(1)};
  World afresh(scene, one_cpu);
  afresh.step();
  for (const std::string& bytes : {stored, of_another_solver(stored)}) {
    World world = opened(bytes);
    const GrainsDef before = world.grains().at(0);
    EXPECT_EQ(before.name, "sand");
    ASSERT_EQ(before.grains.size(), rows.size());
    world.step();
    const std::vector<Grain> after = world.grains().at(0).grains;
    const std::vector<Grain> expected = afresh.grains().at(0).grains;
    double moved = 0;
    double missed = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Grain& grain = before.grains[i];
      EXPECT_EQ(grain.radius, rows[i].numbers.at(1));
      EXPECT_EQ(grain.position, rows[i].vector(2));
      EXPECT_EQ(grain.velocity, rows[i].vector(5));
      EXPECT_EQ(grain.angular_velocity, rows[i].vector(8));
      moved += glm::distance(expected[i].position, grain.position);
      missed += glm::distance(expected[i].position, after[i].position);
    }
    EXPECT_LT(missed, moved / 10);
  }
}

/// The maps of a document, by JSON pointer. Of a list, only its first element is looked into.
std::vector<checkpoint::Document::json_pointer> maps_in(const checkpoint::Document& document) {
  std::vector<checkpoint::Document::json_pointer> maps;
  for (std::vector<checkpoint::Document::json_pointer> ahead(1); !ahead.empty();) {
    const checkpoint::Document::json_pointer place = ahead.back();
    ahead.pop_back();
    const checkpoint::Document& value = document.at(place);
    if (value.is_array() && !value.empty()) ahead.push_back(place / 0);
    if (!value.is_object()) continue;
    maps.push_back(place);
    for (const auto& item : value.items()) ahead.push_back(place / item.key());
  }
  return maps;
}

/// With the next test, this shows that every key of every kept checkpoint is read.
TEST(Checkpoint, EveryKeptOneOpens) {
  int count = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(CLATTER_TEST_DATA)) {
    if (file.path().extension() != ".clatter") continue;
    EXPECT_GT(load_checkpoint(file, one_cpu).frame(), 0) << file;
    ++count;
  }
  EXPECT_GE(count, 3);
}

TEST(Checkpoint, AKeyThatIsNotReadOrIsMissingIsRefused) {
  Scene scene = tower_scene(1);
  scene.bodies = {{.shape = tetrahedron(0.05), .position = {1, 1, 0}}};
  const std::string good = to_bytes(World(scene, one_cpu).snapshot());
  const checkpoint::Document document = checkpoint::unpacked(base::unsealed(base::checkpoint_format, good));
  std::set<std::string> optional;
  for (const auto& place : maps_in(document)) {
    const std::string refusal = refusal_of(edited(good, [&](checkpoint::Document& all) { all[place]["novel"] = 1; }));
    EXPECT_TRUE(mentions(refusal, R"(the key "novel")") || mentions(refusal, "a kind of shape")) << place;
    if (place.to_string().starts_with("/solver")) continue;  // it gains keys often
    for (const auto& item : document[place].items()) {
      if (mentions(refusal_of(edited(good, [&](checkpoint::Document& all) { all[place].erase(item.key()); })),
                   "nothing was thrown"))
        optional.insert((place / item.key()).to_string());
    }
  }
  EXPECT_EQ(optional, (std::set<std::string>{"/bodies/0/asleep",
                                             "/bodies/0/definition/PlaneDef/colour",
                                             "/bodies/0/definition/PlaneDef/surface_velocity",
                                             "/bodies/0/id_tag",
                                             "/bodies/0/mass",
                                             "/cameras",
                                             "/joints",
                                             "/joint_records",
                                             "/world/step_rate",
                                             "/commands",
                                             "/emitters",
                                             "/grains/grains/gone",
                                             "/grains/grains/serial",
                                             "/grains/groups/after_lead",
                                             "/lights",
                                             "/materials/0/cohesion",
                                             "/meshes/0/fixed_roles",
                                             "/meshes/0/paint",
                                             "/meshes/0/weighs_as_union",
                                             "/release",
                                             "/sinks",
                                             "/view/fov",
                                             "/world/contacts",
                                             "/world/tolerance"}));
  EXPECT_TRUE(
      mentions(refusal_of(edited(good, [](checkpoint::Document& all) { all["solver"]["bodies"].erase("spin"); })),
               R"(Body lacks the key "spin")"));
}

}  // namespace
}  // namespace clatter::test
