// clatter sweep, run --worlds and advise.
#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "tests/cli/program.hpp"

namespace clatter::test {
namespace {

class Sweeping : public Program {};

TEST_F(Sweeping, GivesARowForEachSettingAndSaysWhichFailed) {
  const Outcome outcome =
      call({"sweep", "jenga", "--seconds", "0.2", "--set", "tower.0.levels=3", "--vary", "world.substeps=16,-1,64",
            "--vary", "world.gravity=[0, -9.81, 0],[0, -1, 0]", "--backends", "cpu,baseline", "--repeats", "2"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.out, "failed: "));
  const std::string table = folder.read("sweep.csv");
  EXPECT_TRUE(
      table.starts_with("world.substeps,world.gravity,backend,particles,contacts,substeps,seconds,step_seconds,"));
  EXPECT_EQ(std::ranges::count(table, '\n'), 13);
  EXPECT_TRUE(mentions(table, "\n-1,\"[0, -1, 0]\",baseline,,"));
  EXPECT_TRUE(mentions(outcome.out, " 0.0000  "));  // the finest against itself
  EXPECT_TRUE(mentions(folder.read("sweep.svg"), "baseline, world.gravity = [0, -1, 0]"));
  EXPECT_EQ(call({"sweep", "jenga", "--vary", "world.spcing=1,2"}).status, 2);
}

TEST_F(Sweeping, VariesTheSpacingByDefaultAndGivesNoErrorForChaos) {
  const Outcome outcome = call({"sweep", "jenga-collapse", "--seconds", "1.4", "--repeats", "1", "--backends", "cpu",
                                "--set", "world.contacts=patches"});
  EXPECT_TRUE(mentions(outcome.out, "chaotic"));
  EXPECT_TRUE(mentions(folder.read("sweep.csv"), "\n0.002,cpu,"));
}

TEST_F(Sweeping, HoldsAPullAgainstItsClosedForms) {
  const Outcome outcome = call({"sweep", "jenga-pull", "--seconds", "0.8", "--set", "tower.0.levels=9", "--vary",
                                "world.spacing=0.015,0.003", "--repeats", "1", "--backends", "cpu"});
  ASSERT_EQ(outcome.status, 0);
  std::istringstream table(folder.read("sweep.csv"));
  std::vector<std::array<double, 3>> rows;  // loaded particles, and the two errors
  std::string line;
  std::getline(table, line);
  EXPECT_TRUE(line.ends_with(",failure,contact_particles,pull_error,twist_error"));
  while (std::getline(table, line)) {
    std::ranges::replace(line = line.substr(line.rfind(",,")), ',', ' ');
    std::array<double, 3>& row = rows.emplace_back();
    std::istringstream(line) >> row[0] >> row[1] >> row[2];
  }
  ASSERT_EQ(rows.size(), 2);
  EXPECT_GT(rows[1][0], 8 * rows[0][0]);
  EXPECT_NEAR(rows[1][1], 0, 0.1);  // the load is shared in thirds only roughly, as docs/validation.md says
  EXPECT_LT(std::abs(rows[1][2]), std::abs(rows[0][2]) / 4);
  for (const char* series : {"loaded", "Memory", "force of the pull", "friction against twist"})
    EXPECT_TRUE(mentions(folder.read("sweep.svg"), series));
}

TEST_F(Sweeping, FinishedRowsSurviveCtrlC) {
  const pid_t child = start(
      {"sweep", "jenga", "--seconds", "5", "--vary", "tower.0.levels=1,300", "--repeats", "1", "--backends", "cpu"});
  for (int i = 0; i < 6000 && !std::filesystem::exists(folder.path("sweep.svg")); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  kill(child, SIGINT);
  EXPECT_EQ(finish(child).status, -SIGINT);
  EXPECT_TRUE(mentions(folder.read("sweep.csv"), "\n1,cpu,"));
}

TEST_F(Sweeping, AWorldOfABatchIsTheRunWithItsSeedAndValues) {
  const auto summary = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"run", "jenga-game", "--seconds", "0.1", "--set", "tower.0.levels=3", "--json"});
    return nlohmann::json::parse(call(words).out);
  };
  const nlohmann::json batch =
      summary({"--set", "world.seed=5", "--worlds", "3", "--vary", "material.wood.friction=0.2,0.6", "--out", "a.csv"});
  EXPECT_EQ(batch["hashes"][1], summary({"--set", "world.seed=6", "--set", "material.wood.friction=0.6"})["hash"]);
  EXPECT_NE(batch["hashes"][0], batch["hashes"][2]);
  EXPECT_EQ(std::ranges::count(folder.read("a.csv"), '\n'), 1 + 3 * 9 * 7);
  EXPECT_TRUE(folder.read("a.csv").ends_with(",2\n"));
}

TEST_F(Sweeping, AdviseRanksATowersBlocks) {
  const nlohmann::json ranking =
      nlohmann::json::parse(call({"advise", "--set", "tower.0.levels=3", "--json"}).out)["ranking"];
  EXPECT_EQ(ranking.size(), 6);
  EXPECT_LT(ranking[0]["moved"].get<double>(), 1e-3);
  EXPECT_EQ(call({"advise", "chain"}).status, 2);
}

}  // namespace
}  // namespace clatter::test
