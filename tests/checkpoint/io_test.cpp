// Output files, the CSV and the recorder.
#include <sstream>

#include "checkpoint/codec.hpp"
#include "checkpoint/deltas.hpp"
#include "export/chart.hpp"
#include "export/recorder.hpp"
#include "export/trajectory.hpp"
#include "tests/support.hpp"

namespace clatter::test {
namespace {

// Members and enumerators in another order than the stored one, and under other names.
enum class Mood : int { sour, sweet };
struct Inner {
  float second, first;
};
struct Row {
  Inner inner;
  glm::quat turn;
  Mood mood;
  float added[2];
};
struct Sheet {
  std::vector<Row> rows, more_rows;
  int size = 5;
};

}  // namespace
}  // namespace clatter::test

namespace clatter::base {

template <>
inline constexpr auto codes_for<test::Mood> =
    base::by_enumerator<test::Mood, std::uint8_t>({{test::Mood::sweet, 3}, {test::Mood::sour, 7}});
CLATTER_FIELDS(test::Inner, "Inner", key("a", &T::first), key("b", &T::second));
CLATTER_COLUMNS(test::Row, "Row", key("q", &T::turn), key("m", &T::mood), key("i", &T::inner),
                later("added", &T::added, 0.5F), former("unused"));
CLATTER_FIELDS(test::Sheet, "Sheet", key("rows", &T::rows), later("more", &T::more_rows, base::Blank()),
               later("size", &T::size, 9));

}  // namespace clatter::base

