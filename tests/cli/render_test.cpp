// clatter render, with its files read back by ffmpeg.
#include "tests/cli/render.hpp"

#include <algorithm>
#include <set>

namespace clatter::test {
namespace {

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
                                                      {"--fov", "60"},
                                                      {"--follow", "block-3-0"},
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

TEST_F(Render, APercentSignInAWordIsText) {
  for (const std::string name : {"50%done.png", "a%20day.png", "5%décidé.png"}) {
    ASSERT_EQ(render(name).status, 0);
    EXPECT_TRUE(folder.read(name).starts_with("\x89PNG")) << name;
  }
  EXPECT_EQ(folder.files(), 3);
  ASSERT_EQ(render("50%done-%02dx.png", {"--fps", "5"}).status, 0);
  EXPECT_FALSE(folder.read("50%done-01x.png").empty());
}

TEST_F(Render, AShorterSeriesNamesWhatIsLeftOfALongerOne) {
  EXPECT_FALSE(mentions(render("f-%d.png", {"--fps", "20"}).err, "left"));
  EXPECT_TRUE(mentions(render("f-%d.png", {"--fps", "10"}).err, "f-3.png to f-4.png are left from a longer series"));
  EXPECT_EQ(folder.files(), 5);
  for (const char* name : {"a.obj", "a.pvd"}) {
    EXPECT_FALSE(mentions(call({"run", "jenga", "--seconds", "0.05", "--out", name}).err, "left"));
    EXPECT_TRUE(mentions(call({"run", "jenga", "--seconds", "0", "--out", name}).err, "are left from a longer series"));
  }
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
