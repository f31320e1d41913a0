// Runs clatter render, and reads its files back with ffmpeg.
#pragma once

#include "tests/cli/program.hpp"

namespace clatter::test {

class Render : public Program {
 protected:
  static constexpr int width = 96;
  static constexpr int height = 64;
  static constexpr std::size_t picture_bytes = std::size_t{3} * width * height;

  Outcome render(const std::string& out, std::vector<std::string> more = {}, const std::string& seconds = "0.2") {
    more.insert(more.begin(), {"render", "jenga", "--set", "tower.0.levels=4", "--size", "96x64", "--quality", "low",
                               "--seconds", seconds, "--out", out});
    return call(more);
  }
  std::string pixels_of(const std::string& name) {
    return call_tool(
        {"ffmpeg", "-v", "error", "-i", folder.path(name), "-vsync", "0", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"});
  }
  static glm::ivec3 colour_at(const std::string& pixels, int x, int y) {
    const auto part = [&](int k) { return static_cast<unsigned char>(pixels.at(3 * (y * width + x) + k)); };
    return {part(0), part(1), part(2)};
  }
};

}  // namespace clatter::test
