// Films, through ffmpeg. It is started with no shell, and is handed the open output file, so no user's text reaches it.
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <span>
#include <utility>

#include "base/output_file.hpp"
#include "clatter/errors.hpp"
#include "render/picture.hpp"

namespace clatter::render {
namespace {

constexpr int output_descriptor = 9;

std::vector<std::string> ffmpeg_words(bool gif, int width, int height, double fps) {
  std::vector<std::string> words{"ffmpeg",
                                 "-loglevel",
                                 "error",
                                 "-f",
                                 "rawvideo",
                                 "-pixel_format",
                                 "rgb24",
                                 "-video_size",
                                 fmt::format("{}x{}", width, height),
                                 "-framerate",
                                 fmt::format("{}", fps),
                                 "-i",
                                 "pipe:0",
                                 "-y"};
  if (gif) {
    words.insert(words.end(),
                 {"-vf", "split[a][b];[a]palettegen=stats_mode=full[p];[b][p]paletteuse=dither=bayer:bayer_scale=4",
                  "-f", "gif"});
  } else {  // what every player takes, which needs even sides
    words.insert(words.end(),
                 {"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-crf", "18", "-f", "mp4"});
  }
  words.push_back(fmt::format("/dev/fd/{}", output_descriptor));
  return words;
}

class Video final : public Film {
 public:
  Video(const std::filesystem::path& path, std::vector<std::string> words) : file_(path) {
    // A socket and not a pipe, since sending to a dead ffmpeg must be an error and not a signal.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw Error("ffmpeg could not be started: too many files are open");
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, file_.descriptor(), output_descriptor);
    const int error = posix_spawnp(&child_, "ffmpeg", &files, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    close(ends[0]);
    input_ = ends[1];
    if (error == 0) return;
    close(input_);
    throw Error("ffmpeg could not be started: " + std::generic_category().message(error) +
                "; install it (apt-get install ffmpeg), or write numbered pictures such as frame-%04d.png");
  }
  Video(const Video&) = delete;
  Video(Video&&) = delete;
  Video& operator=(const Video&) = delete;
  Video& operator=(Video&&) = delete;
  ~Video() override {
    if (child_ == 0) return;
    kill(child_, SIGKILL);
    finish();
  }

  void add(const Picture& picture) override {
    for (std::span<const unsigned char> rest = picture.rgb; !rest.empty();) {
      const ssize_t sent = send(input_, rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) throw Error(failure);
      rest = rest.subspan(std::max<ssize_t>(sent, 0));
    }
  }

  void commit() override {
    if (!finish()) throw Error(failure);
    file_.commit();
  }

 private:
  static constexpr const char* failure =
      "ffmpeg failed; see its message above, or write numbered pictures such as frame-%04d.png";

  bool finish() {
    close(input_);
    int status = 0;
    return waitpid(std::exchange(child_, 0), &status, 0) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
  }

  base::OutputFile file_;
  pid_t child_ = 0;
  int input_ = -1;
};

}  // namespace

std::unique_ptr<Film> open_video(const std::filesystem::path& path, bool gif, int width, int height, double fps) {
  return std::make_unique<Video>(path, ffmpeg_words(gif, width, height, fps));
}

}  // namespace clatter::render
