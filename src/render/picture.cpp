#include "render/picture.hpp"

#include <png.h>
#include <stb/stb_image.h>

#include "base/numbering.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "clatter/errors.hpp"

namespace clatter::render {
namespace {

std::string encoded(int width, int height, png_uint_32 format, png_uint_32 flags, const void* pixels) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = format;
  image.flags = flags;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels, 0, nullptr) == 0)
    throw Error(std::string("a PNG could not be made: ") + &image.message[0]);
  return bytes.substr(0, size);
}

class Still final : public Film {
 public:
  explicit Still(const std::filesystem::path& path) : file_(path) {}
  [[nodiscard]] bool wants_every_frame() const override { return false; }
  void add(const Picture& picture) override { file_.write(encode_png(picture)); }
  void commit() override { file_.commit(); }

 private:
  base::OutputFile file_;
};

class Series final : public Film {
 public:
  explicit Series(base::Numbering numbering) : numbering_(std::move(numbering)) {
    const base::OutputFile trial(numbering_.path(0));  // so that a wrong folder is refused before the run
  }
  void add(const Picture& picture) override { write_png(numbering_.path(count_++), picture); }
  void commit() override {}  // each picture was whole as it appeared
  [[nodiscard]] std::optional<std::string> leftovers() const override { return numbering_.leftovers(count_); }

 private:
  base::Numbering numbering_;
  long long count_ = 0;
};

}  // namespace

Picture decode_picture(std::string_view image) {
  Picture picture{};
  int channels = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(image.data()), static_cast<int>(image.size()),
                            &picture.width, &picture.height, &channels, 3),
      &stbi_image_free);
  if (!pixels)
    throw InputError(std::string("a mesh's texture cannot be decoded (") + stbi_failure_reason() + "); save it again");
  picture.rgb.assign(pixels.get(), pixels.get() + std::ptrdiff_t{3} * picture.width * picture.height);
  return picture;
}

std::string encode_png(const Picture& picture) {
  return encoded(picture.width, picture.height, PNG_FORMAT_RGB, 0, picture.rgb.data());
}

std::string encode_png(int width, int height, std::span<const std::uint8_t> grey) {
  return encoded(width, height, PNG_FORMAT_GRAY, PNG_IMAGE_FLAG_FAST, grey.data());
}

std::string encode_png(int width, int height, std::span<const std::uint16_t> grey) {
  return encoded(width, height, PNG_FORMAT_LINEAR_Y, 0, grey.data());
}

void write_png(const std::filesystem::path& path, const Picture& picture) {
  Still still(path);
  still.add(picture);
  still.commit();
}

std::unique_ptr<Film> open_film(const std::filesystem::path& path, const FilmFormat& format) {
  const std::string extension = base::extension_of(path);
  if (extension == ".mp4") return open_mp4(path, format);
  if (extension == ".gif") return open_gif(path, format);
  if (extension != ".png")
    throw InputError(base::quoted(path.string()) +
                     ": give a name such as last.png, frame-%04d.png, film.mp4 or film.gif");
  if (auto numbering = base::Numbering::within(path)) return std::make_unique<Series>(*numbering);
  return std::make_unique<Still>(path);
}

}  // namespace clatter::render
