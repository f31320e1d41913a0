// MP4 and GIF. Each takes two runs of ffmpeg with scratch files between them, so memory does not grow with the film.
#include <fmt/format.h>

#include <ranges>

#include "render/ffmpeg.hpp"
#include "render/picture.hpp"

namespace clatter::render {
namespace {

std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  for (const auto word : std::views::split(line, ' ')) words.emplace_back(word.begin(), word.end());
  return words;
}

std::string raw_pictures(const FilmFormat& format) {
  return fmt::format("-f rawvideo -pixel_format rgb24 -video_size {}x{} -framerate {} -i pipe:0", format.width,
                     format.height, format.fps);
}

/// What every player takes, which needs even sides. Untagged colours would be guessed from the picture's size.
constexpr const char* mp4_pictures =
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,"
    "format=yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv -crf 18 -f mp4";

class Mp4 final : public Film {
 public:
  Mp4(const std::filesystem::path& path, const FilmFormat& format)
      : sample_rate_(format.sample_rate),
        file_(path),
        pictures_(path),
        sound_(path),
        encoder_(words_of(fmt::format("{} {} {}", raw_pictures(format), mp4_pictures, Ffmpeg::file(0))), {&pictures_}) {
  }

  [[nodiscard]] bool wants_sound() const override { return sample_rate_ > 0; }
  void add(const Picture& picture) override { encoder_.send(picture.rgb); }
  void add_sound(std::span<const std::int16_t> samples) override {
    sound_.write_at(sound_bytes_, {reinterpret_cast<const char*>(samples.data()), samples.size_bytes()});
    sound_bytes_ += samples.size_bytes();
  }
  void commit() override {
    encoder_.finish();
    const std::string track =
        sound_bytes_ == 0 ? "" : fmt::format(" -f s16le -ar {} -ac 2 -i {} -b:a 192k", sample_rate_, Ffmpeg::file(1));
    Ffmpeg(words_of(fmt::format("-i {}{} -c:v copy -movflags +faststart -f mp4 {}", Ffmpeg::file(0), track,
                                Ffmpeg::file(2))),
           {&pictures_, &sound_, &file_})
        .finish();
    file_.commit();
  }

 private:
  int sample_rate_;
  base::OutputFile file_, pictures_, sound_;
  Ffmpeg encoder_;
  std::uint64_t sound_bytes_ = 0;
};

/// The palette is known only after the last picture, so the pictures wait in a lossless film.
class Gif final : public Film {
 public:
  Gif(const std::filesystem::path& path, const FilmFormat& format)
      : file_(path),
        pictures_(path),
        palette_(path),
        encoder_(words_of(fmt::format("{} -c:v ffv1 -f nut {} -vf palettegen -c:v png -f image2pipe {}",
                                      raw_pictures(format), Ffmpeg::file(0), Ffmpeg::file(1))),
                 {&pictures_, &palette_}) {}

  void add(const Picture& picture) override { encoder_.send(picture.rgb); }
  void commit() override {
    encoder_.finish();
    Ffmpeg(words_of(fmt::format("-i {} -f png_pipe -i {} -lavfi paletteuse=dither=bayer:bayer_scale=4 -f gif {}",
                                Ffmpeg::file(0), Ffmpeg::file(1), Ffmpeg::file(2))),
           {&pictures_, &palette_, &file_})
        .finish();
    file_.commit();
  }

 private:
  base::OutputFile file_, pictures_, palette_;
  Ffmpeg encoder_;
};

}  // namespace

std::unique_ptr<Film> open_mp4(const std::filesystem::path& path, const FilmFormat& format) {
  return std::make_unique<Mp4>(path, format);
}

std::unique_ptr<Film> open_gif(const std::filesystem::path& path, const FilmFormat& format) {
  return std::make_unique<Gif>(path, format);
}

}  // namespace clatter::render
