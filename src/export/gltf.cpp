// Animated binary glTF. The format wants each node's whole history in one run of bytes, so frames go to a scratch file
// as they come, and are dealt out from there at the end.
#include "base/output_file.hpp"
#include "clatter/errors.hpp"
#include "export/export.hpp"
#include "export/gltf_model.hpp"

namespace clatter::exports {
namespace {

using nlohmann::json;

constexpr std::uint64_t most_bytes = std::numeric_limits<std::uint32_t>::max();
constexpr const char* too_large = "a .glb holds at most 4 GiB; give a lower --fps or fewer --seconds, or export VTK";

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

class Gltf final : public Export {
 public:
  Gltf(const std::filesystem::path& path, const Cast& cast, long long most_frames)
      : file_(path), scratch_(path), cast_(cast), model_(cast, cast.frame(0, {})), flows_(cast.has_flows()) {
    for (int i = 0; std::cmp_less(i, cast.actors().size()); ++i) {
      if (cast.actors()[i].moves && cast.actors()[i].first_grain < 0) add_channels(i, i, false, true);
    }
    const Frame first = cast.frame(0, {});
    for (int i = 0; std::cmp_less(i, first.grains.size()); ++i) {
      if (model_.grain_nodes[i] >= 0) add_grain_channels(i, is_loose(first.grains[i]));
    }
    if (static_cast<double>(most_frames) * static_cast<double>(row_.size() * sizeof(float)) > most_bytes)
      throw InputError(too_large);
  }

  void add(const Frame& frame) override {
    if (frames_ == 0) start_ = frame.time;
    row_[0] = static_cast<float>(frame.time - start_);
    for (int i = 0; flows_ && std::cmp_less(i, frame.grains.size()); ++i) {
      if (!is_loose(frame.grains[i]) || (std::cmp_less(i, model_.grain_nodes.size()) && model_.grain_nodes[i] >= 0))
        continue;
      model_.add_grain(cast_, i, frame.grains[i].position, 0);
      add_grain_channels(i, true);
    }
    for (const Channel& channel : channels_) {
      if (channel.of_grain) {
        const Particle grain =
            std::cmp_less(channel.source, frame.grains.size()) ? frame.grains[channel.source] : Particle{};
        put(channel, channel.is_size ? glm::vec3(grain.radius) : grain.position, rotation_of(grain));
      } else if (const std::optional<BodyState>& state = frame.actors[channel.source]; state || frames_ == 0) {
        const BodyState shown = state.value_or(cast_.actors()[channel.source].start);
        put(channel, shown.position, shown.orientation);
      }
    }
    for (int i = 0; std::cmp_less(i, frame.actors.size()); ++i) {
      const auto known = switches_.find(i);
      const bool shown = known == switches_.end() || known->second.size() % 2 == 0;
      if (frame.actors[i].has_value() != shown) switches_[i].push_back(row_[0]);
    }
    if (++frames_ * row_.size() * sizeof(float) > most_bytes) throw Error(too_large);
    scratch_.write(bytes_of(row_));
    row_ends_.push_back(row_ends_.back() + row_.size() * sizeof(float));
  }

  void commit() override {
    describe_animation();
    const std::uint64_t length = model_.buffer.size() + frames_ * row_.size() * sizeof(float);
    model_.document["buffers"] = json::array({{{"byteLength", length}}});
    std::string text = model_.document.dump(-1, ' ', false, json::error_handler_t::replace);
    text.append((4 - text.size() % 4) % 4, ' ');
    const std::uint64_t start = 28 + text.size();
    if (start + length > most_bytes) throw Error(too_large);
    const auto word = [](std::uint64_t value) {
      return std::string(bytes_of(std::vector{static_cast<std::uint32_t>(value)}));
    };
    file_.write("glTF" + word(2) + word(start + length) + word(text.size()) + "JSON" + text);
    file_.write(word(length) + std::string("BIN\0", 4) + model_.buffer);
    deal_out(start + model_.buffer.size());
    file_.commit();
  }

 private:
  struct Channel {
    int node, source;
    bool of_grain;
    std::size_t column, width;  // in a row of floats: 3 for a translation, and 4 for a rotation
    bool is_size = false;       // a scale, in place of a translation
    bool jumps = false;         // the next key may be of another grain
  };

  void add_channels(int node, int source, bool of_grain, bool turns) {
    for (std::size_t width = 3; width <= (turns ? 4 : 3); ++width) {
      channels_.push_back({node, source, of_grain, row_.size(), width});
      row_.resize(row_.size() + width);
    }
  }

