#include "viewer/offscreen.hpp"

#include "viewer/gl.hpp"
// glad must come before EGL's headers.
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <vector>

#include "clatter/errors.hpp"

namespace clatter::viewer {
namespace {

/// Every device's display, NVIDIA's first since only there can buffers be shared with CUDA, and then Mesa's own.
std::vector<EGLDisplay> displays() {
  const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  const auto ask = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  if (list == nullptr || ask == nullptr || list(devices.size(), devices.data(), &count) == EGL_FALSE) count = 0;
  const std::span<EGLDeviceEXT> found = std::span(devices).first(count);
  std::ranges::stable_partition(found, [&](EGLDeviceEXT device) {
    const char* extensions = ask != nullptr ? ask(device, EGL_EXTENSIONS) : nullptr;
    return extensions != nullptr && std::string_view(extensions).find("EGL_NV_device_cuda") != std::string_view::npos;
  });
  std::vector<EGLDisplay> result;
  for (EGLDeviceEXT device : found) result.push_back(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr));
  result.push_back(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
  return result;
}

}  // namespace

bool OffscreenContext::open(void* display) {
  if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == EGL_FALSE) return false;
  constexpr std::array wanted{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
  constexpr std::array version{
      EGL_CONTEXT_MAJOR_VERSION,           4,       EGL_CONTEXT_MINOR_VERSION, 5, EGL_CONTEXT_OPENGL_PROFILE_MASK,
      EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint configs = 0;
  if (eglBindAPI(EGL_OPENGL_API) == EGL_TRUE &&
      eglChooseConfig(display, wanted.data(), &config, 1, &configs) == EGL_TRUE && configs == 1) {
    context_ = eglCreateContext(display, config, EGL_NO_CONTEXT, version.data());
    if (context_ != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE) {
      display_ = display;
      return true;
    }
  }
  eglTerminate(display);
  return false;
}

OffscreenContext::OffscreenContext() {
  if (!std::ranges::any_of(displays(), [&](EGLDisplay display) { return open(display); })) {
    throw DeviceError(
        "no EGL driver here gives OpenGL 4.5; update the graphics driver, or install Mesa (libegl-mesa0 and "
        "libgl1-mesa-dri)");
  }
  load_gl(&eglGetProcAddress);
}

OffscreenContext::Turn::Turn(const OffscreenContext& context) : display_(context.display_) {
  if (eglBindAPI(EGL_OPENGL_API) == EGL_FALSE ||
      eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context.context_) == EGL_FALSE)
    throw DeviceError("the OpenGL context could not be taken up; another library may have closed EGL");
}

OffscreenContext::Turn::~Turn() { eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT); }

OffscreenContext::~OffscreenContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
  eglTerminate(display_);
}

}  // namespace clatter::viewer
