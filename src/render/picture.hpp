// Pictures, and the files that hold one or many.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace clatter::render {

struct Picture {
  int width, height;
  std::vector<unsigned char> rgb;  // from the top row down
};

/// Of the bytes of a PNG or JPEG file. Throws InputError.
Picture decode_picture(std::string_view image);
// The bytes of PNG files: of a picture, and of one channel of 8 or 16 bits.
std::string encode_png(const Picture& picture);
std::string encode_png(int width, int height, std::span<const std::uint8_t> grey);
std::string encode_png(int width, int height, std::span<const std::uint16_t> grey);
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
  [[nodiscard]] virtual bool wants_sound() const { return false; }
  virtual void add(const Picture& picture) = 0;
  /// Left and right in turn.
  virtual void add_sound(std::span<const std::int16_t> /*samples*/) {}
  virtual void commit() = 0;
  /// Of a series: see base::Numbering.
  [[nodiscard]] virtual std::optional<std::string> leftovers() const { return {}; }
};

struct FilmFormat {
  int width, height;
  double fps;
  int sample_rate;  // zero for a silent film
};

/// A GIF's delays are in hundredths of a second, and browsers take one of them for ten.
inline constexpr double most_gif_fps = 50;

/// By the name: F.png, F-%04d.png for numbered pictures, F.mp4 or F.gif.
std::unique_ptr<Film> open_film(const std::filesystem::path& path, const FilmFormat& format);
std::unique_ptr<Film> open_mp4(const std::filesystem::path& path, const FilmFormat& format);
std::unique_ptr<Film> open_gif(const std::filesystem::path& path, const FilmFormat& format);

}  // namespace clatter::render
