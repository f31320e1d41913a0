#include "render/picture.hpp"

#include <stb/stb_image_write.h>

#include "base/numbering.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "clatter/errors.hpp"

namespace clatter::render {
namespace {

std::string encode_png(const Picture& picture) {
  std::string bytes;
  const auto append = [](void* target, void* data, int size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
  };
  if (stbi_write_png_to_func(append, &bytes, picture.width, picture.height, 3, picture.rgb.data(), 0) == 0)
    throw std::bad_alloc();
  return bytes;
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
