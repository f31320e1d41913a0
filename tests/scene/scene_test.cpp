// Scene files as people write them, and with their mistakes.
#include <algorithm>

#include "tests/support.hpp"

namespace clatter::test {
namespace {

constexpr std::string_view good = R"([world]
sleep = false
[material.wood]
friction = 0.4
[[plane]]
normal = [0, 1, 0]
[[body]]
name = "a"
shape = "box"
size = [0.075, 0.015, 0.025]
position = [0, 0.1, 0]
material = "wood"
)";

std::string with(const std::string& from, const std::string& to) {
  std::string text(good);
  for (std::size_t i = text.find(from); i != std::string::npos; i = text.find(from, i + to.size()))
    text.replace(i, from.size(), to);
  return text;
}

std::string plus(const std::string& more) { return std::string(good) + more; }

std::string refusal(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return message_of<InputError>([&] { static_cast<void>(parse_scene(text, "s.toml", overrides)); });
}

TEST(SceneFile, EveryKeyArrives) {
  const Scene scene = parse_scene(R"(
    world = {gravity = [1, 2, 3], spacing = 0.004, substeps = 64.0, sleep = false, seed = 7, duration = 2, shape_matching = "Particles"}
    material."oak.dry" = {density = 700, friction = 0.3, restitution = 0.2, rolling_friction = 0.01}
    pair = [{materials = ["oak.dry", "oak.dry"], restitution = 1}]
    plane = [{name = "p", point = [0, -1, 0], normal = [0, 2, 0], material = "oak.dry"}]
    tower = [{name = "t", levels = 2, block = [3, 0.5, 1], gap = 0.1, position = [9, 0, 0], material = "oak.dry"}]
    event = [{time = 1, body = "t-1-2", action = "PULL", velocity = [1, 0, 0], duration = 2, max_force = 3},
             {body = "b", action = "force", force = [4, 5, 6]}, {body = "p", action = "remove"}]
    [[body]]
    name = "b"
    shape = "sphere"
    radius = 0.02
    orientation = [4, 3, 2, 1]
    velocity = [1, 0, 0]
    angular_velocity = [0, 2, 0]
    mass = 3
    inertia = [4, 5, 6])",
                                  "s.toml", {"world.spacing=0.05"});
  EXPECT_EQ(std::tuple(scene.world.gravity, scene.world.spacing, scene.world.substeps, scene.world.sleep,
                       scene.world.seed, scene.world.duration, scene.world.shape_matching),
            std::tuple(Vec3(1, 2, 3), 0.05, 64, false, 7, 2, ShapeMatching::particles));
  const MaterialDef& oak = scene.materials.at(0);
  EXPECT_EQ(std::tuple(oak.name, oak.density, oak.friction, oak.restitution, oak.rolling_friction),
            std::tuple("oak.dry", 700, 0.3, 0.2, 0.01));
  EXPECT_EQ(std::tuple(scene.pairs.at(0).restitution, scene.pairs[0].friction.has_value()), std::tuple(1.0, false));
  EXPECT_EQ(std::tuple(scene.planes.at(0).point, scene.planes[0].normal), std::tuple(Vec3(0, -1, 0), Vec3(0, 2, 0)));
  const TowerDef& tower = scene.towers.at(0);
  EXPECT_EQ(std::tuple(tower.levels, tower.block, tower.gap, tower.position.x), std::tuple(2, Vec3(3, 0.5, 1), 0.1, 9));
  const BodyDef& body = scene.bodies.at(0);
  EXPECT_EQ(std::tuple(body.orientation.w, body.orientation.z, body.velocity.x, body.angular_velocity.y, body.mass,
                       body.inertia),
            std::tuple(4, 1, 1, 2, 3.0, Vec3(4, 5, 6)));
  const Pull& pull = std::get<Pull>(scene.events.at(0).action);
  EXPECT_EQ(std::tuple(scene.events[0].time, pull.velocity.x, pull.duration, pull.max_force), std::tuple(1, 1, 2, 3));
  EXPECT_EQ(std::get<Force>(scene.events.at(1).action).force, Vec3(4, 5, 6));
}