namespace clatter::test {
namespace {

constexpr auto one_left_out = std::make_tuple(base::key("a", &Inner::first));
constexpr auto one_twice = std::make_tuple(base::key("a", &Inner::first), base::key("b", &Inner::first));
constexpr auto one_key = std::make_tuple(base::key("a", &Inner::first), base::key("a", &Inner::second));
static_assert(!base::completeness::covers<Inner, one_left_out>());
static_assert(!base::completeness::covers<Inner, one_twice>());
static_assert(!base::completeness::covers<Inner, one_key>());

checkpoint::Document floats(const std::vector<float>& values) {
  checkpoint::Bytes bytes(values.size() * sizeof(float));
  std::memcpy(bytes.data(), values.data(), bytes.size());
  return checkpoint::Document::binary(bytes);
}

checkpoint::Document old_sheet() {
  return {{"rows",
           {{"#", 1},
            {"q", floats({1, 2, 3, 4})},
            {"m", checkpoint::Document::binary({3})},
            {"i", floats({5, 6})},
            {"unused", floats({0})}}}};
}

TEST(Codec, GoesByTheListOfKeysAndGivesLaterOnesTheirOldValues) {
  Sheet sheet;
  checkpoint::Decoder()(old_sheet(), sheet);
  const Row row = sheet.rows.at(0);
  EXPECT_EQ(row.turn, glm::quat(4, 1, 2, 3));
  EXPECT_EQ(row.mood, Mood::sweet);
  EXPECT_EQ(row.inner.first, 5);
  EXPECT_EQ(row.inner.second, 6);
  EXPECT_EQ(row.added[1], 0.5F);
  EXPECT_TRUE(sheet.more_rows.empty());
  EXPECT_EQ(sheet.size, 9);

  checkpoint::Document expected = old_sheet()["rows"];
  expected.erase("unused");
  expected["added"] = floats({0.5, 0.5});
  EXPECT_EQ(checkpoint::Encoder()(sheet.rows), expected);
}

TEST(Codec, RefusesAColumnThatIsUnsound) {
  const auto refusal_with = [](const char* name, const checkpoint::Document& column) {
    checkpoint::Document document = old_sheet();
    document["rows"][name] = column;
    Sheet sheet;
    return message_of<InputError>([&] { checkpoint::Decoder()(document, sheet); });
  };
  EXPECT_EQ(refusal_with("m", checkpoint::Document::binary({1})), "m is not valid");
  EXPECT_EQ(refusal_with("i", floats({5})), "i is not valid");
  EXPECT_EQ(refusal_with("i", floats({5, NAN})), "i is not valid");
  EXPECT_EQ(refusal_with("#", 1'000'000'000'000), "Row is not valid");
}

TEST(Deltas, GiveAnyRowsBackAndSteadyOnesCostThreeBytes) {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::vector<checkpoint::Deltas::Row> rows{
      {0, 7, -300}, {0, 9, -600}, {0, 11, -900}, {Limits::max(), Limits::min(), 0}, {0, 0, 1}};
  checkpoint::Deltas decoder;
  for (int series = 0; series < 2; ++series) {
    checkpoint::Deltas encoder;
    for (const checkpoint::Deltas::Row& row : rows) {
      const checkpoint::Bytes bytes = encoder.encode(row);
      EXPECT_EQ(decoder.decode(bytes, row.size()), row);
      EXPECT_EQ(bytes == (checkpoint::Bytes{0, 0, 2}), row == rows[2]);
    }
  }
  for (const checkpoint::Bytes& bad :
       std::vector<checkpoint::Bytes>{{}, {1, 0, 3}, {1, 0, 1}, {1, 0, 2, 2}, {0, 0, 2}, {1, 0x80}})
    EXPECT_THROW(checkpoint::Deltas().decode(bad, 3), InputError);
}

TEST(Chart, KeepsTextAsTextAndLeavesOutWhatItCannotShow) {
  const std::string svg =
      exports::svg_of({{"<script>&", {"x", true}, {"y"}, {{"a", {{1, 0}, {100, 1}, {0, 2}, {10, NAN}}}}}});
  EXPECT_TRUE(mentions(svg, ">&#60;script&#62;&#38;</text>"));
  EXPECT_TRUE(mentions(svg, R"(points="68.0,250.0 438.0,36.0 ")"));
}

TEST(OutputFile, AppearsWholeOrNotAtAll) {
  const Folder folder;
  folder.write("out.csv", "earlier");
  const std::string text(200000, 'x');
  base::OutputFile(folder.path("out.csv")).write(text);
  EXPECT_EQ(folder.read("out.csv"), "earlier");
  base::OutputFile file(folder.path("out.csv"));
  file.write(text);
  file.commit();
  EXPECT_EQ(folder.read("out.csv"), text);
  EXPECT_EQ(folder.files(), 1);
}

TEST(OutputFile, KeepsALinkAndThePermissions) {
  namespace fs = std::filesystem;
  const Folder folder;
  folder.write("real.csv", "earlier");
  fs::permissions(folder.path("real.csv"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real.csv", folder.path("link.csv"));
  base::OutputFile file(folder.path("link.csv"));
  file.write("new");
  file.commit();
  EXPECT_TRUE(fs::is_symlink(folder.path("link.csv")));
  EXPECT_EQ(folder.read("real.csv"), "new");
  EXPECT_EQ(fs::status(folder.path("real.csv")).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(OutputFile, RefusesAPlaceThatCannotWorkAtOnce) {
  const Folder folder;
  EXPECT_THROW(base::OutputFile{folder.path("missing/out.csv")}, InputError);
  EXPECT_THROW(base::OutputFile{folder.path("")}, InputError);
  EXPECT_THROW(base::OutputFile{folder.path(std::string(300, 'x'))}, InputError);
}

TEST(Csv, NamesStayText) {
  EXPECT_EQ(exports::csv_field("block-1-2"), "block-1-2");
  EXPECT_EQ(exports::csv_field("a, \"b\"\nc"), "\"a, \"\"b\"\"\nc\"");
  EXPECT_EQ(exports::csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(exports::csv_field(" @x"), "' @x");
  EXPECT_EQ(exports::csv_field("-1,2"), "\"'-1,2\"");
}

TEST(Csv, NumbersReadBackToTheSameBits) {
  const Folder folder;
  World world(jumble(1, 1), one_cpu);
  run(world, 0.1);
  exports::TrajectoryWriter writer(folder.path("out.csv"));
  writer.write(world, 0.1, world.states());
  writer.commit();
  std::istringstream text(folder.read("out.csv"));
  std::string field;
  std::getline(text, field);
  EXPECT_EQ(field, "time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,fx,fy,fz");
  std::vector<double> numbers;
  while (std::getline(text, field, ',')) numbers.push_back(field == "b0" ? 0 : std::stod(field));
  const BodyState s = world.states()[0];
  EXPECT_EQ(numbers, (std::vector{0.1, 0.0, s.position.x, s.position.y, s.position.z, s.orientation.w, s.orientation.x,
                                  s.orientation.y, s.orientation.z, s.velocity.x, s.velocity.y, s.velocity.z,
                                  s.angular_velocity.x, s.angular_velocity.y, s.angular_velocity.z, s.contact_force.x,
                                  s.contact_force.y, s.contact_force.z}));
}

/// A ball bounces and comes to rest. Whatever the rate, the forces written must account for its momentum.
TEST(Recorder, ForcesAreMeansOverEachOutputFrame) {
  for (const double fps : {1.0, 7.0, 60.0, 148.0, 5000.0}) {
    Scene scene = on_floor(0.4, 0.5);
    scene.world.sleep = true;
    scene.bodies = {ball("a", {0, 0.1, 0})};
    World world(scene, one_cpu);
    const double mass = world.mass(id_of(world, "a"));
    const auto frames = static_cast<long long>(2 * fps);
    long long seen = 0;
    double velocity = 0;
    exports::Recorder recorder(world, fps, frames, [&](double time, const std::vector<BodyState>& states) {
      EXPECT_EQ(time, static_cast<double>(seen) / fps);
      if (seen++ > 0) velocity += (states.at(0).contact_force.y / mass - g) / fps;
      ASSERT_NEAR(states.at(0).velocity.y, velocity, 0.012) << "at " << time << " s, " << fps << " fps";
    });
    ASSERT_EQ(exports::steps_for(frames, {fps}), 120);
    for (int i = 0; i < 120; ++i) recorder.step();
    EXPECT_EQ(seen, frames + 1);
  }
}

}  // namespace
}  // namespace clatter::test
