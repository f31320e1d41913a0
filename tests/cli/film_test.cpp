// Films: their colours, pace, sound and cameras, from scenes, checkpoints and recordings.
#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "tests/cli/render.hpp"

namespace clatter::test {
namespace {

class Films : public Render {
 protected:
  Outcome film(const std::string& source, const std::string& out, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"render", source, "--size", "96x64", "--quality", "low", "--out", out});
    return call(more);
  }
  nlohmann::json streams_of(const std::string& name) {
    return nlohmann::json::parse(
        call_tool({"ffprobe", "-v", "error", "-of", "json", "-show_streams", name}))["streams"];
  }
  /// A ball of that colour, which falls 0.2 m onto a floor.
  void write_drop(const std::string& colour = "[1, 0, 0]") const {
    folder.write("drop.toml",
                 "[[plane]]\n[[body]]\nname = 'ball'\nshape = 'sphere'\nradius = 0.05\n"
                 "position = [0, 0.25, 0]\ncolour = " +
                     colour);
  }
  static bool is_red(const glm::ivec3& colour) { return colour.x > 2 * colour.y; }
};

TEST_F(Films, AnMp4IsWrittenAndTaggedAsBt709) {
  write_drop("[0.1, 0.9, 0.1]");
  for (const char* name : {"a.mp4", "a.png"}) ASSERT_EQ(film("drop.toml", name, {"--seconds", "0"}).status, 0);
  const nlohmann::json stream = streams_of("a.mp4")[0];
  for (const char* key : {"color_space", "color_primaries", "color_transfer"}) EXPECT_EQ(stream[key], "bt709");
  const std::string shown = call_tool({"ffmpeg", "-v", "error", "-i", "a.mp4", "-vf",
                                       "scale=in_color_matrix=bt709:flags=accurate_rnd+full_chroma_int", "-f",
                                       "rawvideo", "-pix_fmt", "rgb24", "-"});
  const auto mean_of = [](const std::string& pixels) {
    Vec3 sum(0);
    for (int i = 0; i < 400; ++i) sum += colour_at(pixels, 38 + i % 20, 22 + i / 20);
    return sum / 400.0;
  };
  EXPECT_TRUE(near(mean_of(shown), mean_of(pixels_of("a.png")), 3));  // as BT.601, the green is 20 off
}

TEST_F(Films, AGifKeepsItsPaceAboveFiftyFramesASecond) {
  const Outcome outcome = render("a.gif", {"--fps", "120"});
  EXPECT_TRUE(mentions(outcome.err, "at most 50"));
  const std::string delays = call_tool(
      {"ffprobe", "-v", "error", "-min_delay", "0", "-of", "csv=p=0", "-show_entries", "packet=duration", "a.gif"});
  EXPECT_EQ(delays, "2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n2\n");
}

TEST_F(Films, AKnockIsHeardWhenItIsSeenAtAnySpeed) {
  write_drop();
  for (const double speed : {2.0, 0.25}) {
    ASSERT_EQ(film("drop.toml", "a.mp4", {"--seconds", "0.4", "--fps", "10", "--speed", std::to_string(speed)}).status,
              0);
    const std::string bytes = call_tool({"ffmpeg", "-v", "error", "-i", "a.mp4", "-ac", "1", "-f", "s16le", "-"});
    std::vector<std::int16_t> samples(bytes.size() / 2);
    std::memcpy(samples.data(), bytes.data(), std::span(samples).size_bytes());
    const auto loudest = std::ranges::max_element(samples);
    EXPECT_GT(*loudest, 3000);
    EXPECT_NEAR(static_cast<double>(loudest - samples.begin()) / 48000, std::sqrt(0.4 / g) / speed, 0.005);
  }
  ASSERT_EQ(film("drop.toml", "a.mp4", {"--seconds", "0.1", "--mute"}).status, 0);
  EXPECT_EQ(streams_of("a.mp4").size(), 1);
}

TEST_F(Films, TheCameraFollowsOrbitsAndGoesByKeyframes) {
  write_drop();
  const auto middle_at_end = [&](std::vector<std::string> more) {
    more.insert(more.end(), {"--seconds", "0.3", "--fps", "10", "--distance", "0.6"});
    EXPECT_EQ(film("drop.toml", "f-%d.png", more).status, 0);
    return colour_at(pixels_of("f-3.png"), width / 2, height / 2);
  };
  EXPECT_FALSE(is_red(middle_at_end({})));
  EXPECT_TRUE(is_red(middle_at_end({"--follow", "ball"})));
  EXPECT_TRUE(mentions(film("drop.toml", "a.png", {"--follow", "bal"}).err, "did you mean \"ball\""));

  folder.write("k.toml", "[[keyframe]]\ntime = 0.2\nyaw = 65\n");
  ASSERT_EQ(render("a-%d.png", {"--fps", "10", "--yaw", "65"}).status, 0);
  ASSERT_EQ(render("b-%d.png", {"--fps", "10", "--orbit", "150"}).status, 0);
  ASSERT_EQ(render("c-%d.png", {"--fps", "10", "--keyframes", "k.toml"}).status, 0);
  EXPECT_EQ(pixels_of("a-2.png"), pixels_of("b-2.png"));
  EXPECT_EQ(pixels_of("a-2.png"), pixels_of("c-2.png"));
  EXPECT_NE(pixels_of("a-1.png"), pixels_of("c-1.png"));
}

TEST_F(Films, ACheckpointGoesOnAsItsSceneWould) {
  write_drop();
  ASSERT_EQ(call({"run", "drop.toml", "--seconds", "0.1", "--save", "a.clatter"}).status, 0);
  ASSERT_EQ(film("a.clatter", "a.png", {"--seconds", "0.2"}).status, 0);
  ASSERT_EQ(film("drop.toml", "b.png", {"--start", "0.2", "--seconds", "0.1"}).status, 0);
  EXPECT_EQ(pixels_of("a.png"), pixels_of("b.png"));
  EXPECT_TRUE(mentions(film("a.clatter", "a.png", {"--start", "0"}).err, "the checkpoint is of 0.1000 s"));
  EXPECT_EQ(film("a.clatter", "a.png", {"--set", "world.seed=2"}).status, 2);
}

TEST_F(Films, AGameBecomesAFilmAndACheckpoint) {
  const Outcome played =
      call({"play", "--seed", "3", "--set", "tower.0.levels=4", "--moves", "1", "--out", "a.replay"});
  ASSERT_TRUE(mentions(played.out, "move 1")) << played.err;
  const auto summary = nlohmann::json::parse(call({"run", "a.replay", "--json", "--save", "a.clatter"}).out);
  EXPECT_EQ(nlohmann::json::parse(call({"run", "a.replay", "--json", "--fps", "0.7"}).out)["hash"], summary["hash"]);
  const Outcome filmed = film("a.replay", "a.gif", {"--fps", "5", "--speed", "2", "--seconds", "100"});
  EXPECT_TRUE(mentions(filmed.err, "sooner than --seconds"));
  EXPECT_EQ(pixels_of("a.gif").size() / picture_bytes, 1 + std::lround(summary["seconds"].get<double>() * 2.5));
  ASSERT_EQ(film("a.replay", "a.png").status, 0);
  ASSERT_EQ(film("a.clatter", "b.png", {"--seconds", "0"}).status, 0);
  EXPECT_EQ(pixels_of("a.png"), pixels_of("b.png"));
  EXPECT_TRUE(mentions(film("a.replay", "a.png", {"--start", "100"}).err, "the recording ends at"));
}

}  // namespace
}  // namespace clatter::test
