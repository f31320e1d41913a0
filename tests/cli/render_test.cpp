// clatter render, with its files read back by ffmpeg.
#include <algorithm>
#include <set>

#include "tests/cli/program.hpp"

namespace clatter::test {
namespace {

class Render : public Program {
 protected:
  static constexpr int width = 96;
  static constexpr int height = 64;
  static constexpr std::size_t picture_bytes = std::size_t{3} * width * height;

  Outcome render(const std::string& out, std::vector<std::string> more = {}, const std::string& seconds = "0.2") {
    more.insert(more.begin(), {"render", "jenga", "--set", "tower.0.levels=4", "--size", "96x64", "--quality", "low",
                               "--seconds", seconds, "--out", out});
    return call(more);
  }
  std::string pixels_of(const std::string& name) {
    return call_tool(
        {"ffmpeg", "-v", "error", "-i", folder.path(name), "-vsync", "0", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"});
  }
  static glm::ivec3 colour_at(const std::string& pixels, int x, int y) {
    const auto part = [&](int k) { return static_cast<unsigned char>(pixels.at(3 * (y * width + x) + k)); };
    return {part(0), part(1), part(2)};
  }
};

TEST_F(Render, InspectMeasuresAMeshAndDrawsIt) {
  folder.write("a.obj", "v 0 0 0\nv 60 0 0\nv 0 60 0\nv 0 0 60\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n");
  const Outcome outcome =
      call({"inspect", "a.obj", "--cells", "12", "--out", "a.png", "--size", "96x64", "--quality", "low"});
  EXPECT_TRUE(mentions(outcome.out, "volume           36000\n"));
  EXPECT_TRUE(mentions(outcome.out, "at a spacing of 5\n"));
  EXPECT_TRUE(mentions(outcome.err, R"(units = "mm")"));
  const glm::ivec3 middle = colour_at(pixels_of("a.png"), width / 2, height * 3 / 5);
  EXPECT_GT(middle.z, middle.y);
  folder.write("a.obj", "v 0 0");
  EXPECT_EQ(call({"inspect", "a.obj"}).status, 2);
}

TEST_F(Render, DrawsWoodOnBaize) {
  ASSERT_EQ(render("a.png").status, 0);
  const std::string pixels = pixels_of("a.png");
  ASSERT_EQ(pixels.size(), picture_bytes);
  const glm::ivec3 middle = colour_at(pixels, width / 2 - 4, height / 2);
  EXPECT_GT(middle.x, middle.z + 30);
  const glm::ivec3 floor = colour_at(pixels, 4, height - 4);
  EXPECT_GT(floor.y, floor.x + 10);
}

TEST_F(Render, EveryViewAndCameraGivesItsOwnPicture) {
  std::set<std::string> pictures;
  const std::vector<std::vector<std::string>> options{{},
                                                      {"--view", "particles"},
                                                      {"--view", "grid"},
                                                      {"--view", "contacts"},
                                                      {"--view", "collisions"},
                                                      {"--view", "load"},
                                                      {"--yaw", "80"},
                                                      {"--pitch", "60"},
                                                      {"--distance", "1"},
                                                      {"--target", "0,0.1,0"}};
  for (const auto& more : options) {
    ASSERT_EQ(render("a.png", more).status, 0);
    pictures.insert(folder.read("a.png"));
  }
  EXPECT_EQ(pictures.size(), options.size());
}

TEST_F(Render, NumbersItsPictures) {
  ASSERT_EQ(render("f-%03d.png", {"--fps", "20"}).status, 0);
  EXPECT_EQ(folder.files(), 5);
  EXPECT_EQ(pixels_of("f-004.png").size(), picture_bytes);
}

TEST_F(Render, MakesFilmsUnderAnyName) {
  for (const std::string name : {"-x; $(y) 'z'.mp4", "a b.GIF"}) {
    const Outcome outcome = render("./" + name, {"--fps", "10", "--speed", "0.5"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(pixels_of(name).size(), 5 * picture_bytes);
  }
  EXPECT_EQ(folder.files(), 2);
}

TEST_F(Render, SaysWhatIsMissingAndLeavesNoFile) {
  const Outcome kind = render("a.jpg");
  EXPECT_EQ(kind.status, 2);
  EXPECT_TRUE(mentions(kind.err, "film.mp4"));

  environment["PATH"] = folder.path("");
  const Outcome ffmpeg = render("a.mp4");
  EXPECT_EQ(ffmpeg.status, 1);
  EXPECT_TRUE(mentions(ffmpeg.err, "install it"));

  environment["__EGL_VENDOR_LIBRARY_FILENAMES"] = folder.path("none.json");
  const Outcome driver = render("a.png");
  EXPECT_EQ(driver.status, 1);
  EXPECT_TRUE(mentions(driver.err, "install Mesa"));
  EXPECT_EQ(folder.files(), 0);
}

}  // namespace
}  // namespace clatter::test