  void add_grain_channels(int grain, bool loose) {
    add_channels(model_.grain_nodes[grain], grain, true, !loose);
    if (!flows_ || !loose) return;
    channels_.back().jumps = true;
    add_channels(model_.grain_nodes[grain], grain, true, false);
    channels_.back().is_size = channels_.back().jumps = true;
  }

  void put(const Channel& channel, const glm::vec3& position, const glm::quat& orientation) {
    const std::span<float> cells = std::span(row_).subspan(channel.column, channel.width);
    glm::vec4 value(position, 0);
    if (channel.width == 4) {
      value = {orientation.x, orientation.y, orientation.z, orientation.w};
      // Blender blends the components, so the sign must not jump.
      if (glm::dot(value, {cells[0], cells[1], cells[2], cells[3]}) < 0) value = -value;
    }
    for (int k = 0; std::cmp_less(k, cells.size()); ++k) cells[k] = value[k];
  }

  void describe_animation() {
    json animation{{"name", "run"}};
    const auto animate = [&](int node, const char* path, int input, int output, const char* interpolation) {
      animation["channels"].push_back(
          {{"sampler", animation["samplers"].size()}, {"target", {{"node", node}, {"path", path}}}});
      animation["samplers"].push_back({{"input", input}, {"output", output}, {"interpolation", interpolation}});
    };
    const auto bound_times = [&](float last) {
      model_.document["accessors"].back().update({{"min", {0}}, {"max", {last}}});
    };
    // A body that is not there shrinks to nothing. A skin ignores its own node, so there the parent of its joints does.
    for (const auto& [actor, switches] : switches_) {
      const Actor& gone = cast_.actors()[actor];
      const int node = gone.first_grain < 0 ? actor : model_.grain_nodes[gone.first_grain] + gone.grains;
      std::vector<float> instants = switches;
      const bool there_at_first = instants[0] > 0;
      if (there_at_first) instants.insert(instants.begin(), 0);
      std::vector<glm::vec3> scales(instants.size());
      for (std::size_t k = 0; k < scales.size(); ++k) scales[k] = glm::vec3((k % 2 == 0) == there_at_first ? 1 : 0);
      const int times = model_.add_array(instants, 1);
      bound_times(instants.back());
      animate(node, "scale", times, model_.add_array(scales, 3), "STEP");
    }
    const std::uint64_t start = model_.buffer.size();
    const int times = model_.add_accessor(start, frames_, 1);
    bound_times(row_[0]);
    for (const Channel& channel : channels_) {
      const int values = model_.add_accessor(start + channel.column * frames_ * sizeof(float), frames_,
                                             static_cast<int>(channel.width));
      const char* const motion = channel.width == 3 ? "translation" : "rotation";
      animate(channel.node, channel.is_size ? "scale" : motion, times, values, channel.jumps ? "STEP" : "LINEAR");
    }
    if (animation.contains("channels")) model_.document["animations"].push_back(animation);
  }

  void deal_out(std::uint64_t start) {
    const std::size_t row_bytes = row_.size() * sizeof(float);
    const std::size_t block = std::max<std::size_t>(32, (std::size_t{1} << 20U) / row_bytes);
    for (std::size_t first = 0; first < frames_; first += block) {
      const std::size_t count = std::min(block, frames_ - first);
      std::string rows;
      for (std::size_t i = first; i < first + count; ++i) {  // the earlier ones lack the grains that came later
        rows += scratch_.read_at(row_ends_[i], row_ends_[i + 1] - row_ends_[i]);
        rows.resize((i + 1 - first) * row_bytes);
      }
      const auto deal = [&](std::size_t column, std::size_t width) {
        std::string run;
        for (std::size_t i = 0; i < count; ++i)
          run.append(rows, i * row_bytes + column * sizeof(float), width * sizeof(float));
        file_.write_at(start + (column * frames_ + first * width) * sizeof(float), run);
      };
      deal(0, 1);
      for (const Channel& channel : channels_) deal(channel.column, channel.width);
    }
  }

  base::OutputFile file_, scratch_;
  const Cast& cast_;
  GltfModel model_;
  bool flows_;
  std::vector<std::size_t> row_ends_{0};  // in the scratch file
  std::vector<Channel> channels_;
  std::vector<float> row_{0};                   // the time, and then each channel
  std::map<int, std::vector<float>> switches_;  // when each actor goes, comes, goes again and so on
  std::size_t frames_ = 0;
  double start_ = 0;
};

}  // namespace

std::unique_ptr<Export> open_gltf(const std::filesystem::path& path, const Cast& cast, long long most_frames) {
  return std::make_unique<Gltf>(path, cast, most_frames);
}

}  // namespace clatter::exports