TEST(SceneFile, OrdinarySpellingsGiveTheSameWorld) {
  const auto hash = [](const std::string& text) {
    World world(parse_scene(text), one_cpu);
    run(world, 0.2);
    return world.hash();
  };
  const std::string brackets(100, '[');
  for (const std::string& text :
       {with("\n", "\r\n"), "\xef\xbb\xbf" + plus(""), with("\"box\"", "'BOX'"), with("0.075", "7.5e-2"),
        with(" = ", "\t=\t"), plus("# " + brackets), with("\"a\"", R"("\")" + brackets + "\""),
        with("\"a\"", "'''" + brackets + "\n''''")}) {
    EXPECT_EQ(hash(text), hash(plus(""))) << text;
  }
}

TEST(SceneFile, MistakesAreNamedWithLineKeyAndRemedy) {
  const std::string event = "[[event]]\nbody = \"a\"\n";
  const std::vector<std::array<std::string, 3>> cases{
      {with("friction", "fricton"), "s.toml:4: material.wood.fricton", "did you mean \"friction\""},
      {with("[world]", "[World]"), "s.toml:1: World", "did you mean \"world\""},
      {with("0.4", "-1"), "s.toml:4: material.wood.friction", "from 0"},
      {with("0.4", "\"0.4\""), "s.toml:4: material.wood.friction", "no quotes"},
      {with("0.4", "0,4"), "s.toml:4:", "with a point"},
      {with("0.4", ".4"), "s.toml:4:", "both sides"},
      {with("0.1,", "0,1,"), "s.toml:11: body.0.position", "with a point"},
      {with("0.1", "nan"), "s.toml:11: body.0.position", "nan"},
      {with("0.015", "0"), "s.toml:10: body.0.size", "from 1e-06"},
      {with("size", "radius"), "s.toml:10: body.0.radius", "takes size"},
      {with("size =", "# size ="), "s.toml:7: body.0.size", "missing"},
      {with("box", "cube"), "s.toml:9: body.0.shape", "\"sphere\""},
      {with("\"box\"", "“box”"), "s.toml:9:", "straight quotes"},
      {with("\"a\"", "\"Kl\xf6tzchen\""), "s.toml:8:", "UTF-8"},
      {with("[0, 1, 0]", "[0, 0, 0]"), "s.toml:6: plane.0.normal", "zero"},
      {with("\"wood\"", "\"wod\""), "s.toml:12: body.0.material", "did you mean \"wood\""},
      {with("[[plane]]", "[plane]"), "s.toml:5: plane", "[[plane]]"},
      {with("[material.wood]", "[material]"), "s.toml:4: material.friction", "[material.wood]"},
      {with("sleep = false", "spacing = 1e-5"), "s.toml:2: world.spacing", "larger spacing"},
      {with("sleep = false", "substeps = 1.5"), "s.toml:2: world.substeps", "whole number"},
      {plus("inertia = [1, 1, 3]"), "s.toml:13: body.0.inertia", "other two"},
      {plus("static = true\nvelocity = [1, 0, 0]"), "s.toml:14: body.0.velocity", "static"},
      {plus("static = true\n" + event + "action = \"force\"\nforce = [1, 0, 0]"), "s.toml:15: event.0.body", "static"},
      {plus(event + "action = \"pull\"\nvelocity = [0, 0, 0]"), "s.toml:16: event.0.velocity", "direction"},
      {plus("[[event]]\nbody = \"\\u001b[2J\"\naction = \"remove\""), "s.toml:14: event.0.body", R"("\x1b[2J")"},
      {plus("[[body]]\nname = \"a\"\nshape = \"sphere\"\nradius = 1"), "s.toml:14: body.1.name", "its own name"},
      {plus("[[tower]]\nlevels = 1000000\n[[tower]]\nlevels = 1000000"), "s.toml:16: tower.1.levels", "4000000 bodies"},
      {"x = " + std::string(100000, '['), "s.toml:1:", "32 levels"},
      {std::string("\xff\xfe[\0w\0", 6), "s.toml:1:", "UTF-16"},
      {with("\n", "\r"), "s.toml:1:", "line ends"},
  };
  for (const auto& [text, place, remedy] : cases) {
    const std::string message = refusal(text);
    EXPECT_TRUE(mentions(message, place));
    EXPECT_TRUE(mentions(message, remedy));
  }
}

TEST(SceneFile, LongDottedKeysAreRefusedBeforeTheyAreParsed) {
  std::string key = "a";
  for (int i = 0; i < 100000; ++i) key += ".a";
  EXPECT_TRUE(mentions(refusal("[" + key + "]"), "32 levels"));
  EXPECT_TRUE(mentions(refusal(plus(""), {key + "=1"}), "KEY=VALUE"));
}

TEST(SceneFile, AnyDamageIsReadOrRefused) {
  Random random(8);
  const std::string_view letters = "[]{}=\"'.,#\n-0e\\ a\xc3";
  int refused = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    std::string text(good);
    const auto pick = [&](std::size_t size) {
      return static_cast<std::size_t>(random.between(0, static_cast<double>(size)));
    };
    const std::size_t place = pick(text.size());
    const std::size_t length = pick(trial % 10 == 0 ? text.size() : 3);
    text.replace(place, length, 1, letters[pick(letters.size())]);
    refused += refusal(text).starts_with("s.toml") ? 1 : 0;  // any other exception fails the test
  }
  EXPECT_GT(refused, 1000);
}

