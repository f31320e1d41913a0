// The program, started as a user would start it.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"

namespace clatter::test {
namespace {

TEST_F(Program, WritesContactsAndEnergy) {
  ASSERT_EQ(
      call({"run", "cradle", "--seconds", "0.3", "--fps", "10", "--contacts", "c.csv", "--energy", "e.csv"}).status, 0);
  const std::string contacts = folder.read("c.csv");
  EXPECT_TRUE(contacts.starts_with("time,first,second,x,y,z,nx,ny,nz,depth,fx,fy,fz,kind\n0.1,striker,bin-floor,-0.1"));
  EXPECT_TRUE(mentions(contacts, ",impact\n"));
  const std::string energy = folder.read("e.csv");
  EXPECT_EQ(std::ranges::count(energy, '\n'), 5);
  const double mass = 7800 * 4 * pi / 3 * 8e-6;
  EXPECT_NEAR(std::stod(energy.substr(energy.find("\n0.3,") + 5)), mass * 0.25 / 2, 1e-5);
  EXPECT_EQ(call({"run", "cradle", "--out", "a.csv", "--energy", "./a.csv"}).status, 2);
}

TEST_F(Program, TossesAUsersMesh) {
  folder.write("a.obj", "v 900 0 0\nv 960 0 0\nv 900 60 0\nv 900 0 60\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n");
  const Outcome outcome = call({"run", "toss", "--mesh", "a.obj", "--seconds", "1", "--contacts", "c.csv"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(mentions(folder.read("c.csv"), ",wall,"));
  EXPECT_EQ(call({"run", "jenga", "--mesh", "a.obj"}).status, 2);
}

TEST_F(Program, GrainsHaveATableOfTheirOwn) {
  ASSERT_EQ(
      call({"run", "hourglass", "--set", "fill.0.count=5", "--seconds", "0.1", "--fps", "20", "--grains", "g.csv"})
          .status,
      0);
  const std::string table = folder.read("g.csv");
  EXPECT_TRUE(table.starts_with("time,group,grain,radius,x,y,z,vx,vy,vz,wx,wy,wz\n0,sand,0,0.001"));
  EXPECT_EQ(std::ranges::count(table, '\n'), 1 + 3 * 5);
  EXPECT_TRUE(mentions(table, "\n0.1,sand,4,"));
}

TEST_F(Program, RunWritesTheTrajectoryAndASummary) {
  const Outcome outcome = call(
      {"run", "--set", "tower.0.levels=2", "jenga", "--seconds", "0.5", "--fps", "10", "--out", "a b.CSV", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto summary = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(summary["frames"], 5);
  EXPECT_EQ(summary["bodies"], 6);
  EXPECT_EQ(summary["particles"], 6 * (16 * 4 * 6 - 14 * 2 * 4));
  const char* stage = summary["backend"] == "cuda" ? "frame" : "substeps";  // on a GPU, a small world is one launch
  EXPECT_GT(summary["stage_seconds"].value(stage, 0.0), 0);
  EXPECT_LT(summary["max_penetration"], 1e-4);
  EXPECT_EQ(std::ranges::count(folder.read("a b.CSV"), '\n'), 1 + 6 * 6);
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), summary["backend"] == "cpu" ? 1 : 0) << outcome.err;

  const Outcome table = call({"run", "jenga", "--set", "tower.0.levels=2", "--seconds", "0.5", "--backend", "CPU"});
  EXPECT_TRUE(mentions(table.out, summary["hash"]));
  EXPECT_EQ(table.err, "");
}

TEST_F(Program, BadArgumentsExitWithTwoAndLoseNothing) {
  folder.write("out.csv", "earlier");
  folder.write("empty.toml", "");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"nowhere.toml"}, "nowhere.toml"},
      {{"empty.toml"}, "no bodies"},
      {{"jenga", "--seconds", "nan"}, "--seconds"},
      {{"jenga", "--seconds=-1"}, "--seconds"},
      {{"jenga", "--fps", "0"}, "--fps"},
      {{"jenga", "--threads", "0"}, "--threads"},
      {{"jenga", "--device=-1"}, "--device"},
      {{"jenga", "--backend", "cudo"}, "\"cuda\""},
      {{"jenga", "--fast"}, "--fast"},
      {{}, "SCENE"}};
  for (auto [words, part] : cases) {
    words.insert(words.begin(), {"run", "--out", "out.csv"});
    const Outcome outcome = call(words);
    EXPECT_EQ(outcome.status, 2) << part;
    EXPECT_TRUE(mentions(outcome.err, part));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }
  EXPECT_EQ(call({"run", "jenga", "--out", "empty.toml"}).status, 2);
  EXPECT_EQ(call({}).status, 2);
  EXPECT_EQ(folder.read("out.csv"), "earlier");
}

TEST_F(Program, AFailedRunExitsWithOneAndLosesNothing) {
  folder.write("out.csv", "earlier");
  const Outcome runaway = call({"run", "jenga", "--out", "out.csv", "--set",
                                "event=[{time=0.1, body='block-17-0', action='force', force=[0, 1e30, 0]}]"});
  EXPECT_EQ(runaway.status, 1);
  EXPECT_TRUE(mentions(runaway.err, "\"block-17-0\" stopped being finite in frame 7"));

  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit small{100000, old.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const pid_t child = start({"run", "jenga", "--backend", "cpu", "--out", "out.csv"});
  setrlimit(RLIMIT_FSIZE, &old);
  const Outcome full = finish(child);
  EXPECT_EQ(full.status, 1);
  EXPECT_TRUE(mentions(full.err, "out.csv: it cannot be written"));
  EXPECT_EQ(folder.read("out.csv"), "earlier");
  EXPECT_EQ(folder.files(), 1);
}

TEST_F(Program, ShowsProgressOnATerminalAndCtrlCLeavesNoFile) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  std::array<char, 256> text{};
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0 &&
              ptsname_r(terminal, text.data(), text.size()) == 0);
  const pid_t child = start({"run", "jenga", "--seconds", "1e6", "--backend", "cpu", "--out", "out.csv"}, text.data());
  std::string shown;
  while (shown.find("to go") == std::string::npos) {
    const ssize_t count = read(terminal, text.data(), text.size());
    if (count <= 0) break;
    shown.append(text.data(), count);
  }
  kill(child, SIGINT);
  EXPECT_EQ(finish(child).status, -SIGINT);
  close(terminal);
  EXPECT_TRUE(mentions(shown, "0%"));
  EXPECT_EQ(folder.files(), 0);
}

