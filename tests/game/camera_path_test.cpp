// Keyframes, and the camera's way between them.
#include "game/camera_path.hpp"

#include "tests/support.hpp"

namespace clatter::test {
namespace {

std::vector<scene::Keyframe> keyframes_in(const std::string& text) {
  const Folder folder;
  folder.write("k.toml", text);
  return scene::load_keyframes(folder.path("k.toml"));
}

TEST(CameraPath, MeetsItsKeyframesSmoothlyAndDoesNotOvershoot) {
  const auto keyframes = keyframes_in(
      "[[keyframe]]\ntime = 2\nyaw = 100\ntarget = [1, 2, 3]\n[[keyframe]]\ntime = 2.5\nyaw = 400\nspeed = 0.25\n"
      "[[keyframe]]\ntime = 9\nyaw = 410\nfov = 60\ndistance = 4\n");
  const game::CameraPath path({{.distance = 1, .yaw = 30, .pitch = 10}, 2}, 1, keyframes);
  EXPECT_EQ(path.at(1).camera.yaw, 30);
  EXPECT_EQ(path.at(2).camera.yaw, 100);
  EXPECT_NEAR(path.at(2).speed, 2, 1e-12);
  EXPECT_NEAR(path.at(5).speed, 0.25, 1e-12);
  EXPECT_EQ(path.at(20).camera.target, Vec3(1, 2, 3));
  EXPECT_EQ(path.at(20).camera.field_of_view, 60);
  EXPECT_NEAR(path.at(5.75).camera.distance, 2, 1e-12);
  const auto rate = [&](double time) { return (path.at(time + 1e-6).camera.yaw - path.at(time).camera.yaw) / 1e-6; };
  EXPECT_NEAR(rate(2 - 1e-6), rate(2), 0.1);
  EXPECT_GT(rate(2), 50);
  for (int i = 0; i < 1000; ++i) ASSERT_GE(rate(i * 0.01), 0) << i;
}

TEST(CameraPath, ABadKeyframeIsNamedWithItsLine) {
  for (const auto& [text, message] : {std::pair("", "[[keyframe]]"),
                                      {"[keyframe]\ntime = 1", "double brackets"},
                                      {"[[keyframe]]\nyaw = 1", "keyframe.0.time: it is missing"},
                                      {"[[keyframe]]\ntime = 1\npich = 1", "k.toml:3"},
                                      {"[[keyframe]]\ntime = 1\nfov = 0", "k.toml:3: keyframe.0.fov"},
                                      {"[[keyframe]]\ntime = 1\n[[keyframe]]\ntime = 1", "k.toml:4"}})
    EXPECT_TRUE(mentions(message_of<InputError>([text = text] { keyframes_in(text); }), message));
}

}  // namespace
}  // namespace clatter::test
