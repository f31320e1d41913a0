// URDF files, and the messages for bad joints.
#include <fmt/format.h>

#include "tests/joints.hpp"

namespace clatter::test {
namespace {

std::string urdf_link(const std::string& name, const std::string& more = "") {
  return fmt::format(R"(<link name="{}"><inertial><origin xyz="0.1 0 0"/><mass value="2"/>)"
                     R"(<inertia ixx="0.01" iyy="0.02" izz="0.025" ixy="0" ixz="0" iyz="0"/></inertial>{}</link>)"
                     "\n",
                     name, more);
}

std::string urdf_joint(const std::string& parent, const std::string& child, const std::string& type,
                       const std::string& more = "") {
  return fmt::format(R"(<joint name="to_{1}" type="{2}"><parent link="{0}"/><child link="{1}"/>{3}</joint>)"
                     "\n",
                     parent, child, type, more);
}

/// Its first element is on line 3.
Scene robot_scene(const Folder& folder, const std::string& elements, const std::string& keys = "") {
  folder.write("r.urdf", "<robot name=\"r\">\n<link name=\"base\"/>\n" + elements + "</robot>");
  return parse_scene("[[robot]]\nfile = 'r.urdf'\n" + keys, folder.path("scene.toml"));
}

TEST(Robots, HaveTheFilesFramesInertiasLimitsAndDamping) {
  const Folder folder;
  std::string link = urdf_link("a");
  link.replace(link.find("xyz="), 0, R"(rpy="0 0 0.7853981633974483" )");
  const Scene scene = robot_scene(
      folder,
      link +
          urdf_joint(
              "base", "a", "revolute",
              R"(<origin xyz="1 2 3"/><axis xyz="1 0 0"/><limit lower="0.25" upper="1" effort="3" velocity="9"/><dynamics damping="0.03"/>)"),
      "motor = 'torque'");
  World world(scene, one_cpu);
  EXPECT_TRUE(near(state_of(world, "r/a").position, {1, 3, -2}, 1e-12));
  EXPECT_TRUE(near(world.centre_of_mass(state_of(world, "r/a")), {1.1, 3, -2}, 1e-12));
  EXPECT_NEAR(joint_of(world, "r/to_a").position, 0.25, 1e-12);
  world.set_joint_targets(std::vector<std::string>{"r/to_a"}, std::array{100.0});
  run(world, 0.05);
  EXPECT_NEAR(joint_of(world, "r/to_a").velocity, 100 * (1 - std::exp(-0.05 * 0.03 / 0.015)), 0.01);
  run(world, 0.1);
  EXPECT_NEAR(joint_of(world, "r/to_a").position, 1, 1e-6);
}

TEST(Robots, FindMeshesInPackagesAndNameWhatTheyLeaveOut) {
  const Folder folder;
  std::filesystem::create_directories(folder.path("elsewhere/parts/meshes"));
  folder.write("elsewhere/parts/meshes/t.obj",
               "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  const std::string elements =
      urdf_link(
          "a",
          R"(<visual><geometry><mesh filename="a.dae"/></geometry></visual>)"
          R"(<collision><geometry><mesh filename="package://parts/meshes/t.obj" scale="0.1 -0.2 0.3"/></geometry></collision>)") +
      urdf_joint("base", "a", "continuous", R"(<safety_controller k_velocity="1"/>)") + "<gazebo/>\n";
  EXPECT_TRUE(mentions(message_of<InputError>([&] { robot_scene(folder, elements); }),
                       R"(r.urdf:3: link "a": "package://parts)"));
  const Scene scene = robot_scene(folder, elements, "packages = ['elsewhere']");
  EXPECT_NEAR(inspect(scene.robots[0].bodies[1].shape).volume, 0.001, 1e-9);
  ASSERT_EQ(scene.warnings.size(), 3U);
  EXPECT_TRUE(mentions(scene.warnings[0], "r.urdf:5: <gazebo>"));
  EXPECT_TRUE(mentions(scene.warnings[1], "r.urdf:4: <safety_controller>"));
  EXPECT_TRUE(mentions(scene.warnings[2], R"(r.urdf:3: link "a": its <visual> is left out)"));
}

TEST(Robots, AnInertiaThatNoBodyHasIsMendedWithAWarning) {
  const Folder folder;
  std::string link = urdf_link("a");
  link.replace(link.find("0.025"), 5, "0.035");
  const Scene scene = robot_scene(folder, link + urdf_joint("base", "a", "continuous"));
  EXPECT_TRUE(mentions(scene.warnings.at(0), R"(r.urdf:3: link "a": no body has its <inertia>)"));
  EXPECT_TRUE(near(scene.robots[0].bodies[1].inertia.value_or(Vec3(0)), {0.015, 0.025, 0.04}, 1e-12));
}

TEST(Robots, AFreeOneStandsOnAMasslessFootAndItsWheelStaysRound) {
  const Folder folder;
  const Scene scene = robot_scene(
      folder,
      urdf_link("body") + urdf_joint("base", "body", "fixed") +
          R"(<link name="foot"><collision><origin xyz="0.1 0 -0.1"/><geometry><box size="0.4 0.4 0.02"/></geometry></collision></link>)" +
          urdf_joint("body", "foot", "fixed") +
          urdf_link(
              "wheel",
              R"(<collision><origin xyz="0.1 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.05" length="0.02"/></geometry></collision>)") +
          urdf_joint("body", "wheel", "continuous"),
      "fixed = false\nposition = [0, 0.12, 0]\n[[plane]]");
  const BodyDef& wheel = scene.robots[0].bodies[3];
  EXPECT_TRUE(std::holds_alternative<Cylinder>(wheel.shape));
  World world(scene, one_cpu);
  run(world, 2);
  EXPECT_NEAR(state_of(world, "r/base").position.y, 0.11, 5e-4);
  EXPECT_TRUE(state_of(world, "r/foot").asleep);
  EXPECT_TRUE(is_calm(world));
}

TEST(Robots, AFaultInTheFileIsGivenWithItsLine) {
  const std::string link = urdf_link("a");
  const std::string limit = R"(<limit lower="1" upper="-1" effort="1" velocity="1"/>)";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<link name=\"a\"/>\n" + urdf_joint("base", "a", "continuous"), R"(r.urdf:3: link "a": it moves, and neither)"},
      {link + urdf_joint("base", "a", "continuous", R"(<axis xyz="0 0 0"/>)"), R"(r.urdf:4: joint "to_a": axis)"},
      {link + urdf_joint("base", "a", "revolute", limit),
       R"(r.urdf:4: joint "to_a": limits: they are in the wrong order)"},
      {link + urdf_joint("bsae", "a", "fixed"), R"(r.urdf:4: the joint's <parent> is "bsae")"},
      {link + urdf_joint("base", "a", "revolute"),
       "r.urdf:4: Joint [to_a] is of type REVOLUTE but it does not specify limits"},
      {link + urdf_joint("base", "a", "planar"), "r.urdf:4: planar joints are not supported"},
      {link + urdf_joint("base", "a", "continuous", R"(<mimic joint="b"/>)"), R"(r.urdf:4: joint "to_a" mimics "b")"},
      {link + urdf_joint("base", "a", "fixed") + urdf_joint("a", "base", "fixed"),
       "r.urdf:5: this joint closes a loop"},
      {urdf_link("a", R"(<collision><geometry><sphere radius="0,1"/></geometry></collision>)") +
           urdf_joint("base", "a", "fixed"),
       "r.urdf:3: radius [0,1]"},
      {link, "r.urdf:3: this is a second link"},
      {"<xacro:include/>\n", "r.urdf:3: this is a xacro file"},
      {"<link name=a/>\n", "r.urdf:3: this is not well-formed XML"}};
  for (const auto& [elements, message] : cases) {
    const Folder folder;
    EXPECT_TRUE(mentions(message_of<InputError>([&, &text = elements] { robot_scene(folder, text); }), message));
  }
}

TEST(Robots, TheArmLaysABlockOnTopOfTheTower) {
  const Scene scene = load_scene("jenga-arm");
  EXPECT_TRUE(scene.warnings.empty());
  World world(scene, one_cpu);
  run(world, 4);
  EXPECT_NEAR(joint_of(world, "arm/grip").effort, 12, 1e-3);
  EXPECT_NEAR(joint_of(world, "arm/grip_right").position, joint_of(world, "arm/grip").position, 1e-6);
  run(world, 3);
  EXPECT_TRUE(near(state_of(world, "block-10-2").position, {0, 18.5 * 0.015, 0}, 0.001));
  EXPECT_TRUE(near(state_of(world, "block-17-1").position, {0, 17.5 * 0.015, 0}, 0.002));
  EXPECT_TRUE(is_calm(world));
}

TEST(JointFiles, ABadJointIsGivenWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"bodies = ['dor']\naxis = [0, 1, 0]", R"(s:7: joint.0.bodies: there is no body "dor"; did you mean "door")"},
      {"bodies = ['door']\naxis = [0, 0, 0]", "s:8: joint.0.axis"},
      {"bodies = ['door']", "s:5: joint.0.axis: it is missing"},
      {"bodies = ['door', 'door']", "s:7: joint.0.bodies: a body cannot be joined to itself"},
      {"bodies = ['door']\naxis = [0, 1, 0]\nlimits = [1, -1]", "s:9: joint.0.limits: they are in the wrong order"},
      {"bodies = ['door']\naxis = [0, 1, 0]\nlimits = [1, 2]", "s:9: joint.0.limits: the joint starts at 0"},
      {"bodies = ['door']\naxis = [0, 1, 0]\nmotor = { target = 1 }", "s:9: joint.0.motor.mode: it is missing"},
      {"bodies = ['door']\naxis = [0, 1, 0]\nbreak_force = -1", "s:9: joint.0.break_force"},
      {"bodies = ['door']\naxis = [0, 1, 0]\n[[glue]]\nbodies = ['d*']", "s:10: glue.0.bodies: no two of them"}};
  for (const auto& [keys, message] : cases) {
    const std::string text =
        "[[body]]\nname = 'door'\nshape = 'sphere'\nradius = 1\n[[joint]]\nkind = 'hinge'\n" + keys;
    EXPECT_TRUE(mentions(message_of<InputError>([&] { static_cast<void>(parse_scene(text, "s")); }), message));
  }
}

}  // namespace
}  // namespace clatter::test