TEST_F(Program, ParityComparesTheCpuWithTheGpuPath) {
  const Outcome outcome = call({"parity", "jenga", "--seconds", "0.05", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto summary = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(summary["same"], true);
  EXPECT_EQ(summary["frames"], 3);
  EXPECT_EQ(summary["backends"][1], backend_info(Backend::cuda).available ? "cuda" : "emulated");
  EXPECT_EQ(call({"parity", "jenga", "--backends", "cpu"}).status, 2);
}

TEST_F(Program, AGpuThatIsNotThereIsAnErrorAndNotAFallBack) {
  const std::string reason = backend_info(Backend::cuda, 99).description;
  for (const char* command : {"run", "parity", "sweep"}) {
    const Outcome outcome = call({command, "jenga", "--seconds", "0.02", "--device", "99"});
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_TRUE(mentions(outcome.err, reason)) << command;
  }
  EXPECT_TRUE(mentions(call({"info", "--device", "99"}).out, "off: " + reason));
  EXPECT_TRUE(mentions(call({"info", "--device", "99"}).out, "auto takes none"));
  EXPECT_EQ(call({"run", "jenga", "--seconds", "0", "--device", "99", "--backend", "cpu"}).status, 0);
}

TEST_F(Program, InfoSaysWhyCudaIsOff) {
  const BackendInfo cuda = backend_info(Backend::cuda);
  EXPECT_TRUE(mentions(call({"info"}).out, cuda.description));
  EXPECT_EQ(nlohmann::json::parse(call({"info", "--json"}).out)["backends"]["cuda"]["available"], cuda.available);
  EXPECT_EQ(call({"run", "jenga", "--seconds", "0", "--backend", "cuda"}).status, cuda.available ? 0 : 1);
  EXPECT_TRUE(mentions(call({"run", "--help"}).out, "jenga-collapse"));
}

}  // namespace
}  // namespace clatter::test
