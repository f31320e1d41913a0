#include "render/offscreen.hpp"

#include "render/gl.hpp"
// glad must come before EGL's headers.
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <vector>

#include "clatter/errors.hpp"

namespace clatter::render {
namespace {

/// Asking for CUDA's numbers may start CUDA, so it is done only when they matter.
std::vector<EglDevice> egl_devices(bool numbered) {
  const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  const auto text = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
  const auto value = reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(eglGetProcAddress("eglQueryDeviceAttribEXT"));
  std::array<EGLDeviceEXT, 32> handles{};
  EGLint count = 0;
  if (list == nullptr || text == nullptr || value == nullptr ||
      list(handles.size(), handles.data(), &count) == EGL_FALSE)
    return {};
  std::vector<EglDevice> devices;
  for (EGLDeviceEXT handle : std::span(handles).first(count)) {
    const char* extensions = text(handle, EGL_EXTENSIONS);
    const bool nvidia =
        extensions != nullptr && std::string_view(extensions).find("EGL_NV_device_cuda") != std::string_view::npos;
    EGLAttrib number = 0;
    const bool known = numbered && nvidia && value(handle, EGL_CUDA_DEVICE_NV, &number) == EGL_TRUE;
    devices.push_back({handle, nvidia, known ? std::optional(static_cast<int>(number)) : std::nullopt});
  }
  return devices;
}

/// Every device's display, and then Mesa's own.
std::vector<EGLDisplay> displays(std::optional<int> cuda_device) {
  std::vector<EGLDisplay> result;
  for (const EglDevice& device : best_first(egl_devices(cuda_device.has_value()), cuda_device))
    result.push_back(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device.handle, nullptr));
  result.push_back(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
  return result;
}

}  // namespace

std::vector<EglDevice> best_first(std::vector<EglDevice> devices, std::optional<int> cuda_device) {
  std::ranges::stable_partition(devices, &EglDevice::nvidia);
  std::ranges::stable_partition(devices,
                                [&](const EglDevice& one) { return cuda_device && one.cuda_number == cuda_device; });
  return devices;
}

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

OffscreenContext::OffscreenContext(std::optional<int> cuda_device) {
  if (!std::ranges::any_of(displays(cuda_device), [&](EGLDisplay display) { return open(display); })) {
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

}  // namespace clatter::render
