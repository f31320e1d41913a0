// clatter run --save and --resume
#include <sys/resource.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/cli/program.hpp"

namespace clatter::test {
namespace {

TEST_F(Program, AResumedRunWritesTheRowsOfAnUnbrokenOne) {
  for (const char* fps : {"60", "25"}) {
    const auto run = [&](std::vector<std::string> words) {
      words.insert(words.begin(), {"run", "--json", "--fps", fps});
      return nlohmann::json::parse(call(words).out);
    };
    const auto whole = run({"jenga-pull", "--set", "tower.0.levels=8", "--seconds", "1", "--out", "whole.csv"});
    run({"jenga-pull", "--set", "tower.0.levels=8", "--seconds", "0.6", "--save", "a.clatter"});
    const auto rest = run({"--resume", "a.clatter", "--seconds", "0.4", "--save", "a.clatter", "--out", "rest.csv",
                           "--backend", "baseline"});
    EXPECT_EQ(rest["hash"], whole["hash"]);
    EXPECT_EQ(rest["seconds"], 1);
    const std::string rows = folder.read("rest.csv");
    EXPECT_TRUE(mentions(rows, "fz\n0.6,block-0-0,"));
    EXPECT_TRUE(
        folder.read("whole.csv").ends_with(rows.substr(rows.find(fps == std::string("60") ? "\n" : "\n0.64,"))));
  }
}

TEST_F(Program, ResumingRefusesWhatMakesNoSense) {
  ASSERT_EQ(call({"run", "cradle", "--seconds", "0", "--save", "a"}).status, 0);
  folder.write("cut", folder.read("a").substr(0, 900));
  folder.write("s.toml", "[[tower]]");
  for (const auto& [words, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"run"}, "SCENE is required"},
           {{"run", "a", "--set", "world.sleep=false"}, "this is a saved game"},
           {{"sweep", "a"}, "checkpoint"},
           {{"run", "--resume", "cut"}, "cut: the checkpoint is damaged"},
           {{"run", "--resume", "none"}, "no such file"},
           {{"run", "--resume", "a", "--set", "world.sleep=false"}, "excludes"},
           {{"run", "jenga", "--resume", "a"}, "excludes"},
           {{"run", "s.toml", "--save", "s.toml"}, "the scene's own file"},
           {{"run", "jenga", "--seconds", "1e6", "--save", "no/such/folder"}, "cannot be written"}}) {
    const Outcome outcome = call(words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_TRUE(mentions(outcome.err, message));
  }
}

TEST_F(Program, AKillOrAFullDiskLeavesTheLastGoodCheckpoint) {
  const pid_t child = start({"run", "cradle", "--seconds", "1e6", "--save", "a", "--save-every", "0.01"});
  for (int wait = 0; wait < 3000 && !std::filesystem::exists(folder.path("a")); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  kill(child, SIGKILL);
  EXPECT_EQ(finish(child).status, -SIGKILL);
  const std::string good = folder.read("a");
  EXPECT_GT(load_checkpoint(folder.path("a"), one_cpu).frame(), 0);

  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{2000, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const pid_t cramped = start({"run", "--resume", "a", "--seconds", "0.1", "--save", "a"});
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(finish(cramped).status, 1);
  EXPECT_TRUE(folder.read("a") == good);
}

}  // namespace
}  // namespace clatter::test
