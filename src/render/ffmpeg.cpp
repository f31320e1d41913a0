#include "render/ffmpeg.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "clatter/errors.hpp"

namespace clatter::render {
namespace {

constexpr const char* ffmpeg_failure =
    "ffmpeg failed; see its message above, or write numbered pictures such as frame-%04d.png";

constexpr int first_descriptor = 3;

}  // namespace

std::string Ffmpeg::file(int place) { return "/dev/fd/" + std::to_string(first_descriptor + place); }

Ffmpeg::Ffmpeg(std::vector<std::string> words, const std::vector<const base::OutputFile*>& files) {
  // A socket and not a pipe, since sending to a dead ffmpeg must be an error and not a signal.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("ffmpeg could not be started: too many files are open");
  words.insert(words.begin(), {"ffmpeg", "-loglevel", "error", "-nostdin", "-y"});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  // By way of numbers above them all, since one file may have the number that another is to get.
  const auto count = static_cast<int>(files.size());
  int spare = first_descriptor + count;
  for (const base::OutputFile* one : files) spare = std::max(spare, one->descriptor() + 1);
  for (int i = 0; i < count; ++i) posix_spawn_file_actions_adddup2(&actions, files[i]->descriptor(), spare + i);
  for (int i = 0; i < count; ++i) posix_spawn_file_actions_adddup2(&actions, spare + i, first_descriptor + i);
  const int error = posix_spawnp(&child_, "ffmpeg", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  input_ = ends[1];
  if (error == 0) return;
  close(input_);
  throw Error("ffmpeg could not be started: " + std::generic_category().message(error) +
              "; install it (apt-get install ffmpeg), or write numbered pictures such as frame-%04d.png");
}

Ffmpeg::~Ffmpeg() {
  if (child_ == 0) return;
  kill(child_, SIGKILL);
  wait();
}

void Ffmpeg::send(std::span<const unsigned char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(input_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) throw Error(ffmpeg_failure);
    bytes = bytes.subspan(std::max<ssize_t>(sent, 0));
  }
}

void Ffmpeg::finish() {
  if (!wait()) throw Error(ffmpeg_failure);
}

bool Ffmpeg::wait() {
  close(input_);
  int status = 0;
  return waitpid(std::exchange(child_, 0), &status, 0) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace clatter::render