TEST(Overrides, ReachTablesListsAndNamedBodies) {
  const Scene scene = parse_scene(
      good, "s.toml",
      {"world.gravity=[0, 0, -1]", "material.wood.density = 5", "body.a.position.1=7", "body.0.name=it's b"});
  EXPECT_EQ(scene.world.gravity, Vec3(0, 0, -1));
  EXPECT_EQ(scene.materials[0].density, 5);
  EXPECT_EQ(scene.bodies[0].position, Vec3(0, 7, 0));
  EXPECT_EQ(scene.bodies[0].name, "it's b");
}

TEST(Overrides, ChooseTheContactModel) {
  const auto model = [](const std::string& word) {
    return parse_scene(good, "s.toml", {"world.contacts=" + word}).world.contacts;
  };
  EXPECT_EQ(parse_scene(good).world.contacts, ContactModel::automatic);
  EXPECT_EQ(model("auto"), ContactModel::automatic);
  EXPECT_EQ(model("patches"), ContactModel::patches);
  EXPECT_EQ(model("particles"), ContactModel::particles);
  EXPECT_TRUE(mentions(refusal(plus(""), {"world.contacts=particle"}), "particles"));
}

TEST(Overrides, AreBlamedForTheirOwnMistakes) {
  for (const char* wrong : {"world.spacing=-1", "world.spaceing=1", "wrld.spacing=1", "body.3.mass=1", "body.mass=1",
                            "material.oak.friction=1", "world.sleep.x=1", "world.gravity=[0,", "world.spacing",
                            "world.spacing=", "tower.0.levels=3"}) {
    EXPECT_TRUE(mentions(refusal(plus(""), {wrong}), std::string("--set \"") + wrong));
  }
}

TEST(SceneSource, BuiltInScenesLoadAndOtherNamesAreExplained) {
  EXPECT_EQ(std::ranges::count(built_in_scenes(), "jenga"), 1);
  for (const std::string& name : built_in_scenes()) EXPECT_TRUE(load_scene(name).warnings.empty()) << name;
  const Folder folder;
  folder.write("huge.toml", "");
  std::filesystem::resize_file(folder.path("huge.toml"), limits::scene_file_bytes + 1);
  const auto refused = [](const std::string& path) {
    return message_of<InputError>([&] { static_cast<void>(load_scene(path)); });
  };
  EXPECT_TRUE(mentions(refused("jenga-pul"), "did you mean \"jenga-pull\""));
  EXPECT_TRUE(mentions(refused(folder.path("")), "folder"));
  EXPECT_TRUE(mentions(refused(folder.path("huge.toml")), "64 MiB"));
}

}  // namespace
}  // namespace clatter::test
