#include "render/offscreen.hpp"

#include "render/gl.hpp"
// glad must come before EGL's headers.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <vector>

#include "clatter/errors.hpp"

namespace clatter::render {
namespace {

constexpr const char* egl_remedy =
    "update the graphics driver, or install Mesa (libegl1, libegl-mesa0 and libgl1-mesa-dri)";

/// EGL belongs to the machine's graphics driver. It is loaded on first use, so that a wheel carries no copy of it, and
/// all but drawing works where there is none.
class Egl {
  void* library_ = dlopen("libEGL.so.1", RTLD_NOW);

  template <class Function>
  Function find(const char* name) const {
    void* const address = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (address == nullptr) throw DeviceError(std::string("there is no EGL 1.5 here to draw with; ") + egl_remedy);
    return reinterpret_cast<Function>(address);
  }

 public:
  PFNEGLGETPROCADDRESSPROC GetProcAddress = find<PFNEGLGETPROCADDRESSPROC>("eglGetProcAddress");
  PFNEGLGETPLATFORMDISPLAYPROC GetPlatformDisplay = find<PFNEGLGETPLATFORMDISPLAYPROC>("eglGetPlatformDisplay");
  PFNEGLINITIALIZEPROC Initialize = find<PFNEGLINITIALIZEPROC>("eglInitialize");
  PFNEGLTERMINATEPROC Terminate = find<PFNEGLTERMINATEPROC>("eglTerminate");
  PFNEGLBINDAPIPROC BindAPI = find<PFNEGLBINDAPIPROC>("eglBindAPI");
  PFNEGLCHOOSECONFIGPROC ChooseConfig = find<PFNEGLCHOOSECONFIGPROC>("eglChooseConfig");
  PFNEGLCREATECONTEXTPROC CreateContext = find<PFNEGLCREATECONTEXTPROC>("eglCreateContext");
  PFNEGLDESTROYCONTEXTPROC DestroyContext = find<PFNEGLDESTROYCONTEXTPROC>("eglDestroyContext");
  PFNEGLMAKECURRENTPROC MakeCurrent = find<PFNEGLMAKECURRENTPROC>("eglMakeCurrent");
  PFNEGLRELEASETHREADPROC ReleaseThread = find<PFNEGLRELEASETHREADPROC>("eglReleaseThread");
};

const Egl& egl() {
  static const Egl loaded;
  return loaded;
}

/// Asking for CUDA's numbers may start CUDA, so it is done only when they matter.
std::vector<EglDevice> egl_devices(bool numbered) {
  const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(egl().GetProcAddress("eglQueryDevicesEXT"));
  const auto text = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(egl().GetProcAddress("eglQueryDeviceStringEXT"));
  const auto value = reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(egl().GetProcAddress("eglQueryDeviceAttribEXT"));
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
    result.push_back(egl().GetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device.handle, nullptr));
  result.push_back(egl().GetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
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
  if (display == EGL_NO_DISPLAY || egl().Initialize(display, nullptr, nullptr) == EGL_FALSE) return false;
  constexpr std::array wanted{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
  constexpr std::array version{
      EGL_CONTEXT_MAJOR_VERSION,           4,       EGL_CONTEXT_MINOR_VERSION, 5, EGL_CONTEXT_OPENGL_PROFILE_MASK,
      EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint configs = 0;
  if (egl().BindAPI(EGL_OPENGL_API) == EGL_TRUE &&
      egl().ChooseConfig(display, wanted.data(), &config, 1, &configs) == EGL_TRUE && configs == 1) {
    context_ = egl().CreateContext(display, config, EGL_NO_CONTEXT, version.data());
    if (context_ != EGL_NO_CONTEXT &&
        egl().MakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE) {
      display_ = display;
      return true;
    }
  }
  return false;  // the display stays initialised, since the program around us may be using it too
}

OffscreenContext::OffscreenContext(std::optional<int> cuda_device) {
  if (!std::ranges::any_of(displays(cuda_device), [&](EGLDisplay display) { return open(display); })) {
    throw DeviceError(std::string("no EGL driver here gives OpenGL 4.5; ") + egl_remedy);
  }
  load_gl(egl().GetProcAddress);
}

OffscreenContext::Turn::Turn(const OffscreenContext& context) {
  if (egl().BindAPI(EGL_OPENGL_API) == EGL_FALSE ||
      egl().MakeCurrent(context.display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context.context_) == EGL_FALSE)
    throw DeviceError("the OpenGL context could not be taken up; another library may have closed EGL");
}

// NOLINTBEGIN(bugprone-exception-escape): egl() throws only on its first use, which the constructor has made
OffscreenContext::Turn::~Turn() { egl().ReleaseThread(); }

OffscreenContext::~OffscreenContext() {
  egl().MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  egl().DestroyContext(display_, context_);
  egl().Terminate(display_);
}

// NOLINTEND(bugprone-exception-escape)

}  // namespace clatter::render
