#include "io/picture.hpp"

#include <fmt/format.h>
#include <stb/stb_image_write.h>

#include <optional>

#include "clatter/errors.hpp"
#include "io/output_file.hpp"
#include "world/words.hpp"

namespace clatter::io {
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
  OutputFile file_;
};

/// A file name split around its %d or %04d.
struct Numbering {
  std::string before, after;
  int digits;
};

std::optional<Numbering> numbering_in(const std::string& name) {
  for (std::size_t start = name.find('%'); start != std::string::npos; start = name.find('%', start + 1)) {
    const std::size_t end = name.find_first_not_of("0123456789", start + 1);
    if (end == std::string::npos || name[end] != 'd' || end - start > 3) continue;
    return Numbering{name.substr(0, start), name.substr(end + 1),
                     end == start + 1 ? 1 : std::stoi(name.substr(start + 1, end - start - 1))};
  }
  return {};
}

class Series final : public Film {
 public:
  Series(std::filesystem::path folder, Numbering numbering)
      : folder_(std::move(folder)), numbering_(std::move(numbering)) {
    const OutputFile trial(next_path());  // so that a wrong folder is refused before the run
  }
  void add(const Picture& picture) override {
    write_png(next_path(), picture);
    ++count_;
  }
  void commit() override {}  // each picture was whole as it appeared

 private:
  [[nodiscard]] std::filesystem::path next_path() const {
    return folder_ / fmt::format("{}{:0{}}{}", numbering_.before, count_, numbering_.digits, numbering_.after);
  }

  std::filesystem::path folder_;
  Numbering numbering_;
  long long count_ = 0;
};

}  // namespace

void write_png(const std::filesystem::path& path, const Picture& picture) {
  Still still(path);
  still.add(picture);
  still.commit();
}

std::unique_ptr<Film> open_film(const std::filesystem::path& path, int width, int height, double fps) {
  const std::string extension = world::lower_case(path.extension().string());
  if (extension == ".mp4" || extension == ".gif") return open_video(path, extension == ".gif", width, height, fps);
  if (extension != ".png")
    throw InputError(world::quoted(path.string()) +
                     ": give a name such as last.png, frame-%04d.png, film.mp4 or film.gif");
  if (auto numbering = numbering_in(path.filename().string()))
    return std::make_unique<Series>(path.parent_path(), *numbering);
  return std::make_unique<Still>(path);
}

}  // namespace clatter::io
