// An OpenGL context with no display, through EGL.
#pragma once

#include <optional>
#include <vector>

namespace clatter::render {

/// EGL numbers its devices in an order of its own, which CUDA_VISIBLE_DEVICES does not change.
struct EglDevice {
  void* handle;
  bool nvidia;
  std::optional<int> cuda_number;
};
/// In the order to try them: the world's own GPU, since only there can buffers be shared, then NVIDIA's others.
std::vector<EglDevice> best_first(std::vector<EglDevice> devices, std::optional<int> cuda_device);

/// It is current while it lives. Throws DeviceError, with the remedy, when no driver gives OpenGL 4.5.
class OffscreenContext {
 public:
  /// `cuda_device` is the World::device of what it will draw.
  explicit OffscreenContext(std::optional<int> cuda_device = {});
  OffscreenContext(const OffscreenContext&) = delete;
  OffscreenContext(OffscreenContext&&) = delete;
  OffscreenContext& operator=(const OffscreenContext&) = delete;
  OffscreenContext& operator=(OffscreenContext&&) = delete;
  ~OffscreenContext();

  /// For one that several threads use in turn: it is current on this one while the Turn lives, and then on none.
  class Turn {
   public:
    explicit Turn(const OffscreenContext& context);
    Turn(const Turn&) = delete;
    Turn(Turn&&) = delete;
    Turn& operator=(const Turn&) = delete;
    Turn& operator=(Turn&&) = delete;
    ~Turn();
  };

 private:
  bool open(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace clatter::render
