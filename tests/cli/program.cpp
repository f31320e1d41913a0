#include "tests/cli/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace clatter::test {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

/// The simulated tests have the simulated program beside them.
std::string program_path() {
  const std::filesystem::path beside = std::filesystem::canonical("/proc/self/exe").replace_filename("clatter");
  return std::filesystem::is_regular_file(beside) ? beside.string() : CLATTER_PROGRAM;
}

}  // namespace

pid_t Program::spawn(std::vector<std::string> words, const std::string& out, const std::string& err) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment) variables.emplace_back(name).append("=").append(value);
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    const std::string text = *variable;
    if (!environment.contains(text.substr(0, text.find('=')))) variables.push_back(text);
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY;
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out.c_str(), flags, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err.c_str(), flags, 0600);
  posix_spawn_file_actions_addchdir_np(&files, folder.path("").c_str());
  static_cast<void>(std::signal(SIGINT, SIG_DFL));  // a shell ignores it for what it runs in the background
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0].c_str(), &files, nullptr, pointers_to(words).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw Error(words[0] + " could not be started; scripts/test installs what the tests need");
  return child;
}

pid_t Program::start(std::vector<std::string> words, const std::string& terminal) {
  words.insert(words.begin(), program_path());
  return spawn(words, logs_.path("out"), terminal.empty() ? logs_.path("err") : terminal);
}

Outcome Program::finish(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), logs_.read("out"), logs_.read("err")};
}

pid_t Program::start_tool(std::vector<std::string> words, const std::string& name) {
  return spawn(std::move(words), folder.path(name), logs_.path(name));
}

std::string Program::call_tool(const std::vector<std::string>& words) {
  EXPECT_EQ(finish(spawn(words, logs_.path("tool"), logs_.path("tool-err"))).status, 0) << logs_.read("tool-err");
  return logs_.read("tool");
}

}  // namespace clatter::test
