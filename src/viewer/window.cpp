#include "viewer/window.hpp"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include <thread>

#include "game/pacer.hpp"
#include "render/renderer.hpp"
#include "viewer/panels.hpp"

namespace clatter::viewer {
namespace {

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

Controls& controls_of(GLFWwindow* window) { return *static_cast<Controls*>(glfwGetWindowUserPointer(window)); }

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
  glfwSetCursorPosCallback(window, [](GLFWwindow* from, double x, double y) { controls_of(from).on_move({x, y}); });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* from, int button, int action, int modifiers) {
    if (action == GLFW_RELEASE || !ImGui::GetIO().WantCaptureMouse)
      controls_of(from).on_button(button, action == GLFW_PRESS, modifiers);
  });
  glfwSetScrollCallback(window, [](GLFWwindow* from, double /*x*/, double y) {
    if (!ImGui::GetIO().WantCaptureMouse) controls_of(from).on_wheel(y);
  });
  glfwSetKeyCallback(window, [](GLFWwindow* from, int key, int /*scancode*/, int action, int modifiers) {
    if (action == GLFW_REPEAT || (action == GLFW_PRESS && ImGui::GetIO().WantTextInput)) return;
    controls_of(from).on_key(key_by_letter(key, modifiers), action == GLFW_PRESS, modifiers);
  });
  glfwSetDropCallback(window, [](GLFWwindow* from, int count, const char** paths) {
    if (count > 0) controls_of(from).load(*paths);
  });
}

/// The window, its OpenGL context and ImGui's.
class Surface {
 public:
  Surface(const glm::ivec2& size, Controls& controls) {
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
  Surface(const Surface&) = delete;
  Surface(Surface&&) = delete;
  Surface& operator=(const Surface&) = delete;
  Surface& operator=(Surface&&) = delete;
  ~Surface() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwTerminate();
  }

  [[nodiscard]] GLFWwindow* window() const { return window_; }
  [[nodiscard]] glm::ivec2 size(void (*get)(GLFWwindow*, int*, int*)) const {
    glm::ivec2 result(0);
    get(window_, &result.x, &result.y);
    return glm::max(result, 1);
  }
  /// How much larger things must be drawn, where the system does not scale the window itself.
  [[nodiscard]] float scale() const {
    float scale = 1;
    glfwGetWindowContentScale(window_, &scale, nullptr);
    return scale * static_cast<float>(size(&glfwGetWindowSize).x) / static_cast<float>(size(&glfwGetFramebufferSize).x);
  }

 private:
  GLFWwindow* window_ = nullptr;
};

class Viewer {
 public:
  Viewer(game::Game& game, const render::Look& look)
      : game_(game), surface_(look.size, controls_), renderer_(look.quality), panels_(surface_.scale()) {
    controls_.camera = look.camera(game.extent(), game.session().scene().view);
    controls_.view = look.view;
  }

  void run(const std::function<void(const game::Report&, const render::Camera&)>& observe) {
    double last = glfwGetTime();
    while (glfwWindowShouldClose(surface_.window()) == GLFW_FALSE && !controls_.wants_to_quit) {
      glfwPollEvents();
      const double now = glfwGetTime();
      controls_.camera.size = surface_.size(&glfwGetWindowSize);
      controls_.walk(now - last);
      if (!controls_.report.paused) clock_.advance((now - last) * controls_.speed);
      last = now;
      if (const std::optional<int> steps = pacer_.finish()) {
        between_steps(*steps);
        observe(controls_.report, controls_.camera);
        pacer_.start(game_, std::exchange(controls_.single_steps, 0) + (game_.paused() ? 0 : clock_.take()));
      }
      draw();
      constexpr double shortest_frame = 1.0 / 250;  // where the driver does not wait for the display
      std::this_thread::sleep_for(std::chrono::duration<double>(now + shortest_frame - glfwGetTime()));
    }
  }

 private:
  /// The only time at which this thread touches the game.
  void between_steps(int steps) {
    for (const auto& command : std::exchange(controls_.commands, {})) game_.attempt(command);
    game_.attempt([&](game::Game& game) {
      game.collect_hint();
      game.drag(controls_.camera, controls_.mouse);
      game.hover(controls_.camera, controls_.mouse);
    });
    const bool edited = std::exchange(edits_, game_.edits()) != game_.edits();
    if (edited && !game_.paused()) extent_ = game_.extent();
    if (game_.name() != controls_.report.scene) extent_ = game_.extent();
    if (edited || steps > 0 || captured_view_ != controls_.view) {
      renderer_.capture(game_.session().world(), game_.session().has_balls(), extent_, captured_view_ = controls_.view,
                        !edited && steps == 1);
    }
    if (steps > 0) glide_ = 0;
    controls_.report = game::report_on(game_);
    panels_.notify(game_.take_notice());
    constexpr double gauge_interval = 0.1;
    if (glfwGetTime() > gauged_at_ + gauge_interval) {
      panels_.record(game::gauges_of(game_.session()), game_.session().time());
      gauged_at_ = glfwGetTime();
    }

    const game::Session& session = game_.session();
    marks_ = {ImGui::GetIO().WantCaptureMouse ? -1 : session.id(game_.hovered()).index,
              session.id(game_.selected()).index,
              game_.refusal(game_.hovered()).has_value(),
              {}};
    marks_.pull = game_.aim();
    if (const std::optional<game::Hand>& hand = game_.hand(); hand && !hand->carrying()) {
      if (const auto body = session.body(hand->body())) marks_.pull = {hand->point(*body), hand->target().position};
    }
  }

  void draw() {
    // In slow motion the picture glides from one step to the next. The clock starts over a frame before the step
    // arrives.
    glide_ = std::max(glide_, clock_.fraction());
    const bool glides = controls_.speed < 1 && !controls_.report.paused;
    const glm::ivec2 size = surface_.size(&glfwGetFramebufferSize);
    renderer_.draw(controls_.camera, size, marks_, glides ? glide_ : 1);
    if (std::exchange(controls_.wants_screenshot, false)) save_screenshot();
    renderer_.canvas().show(size);

    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    panels_.draw(controls_, renderer_.transport() + (renderer_.high_quality() ? "" : " Low quality."));
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    glfwSwapBuffers(surface_.window());
  }

  void save_screenshot() {
    try {
      const std::filesystem::path file = unused_name("png");
      render::write_png(file, renderer_.canvas().read());
      panels_.notify("Saved " + file.string());
    } catch (const std::runtime_error& error) {
      panels_.notify(error.what());
    }
  }

  game::Game& game_;
  Controls controls_;
  Surface surface_;
  render::Renderer renderer_;
  Panels panels_;
  game::StepClock clock_;
  render::Extent extent_;
  render::Marks marks_;
  render::View captured_view_ = render::View::solid;
  int edits_ = -1;
  double gauged_at_ = -1;
  double glide_ = 0;
  game::Pacer pacer_;  // last, so that its steps end before anything else does
};

}  // namespace

void run_window(game::Game& game, const render::Look& look,
                const std::function<void(const game::Report&, const render::Camera&)>& observe) {
  Viewer(game, look).run(observe);
}

}  // namespace clatter::viewer
