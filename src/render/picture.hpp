// Pictures, and the files that hold one or many.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

namespace clatter::render {

struct Picture {
  int width, height;
  std::vector<unsigned char> rgb;  // from the top row down
};

void write_png(const std::filesystem::path& path, const Picture& picture);

class Film {
 public:
  Film() = default;
  Film(const Film&) = delete;
  Film(Film&&) = delete;
  Film& operator=(const Film&) = delete;
  Film& operator=(Film&&) = delete;
  virtual ~Film() = default;

  /// False for a single picture, which is the last one.
  [[nodiscard]] virtual bool wants_every_frame() const { return true; }
  virtual void add(const Picture& picture) = 0;
  virtual void commit() = 0;
};

/// By the name: F.png, F-%04d.png for numbered pictures, F.mp4 or F.gif.
std::unique_ptr<Film> open_film(const std::filesystem::path& path, int width, int height, double fps);
std::unique_ptr<Film> open_video(const std::filesystem::path& path, bool gif, int width, int height, double fps);

}  // namespace clatter::render
