// The real window, under Xvfb, driven by xdotool.
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <set>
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
    environment = {{"DISPLAY", ":" + std::to_string(std::stoi(folder.read("display")))},
                   {"WAYLAND_DISPLAY", ""},
                   {"XDG_DATA_HOME", folder.path("data")},
                   {"ALSOFT_DRIVERS", "none"}};
  }
  void TearDown() override {
    for (const pid_t child : {viewer_, server_}) {
      if (child != 0 && kill(child, SIGTERM) == 0) finish(child);
    }
  }

  void open(int levels, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"jenga", "--set", "tower.0.levels=" + std::to_string(levels), "--distance", "0.7"});
    view(more);
  }
  void view(std::vector<std::string> words) {
    std::filesystem::remove(folder.path("status.json"));
    words.insert(words.begin(), {"view", "--size", "640x480", "--status", "status.json"});
    viewer_ = start(words);
    ASSERT_TRUE(comes_true([&] { return !folder.read("status.json").empty(); }));
    window_ = std::to_string(std::stoi(call_tool({"xdotool", "search", "--sync", "--name", "Clatter"})));
    xdo({"windowfocus", "--sync", window_});
    xdo({"key", "Tab"});  // the panel would cover the tower
  }
  int quit() {
    xdo({"key", "ctrl+q"});
    const Outcome outcome = finish(std::exchange(viewer_, 0));
    said = outcome.err;
    return outcome.status;
  }
  /// Of all its threads, in clock ticks.
  [[nodiscard]] long processor_time() const {
    std::ifstream file("/proc/" + std::to_string(viewer_) + "/stat");
    const std::vector<std::string> fields{std::istream_iterator<std::string>(file), {}};
    return std::stol(fields.at(13)) + std::stol(fields.at(14));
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

  /// Presses on a block at `grip`, and pulls it that way until it is out.
  void pull(const std::string& block, const Vec3& grip, const Vec3& way) {
    point_at(grip);
    ASSERT_TRUE(shows("hovered", block));
    xdo({"mousedown", "1"});
    ASSERT_TRUE(shows("held", block));
    point_at(grip + way * 0.11);
    ASSERT_TRUE(comes_true([&] { return status()["drawn"] == block || status()["fallen"] == true; })) << status();
  }
  /// Takes the held block to the last of the free slots.
  void lay() {
    const int moves = status()["moves"];
    const Vec3 slot = vector_in(status()["slots"].back());
    point_at(slot);
    ASSERT_TRUE(shows("over_slot", true));
    xdo({"mouseup", "1"});
    ASSERT_TRUE(shows("moves", moves + 1));
    EXPECT_TRUE(near(position(), slot, 0.003));
  }

  std::string said;  // on stderr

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

TEST_F(Window, AWholeGameIsPlayedWithTheMouseToAFallAndAScore) {
  open(8);
  ASSERT_NO_FATAL_FAILURE(pull("block-2-1", {0.0375, 0.0375, 0}, {1, 0, 0}));
  ASSERT_NO_FATAL_FAILURE(lay());
  ASSERT_NO_FATAL_FAILURE(pull("block-4-2", {0, 0.0675, 0.038}, {0, 0, 1}));  // sideways
  EXPECT_NEAR(position().x, 0, 0.01);
  ASSERT_NO_FATAL_FAILURE(lay());
  ASSERT_NO_FATAL_FAILURE(pull("block-5-1", {0, 0.0825, 0.0375}, {0, 0, 1}));
  ASSERT_TRUE(comes_true([&] { return position().z > 0.1; }));
  xdo({"sleep", "0.3", "mouseup", "1"});
  ASSERT_TRUE(shows("drops", {1, 0}));
  EXPECT_EQ(status()["score"], 1);
  point_at(position());
  ASSERT_TRUE(shows("hovered", "block-5-1"));
  xdo({"mousedown", "1"});
  ASSERT_TRUE(shows("held", "block-5-1"));
  ASSERT_NO_FATAL_FAILURE(lay());
  ASSERT_NO_FATAL_FAILURE(pull("block-3-1", {0, 0.0525, 0.0375}, {0, 0, 1}));
  ASSERT_NO_FATAL_FAILURE(lay());
  const json standing = status()["camera"];

  point_at({0, 0.0375, 0.038});  // one of the two that level 2 has left
  ASSERT_TRUE(shows("hovered", "block-2-2"));
  xdo({"mousedown", "1"});
  ASSERT_TRUE(shows("held", "block-2-2"));
  point_at({0, 0.0375, 0.15});
  ASSERT_TRUE(shows("ending", "fell"));
  xdo({"mouseup", "1"});
  ASSERT_TRUE(shows("replaying", true));
  ASSERT_TRUE(shows("replaying", false));
  EXPECT_EQ(status()["ending"], "fell");
  EXPECT_EQ(status()["score"], 3);
  EXPECT_EQ(status()["best"], 3);
  EXPECT_LT(status()["camera"]["target"][1], standing["target"][1]);
  xdo({"key", "F5"});
  ASSERT_TRUE(comes_true([&] { return !folder.read("clatter-0001.replay").empty(); }));
  EXPECT_EQ(quit(), 0);
  EXPECT_FALSE(mentions(said, "AL"));  // there was no sound device

  open(8);
  EXPECT_EQ(status()["best"], 3);
  EXPECT_EQ(quit(), 0);
  view({"clatter-0001.replay", "--paused"});
  xdo({"key", "Next", "key", "Next"});
  EXPECT_TRUE(shows("moves", 2));
  xdo({"key", "v"});
  EXPECT_TRUE(shows("score", 3));
}

TEST_F(Window, EachGameHasANewTowerUnlessItsSeedIsGiven) {
  std::set<long long> seeds;
  view({"--set", "tower.0.levels=4", "--players", "two"});
  for (int i = 0; i < 3; ++i) {
    const long long seed = status()["seed"];
    seeds.insert(seed);
    xdo({"key", "n"});
    ASSERT_TRUE(comes_true([&] { return status()["seed"] != seed; }));
  }
  EXPECT_GT(seeds.size(), 1);
  EXPECT_EQ(status()["players"], "two");
  EXPECT_EQ(quit(), 0);
  view({"--set", "tower.0.levels=4", "--seed", "12345"});
  EXPECT_EQ(status()["seed"], 12345);
}

/// It counts the processor's time, so a slow or busy machine makes no difference.
TEST_F(Window, SleepsWhileNothingChanges) {
  open(6);
  ASSERT_TRUE(shows("at_rest", true));
  const auto sleeps = [&] {
    const long before = processor_time();
    std::this_thread::sleep_for(std::chrono::seconds(1));
    return processor_time() - before < sysconf(_SC_CLK_TCK) / 20;
  };
  EXPECT_TRUE(sleeps() || sleeps() || sleeps());
  const double time = status()["time"];
  EXPECT_TRUE(comes_true([&] { return status()["time"] > time; }));
  xdo({"key", "b", "key", "space"});
  ASSERT_TRUE(shows("paused", true));
  EXPECT_TRUE(sleeps() || sleeps() || sleeps());
}

#ifdef CLATTER_HAS_OPENAL
TEST_F(Window, AFallIsHeard) {
  folder.write("alsoft.conf", "[general]\nsample-type=int16\n[wave]\nfile=" + folder.path("heard.wav") + "\n");
  environment["ALSOFT_CONF"] = folder.path("alsoft.conf");
  environment["ALSOFT_DRIVERS"] = "wave";
  view({"jenga", "--set", "tower.0.levels=3", "--set", "tower.0.position=[0, 0.1, 0]"});
  ASSERT_TRUE(shows("at_rest", true));
  EXPECT_EQ(quit(), 0);
  const std::string wave = folder.read("heard.wav");
  ASSERT_GT(wave.size(), 1000);
  std::vector<std::int16_t> samples((wave.size() - 100) / 2);
  std::memcpy(samples.data(), &wave[100], std::span(samples).size_bytes());
  EXPECT_GT(std::ranges::max(samples), 3000);
}
#endif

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
