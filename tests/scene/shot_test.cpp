// Shot files, as students save them.
#include "tests/support.hpp"

namespace clatter::test {
namespace {

constexpr const char* plain_shot =
    "1 1 1 0 0.08 0.6\n1 0 0 0 0.08 -0.3\n0 1 0 0.1 0.08 -0.5\n0 0 1 -0.1 0.08 -0.5\n0.05 0 -1 -0.01 0.002 0\n0.2 "
    "0.8\n";

class ShotFile : public testing::Test {
 protected:
  Scene read(const std::string& text, const std::vector<std::string>& overrides = {},
             const std::string& name = "a.shot") const {
    folder.write(name, text);
    return load_scene(folder.path(name), overrides);
  }
  std::uint64_t hash_of(const std::string& text, const std::string& name = "a.shot") const {
    return World(read(text, {}, name), one_cpu).hash();
  }
  std::string refusal(const std::string& text, const std::vector<std::string>& overrides = {}) const {
    return message_of<InputError>([&] { return read(text, overrides); });
  }
  Folder folder;
};

TEST_F(ShotFile, GivesTheCueBallItsMomenta) {
  const Scene scene = read(plain_shot);
  ASSERT_EQ(scene.bodies.size(), 4);
  EXPECT_TRUE(near(scene.bodies[0].velocity, {0.1, 0, -2}, 1e-12));
  EXPECT_TRUE(near(scene.bodies[0].angular_velocity, Vec3(-0.01, 0.002, 0) / (0.4 * 0.5 * 0.0064), 1e-9));
  EXPECT_EQ(scene.bodies[2].colour, Vec3(0, 1, 0));
  EXPECT_EQ(std::tuple(scene.tables.at(0).width, scene.tables[0].length, scene.tables[0].cushion_height),
            std::tuple(1.298, 2.438, 0.1));
  const Scene changed =
      read(plain_shot, {"shot.mass=0.25", "shot.pockets=true", "shot.radius=0.05", "world.sleep=false"});
  EXPECT_NEAR(changed.bodies[0].velocity.z, -4, 1e-12);
  EXPECT_EQ(expanded(changed).pockets.size(), 6);
  EXPECT_FALSE(changed.world.sleep);
}

TEST_F(ShotFile, ReadsAlikeHoweverItIsWritten) {
  const std::string messy =
      "\xef\xbb\xbf# my shot\r\n\r\n255,255,255,\t0,0,0.6 // cue\r\n255 0 0 0 0 -.3\r\n0 255 0 +0.1 0 -5e-1\r\n"
      "0 0 255 -0.1 0 -0.5\r\n\r\n0.05, 0, -1, -0.01, 0.002, 0\r\n0.2\t0.8";
  EXPECT_EQ(hash_of(messy, "A.TXT"), hash_of(plain_shot));
  EXPECT_EQ(read(messy).bodies[1].colour, Vec3(1, 0, 0));
  const Scene z_up = read("1 1 1 0 -0.6 0.08\n1 0 0 0 0.3 0.08\n0.05 1 0 -0.01 0 0.002\n0.2 0.8\n");
  EXPECT_TRUE(near(z_up.bodies[0].position, read(plain_shot).bodies[0].position, 1e-12));
  EXPECT_TRUE(near(z_up.bodies[0].angular_velocity, read(plain_shot).bodies[0].angular_velocity, 1e-12));
  EXPECT_EQ(read("[[tower]]\nlevels = 2", {}, "scene.txt").towers.size(), 1);
}

TEST_F(ShotFile, NamesTheLineOfAFault) {
  const std::string tail = "0 0 -1 0 0 0\n0.2 0.8\n";
  EXPECT_TRUE(
      mentions(refusal("1 1 1 0 0 0\n\n1 0 0 0.1 0 0.1\n" + tail), "a.shot:3: this ball overlaps the one on line 1"));
  EXPECT_TRUE(mentions(refusal("1 1 1 0 0 0\n1 0 0 0.6 0 0.1\n" + tail), "a.shot:2: this ball lies off the table"));
  EXPECT_TRUE(mentions(refusal("1 1 1 0 0 0\n1 0 0 0 0.3 0.3\n" + tail), "a.shot:2: the balls share neither"));
  EXPECT_TRUE(mentions(refusal("1 1 1 0 0 0,5\n" + tail), "a.shot:1: this line has 7 numbers"));
  EXPECT_TRUE(mentions(refusal("1 1 1 0 0 nan\n" + tail), "a.shot:1: \"nan\" is not a number"));
  EXPECT_TRUE(mentions(refusal("1 1 1 0 0 0\n0 0 -1 0 0 0\n0.2 8\n"), "a.shot:3: give a friction"));
  EXPECT_TRUE(mentions(refusal(""), "ends too soon"));
  EXPECT_TRUE(mentions(refusal(plain_shot, {"shot.raduis=1"}), "did you mean \"radius\""));
  const std::string either = "1 1 1 0 0.2 0.3\n1 0 0 0.3 0.2 0.3\n1 0 0 0 0 0\n0.2 0.8\n";
  EXPECT_TRUE(mentions(refusal(either), "a.shot:1: either y or z could be up"));
  EXPECT_TRUE(near(read(either, {"shot.up=z"}).bodies[0].position, {0, 0.08, -0.2}, 1e-12));
}

TEST_F(ShotFile, BallsCollideElasticallyAndStayOnTheCloth) {
  World head_on(read("1 1 1 0 0 0.3\n1 0 0 0 0 0\n0 0 -1 0 0 0\n0 0.8\n", {"shot.rolling_friction=0"}), one_cpu);
  run(head_on, 1);
  EXPECT_TRUE(near(state_of(head_on, "cue").velocity, Vec3(0), 1e-3));
  EXPECT_TRUE(near(state_of(head_on, "ball-1").velocity, {0, 0, 1.6}, 1e-3));

  const Scene wild = read("1 1 1 0 0.08 0.6\n1 0 0 0 0.08 0\n0 1 0 0.085 0.08 -0.14\n0.3 2 -5 -0.3 0.1 0.2\n0.4 0.9\n");
  EXPECT_TRUE(mentions(wild.warnings.at(0), "a.shot:4: the balls stay on the cloth"));
  World world(wild, one_cpu);
  for (int frame = 0; frame < 180; ++frame) {
    world.step();
    for (const BodyState& ball : world.states()) ASSERT_NEAR(ball.position.y, 0.08, 2e-4);
  }
}

}  // namespace
}  // namespace clatter::test
