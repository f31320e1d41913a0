// The real window, under Xvfb, driven by xdotool.
#include <csignal>
#include <functional>
#include <nlohmann/json.hpp>
#include <thread>

#include "render/camera.hpp"
#include "tests/cli/program.hpp"

namespace clatter::test {
namespace {

using nlohmann::json;

/// A generous limit, after which the test fails and does not hang.
bool comes_true(const std::function<bool()>& condition) {
  for (int i = 0; i < 6000 && !condition(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return condition();
}

class Window : public Program {
 protected:
  void SetUp() override {
    server_ = start_tool({"Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"},
                         "display");
    ASSERT_TRUE(comes_true([&] { return folder.read("display").ends_with('\n'); }));
    environment = {{"DISPLAY", ":" + std::to_string(std::stoi(folder.read("display")))}, {"WAYLAND_DISPLAY", ""}};
  }
  void TearDown() override {
    for (const pid_t child : {viewer_, server_}) {
      if (child != 0 && kill(child, SIGTERM) == 0) finish(child);
    }
  }

  void open(int levels) {
    viewer_ = start({"view", "jenga", "--set", "tower.0.levels=" + std::to_string(levels), "--size", "640x480",
                     "--distance", "0.7", "--status", "status.json"});
    ASSERT_TRUE(comes_true([&] { return !folder.read("status.json").empty(); }));
    window_ = std::to_string(std::stoi(call_tool({"xdotool", "search", "--sync", "--name", "Clatter"})));
    xdo({"windowfocus", "--sync", window_});
    xdo({"key", "Tab"});  // the panel would cover the tower
  }
  int quit() {
    xdo({"key", "ctrl+q"});
    return finish(std::exchange(viewer_, 0)).status;
  }

  void xdo(std::vector<std::string> words) {
    words.insert(words.begin(), "xdotool");
    call_tool(words);
  }
  json status() { return json::parse(folder.read("status.json")); }
  testing::AssertionResult shows(const char* key, const json& value) {
    return testing::AssertionResult(comes_true([&] { return status()[key] == value; })) << status();
  }
  static Vec3 vector_in(const json& list) {
    return {list[0].get<double>(), list[1].get<double>(), list[2].get<double>()};
  }
  Vec3 position() { return vector_in(status()["position"]); }

  void point_at(const Vec3& point) {
    const json seen = status()["camera"];
    const render::Camera camera{vector_in(seen["target"]), seen["distance"], seen["yaw"], seen["pitch"], {640, 480}};
    const glm::dvec2 pixel = camera.project(point);
    xdo({"mousemove", "--window", window_, std::to_string(std::lround(pixel.x)), std::to_string(std::lround(pixel.y))});
  }

 private:
  pid_t server_ = 0, viewer_ = 0;
  std::string window_;
};

TEST_F(Window, ABlockIsDraggedOutAndLaidOnTop) {
  open(8);
  point_at({0.0375, 0.0375, 0});
  ASSERT_TRUE(shows("hovered", "block-2-1"));
  xdo({"mousedown", "1"});
  ASSERT_TRUE(shows("held", "block-2-1"));
  point_at({0.14, 0.0375, 0});
  ASSERT_TRUE(shows("drawn", "block-2-1"));
  xdo({"key", "t", "mouseup", "1"});
  ASSERT_TRUE(shows("moves", 1));
  EXPECT_TRUE(near(position(), {0, 8.5 * 0.015, 0}, 0.003));
  EXPECT_EQ(status()["levels"], 9);
  EXPECT_EQ(status()["fallen"], false);

  xdo({"key", "F12", "key", "u"});
  ASSERT_TRUE(shows("moves", 0));
  EXPECT_TRUE(near(position(), {0, 2.5 * 0.015, 0}, 0.002));
  EXPECT_EQ(quit(), 0);
  EXPECT_TRUE(folder.read("clatter-0001.png").starts_with("\x89PNG"));
}

TEST_F(Window, ABallKnocksTheTowerOver) {
  open(12);
  point_at({0.02, 0.08, 0.03});
  ASSERT_TRUE(comes_true([&] { return !status().value("hovered", "").empty(); }));
  xdo({"key", "b", "sleep", "0.3", "key", "b"});
  EXPECT_TRUE(shows("fallen", true));
  xdo({"key", "r"});
  EXPECT_TRUE(shows("fallen", false));
  EXPECT_EQ(quit(), 0);
}

TEST_F(Window, NeedsOpenGL45) {
  environment["MESA_GL_VERSION_OVERRIDE"] = "3.3";
  const Outcome outcome = call({"view"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, "update the graphics driver"));
}

TEST_F(Program, ViewWithNoDisplayPointsToRender) {
  environment = {{"DISPLAY", ""}, {"WAYLAND_DISPLAY", ""}};
  const Outcome outcome = call({"view"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, "clatter render"));
}

}  // namespace
}  // namespace clatter::test
