// One run of ffmpeg. It is started with no shell, and is handed open files, so no user's text reaches it.
#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <vector>

#include "base/output_file.hpp"

namespace clatter::render {

class Ffmpeg {
 public:
  /// What to call the file at that place in the list.
  static std::string file(int place);

  Ffmpeg(std::vector<std::string> words, const std::vector<const base::OutputFile*>& files);
  Ffmpeg(const Ffmpeg&) = delete;
  Ffmpeg(Ffmpeg&&) = delete;
  Ffmpeg& operator=(const Ffmpeg&) = delete;
  Ffmpeg& operator=(Ffmpeg&&) = delete;
  ~Ffmpeg();

  /// To its pipe:0. Both throw Error if it has failed.
  void send(std::span<const unsigned char> bytes) const;
  void finish();

 private:
  bool wait();

  pid_t child_ = 0;
  int input_ = -1;
};

}  // namespace clatter::render
