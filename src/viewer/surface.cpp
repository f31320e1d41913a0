#include "viewer/surface.hpp"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include "render/gl.hpp"

namespace clatter::viewer {
namespace {

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

/// Whatever the event is, and whoever takes it, the window has to be drawn again.
Controls& stir(GLFWwindow* window) {
  Controls& controls = *static_cast<Controls*>(glfwGetWindowUserPointer(window));
  controls.stirred = true;
  return controls;
}

/// GLFW names keys by their place on a US keyboard. That suits the camera's six, but a letter should be the one on the
/// key.
int key_by_letter(int key, int modifiers) {
  constexpr std::string_view by_place = "WASDQE";
  const auto places = [&](int code) {
    return code < 128 && by_place.find(static_cast<char>(code)) != std::string_view::npos;
  };
  const char* name = key == GLFW_KEY_UNKNOWN ? nullptr : glfwGetKeyName(key, 0);
  if (name == nullptr || *name < 'a' || *name > 'z') return key;
  const int letter = GLFW_KEY_A + (*name - 'a');
  return (static_cast<unsigned>(modifiers) & GLFW_MOD_CONTROL) == 0 && places(key) ? key : letter;
}

/// Presses over the panel are ImGui's. Releases always come through, or a drag that ends there would never end.
void listen(GLFWwindow* window, Controls& controls) {
  glfwSetWindowUserPointer(window, &controls);
  glfwSetCursorPosCallback(window, [](GLFWwindow* from, double x, double y) { stir(from).on_move({x, y}); });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* from, int button, int action, int modifiers) {
    Controls& stirred = stir(from);
    if (action == GLFW_RELEASE || !ImGui::GetIO().WantCaptureMouse)
      stirred.on_button(button, action == GLFW_PRESS, modifiers);
  });
  glfwSetScrollCallback(window, [](GLFWwindow* from, double /*x*/, double y) {
    Controls& stirred = stir(from);
    if (!ImGui::GetIO().WantCaptureMouse) stirred.on_wheel(y);
  });
  glfwSetKeyCallback(window, [](GLFWwindow* from, int key, int /*scancode*/, int action, int modifiers) {
    Controls& stirred = stir(from);
    if (action == GLFW_REPEAT || (action == GLFW_PRESS && ImGui::GetIO().WantTextInput)) return;
    stirred.on_key(key_by_letter(key, modifiers), action == GLFW_PRESS, modifiers);
  });
  glfwSetDropCallback(window, [](GLFWwindow* from, int count, const char** paths) {
    if (count > 0) stir(from).load(*paths);
  });
  glfwSetWindowRefreshCallback(window, [](GLFWwindow* from) { stir(from); });
  glfwSetFramebufferSizeCallback(window, [](GLFWwindow* from, int /*width*/, int /*height*/) { stir(from); });
  glfwSetCursorEnterCallback(window, [](GLFWwindow* from, int /*entered*/) { stir(from); });
}

glm::ivec2 size_of(GLFWwindow* window, void (*get)(GLFWwindow*, int*, int*)) {
  glm::ivec2 result(0);
  get(window, &result.x, &result.y);
  return glm::max(result, 1);
}

}  // namespace

Surface::Surface(const glm::ivec2& size, Controls& controls) {
  if (glfwInit() == GLFW_FALSE)
    throw DeviceError("no window can be opened (" + glfw_error() +
                      "); run this on a desktop, or make a picture with clatter render");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  window_ = glfwCreateWindow(size.x, size.y, "Clatter", nullptr, nullptr);
  if (window_ == nullptr) {
    const std::string reason = glfw_error();
    glfwTerminate();
    throw DeviceError("the display gives no OpenGL 4.5 (" + reason + "); " + render::gl_remedy);
  }
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);
  render::load_gl(&glfwGetProcAddress);
  ImGui::CreateContext();
  listen(window_, controls);
  ImGui_ImplGlfw_InitForOpenGL(window_, true);  // it passes events on to the callbacks set before it
  ImGui_ImplOpenGL3_Init("#version 450 core");
}

Surface::~Surface() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

bool Surface::closing() const { return glfwWindowShouldClose(window_) != GLFW_FALSE; }
bool Surface::hidden() const { return glfwGetWindowAttrib(window_, GLFW_ICONIFIED) != GLFW_FALSE; }
glm::ivec2 Surface::size() const { return size_of(window_, &glfwGetWindowSize); }
glm::ivec2 Surface::pixels() const { return size_of(window_, &glfwGetFramebufferSize); }

float Surface::scale() const {
  float scale = 1;
  glfwGetWindowContentScale(window_, &scale, nullptr);
  return scale * static_cast<float>(size().x) / static_cast<float>(pixels().x);
}

void Surface::wait(double seconds) { seconds > 0 ? glfwWaitEventsTimeout(seconds) : glfwPollEvents(); }

void Surface::show(const std::function<void()>& draw_panels) const {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
  draw_panels();
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(window_);
}

}  // namespace clatter::viewer
