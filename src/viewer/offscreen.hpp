// An OpenGL context with no display, through EGL.
#pragma once

namespace clatter::viewer {

/// It is current while it lives. Throws DeviceError, with the remedy, when no driver gives OpenGL 4.5.
class OffscreenContext {
 public:
  OffscreenContext();
  OffscreenContext(const OffscreenContext&) = delete;
  OffscreenContext(OffscreenContext&&) = delete;
  OffscreenContext& operator=(const OffscreenContext&) = delete;
  OffscreenContext& operator=(OffscreenContext&&) = delete;
  ~OffscreenContext();

 private:
  bool open(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace clatter::viewer
