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

  /// For one that several threads use in turn: it is current on this one while the Turn lives, and then on none.
  class Turn {
   public:
    explicit Turn(const OffscreenContext& context);
    Turn(const Turn&) = delete;
    Turn(Turn&&) = delete;
    Turn& operator=(const Turn&) = delete;
    Turn& operator=(Turn&&) = delete;
    ~Turn();

   private:
    void* display_;
  };

 private:
  bool open(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace clatter::viewer
