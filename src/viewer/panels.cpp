#include "viewer/panels.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>

#include "viewer/overlays.hpp"
#include "viewer/scoreboard.hpp"
#include "viewer/widgets.hpp"

namespace clatter::viewer {
namespace {

constexpr std::size_t plot_points = 120;
constexpr std::array plotted_stages{"bounds", "grid", "contacts", "patches", "substeps", "islands", "grains", "frame"};
void append(std::vector<float>& values, double value) {
  if (values.size() == plot_points) values.erase(values.begin());
  values.push_back(static_cast<float>(value));
}

void plot(const char* name, const std::vector<float>& values, const char* unit, float height) {
  if (values.empty()) return;
  const auto [low, high] = std::ranges::minmax(values);
  ImGui::PushID(name);
  ImGui::PlotLines("", values.data(), static_cast<int>(values.size()), 0, nullptr, std::min(low, 0.0F),
                   std::max(high * 1.1F, 1e-6F), {7.5F * em(), height * em()});
  ImGui::PopID();
  ImGui::SameLine();
  text(name, dim);
  ImGui::SameLine(13.5F * em());
  text(fmt::format("{:.3f} {}", values.back(), unit));
}

void draw_selection(const game::Report& report) {
  if (!report.selection) {
    text("Click a body.", dim);
    return;
  }
  const game::BodyReport& body = *report.selection;
  const auto vector = [](const char* name, const Vec3& v) {
    row(name, fmt::format("{:.3f}  {:.3f}  {:.3f}", v.x, v.y, v.z), 7);
  };
  const Quat& q = body.state.orientation;
  wrapped(fmt::format("{}, {}{}", report.selected,
                      std::isinf(body.mass) ? "immovable" : fmt::format("{:.3g} kg", body.mass),
                      body.state.asleep ? ", asleep" : ""),
          amber);
  vector("position, m", body.state.position);
  row("rotation", fmt::format("{:.2f}  {:.2f}  {:.2f}  {:.2f}", q.w, q.x, q.y, q.z), 7);
  vector("p, g m/s", body.momentum * 1e3);
  vector("L, g cm²/s", body.angular_momentum * 1e7);
  vector("contact, N", body.state.contact_force);
}

void draw_transport(Controls& controls) {
  const game::Report& report = controls.report;
  if (ImGui::BeginCombo("scene", std::filesystem::path(report.scene).filename().c_str())) {
    for (const std::string& name : built_in_scenes()) {
      if (ImGui::Selectable(name.c_str(), name == report.scene)) controls.load(name);
    }
    text("or drop a scene or a mesh on the window", dim);
    ImGui::EndCombo();
  }
  auto view = static_cast<int>(controls.view);
  if (ImGui::Combo("view", &view, render::view_names.data(), render::view_names.size()))
    controls.view = static_cast<render::View>(view);
  auto speed = static_cast<float>(controls.pace());
  const auto fastest = static_cast<float>(controls.fastest());
  if (ImGui::SliderFloat("speed", &speed, static_cast<float>(Controls::slowest), fastest, "%.2f x",
                         ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_NoInput))
    controls.speed = speed;
  const ImVec2 size(4.05F * em(), 0);
  if (ImGui::Button(report.paused ? "Play" : "Pause", size))
    controls.commands.emplace_back([](game::Game& game) { game.set_paused(!game.paused()); });
  ImGui::SameLine();
  if (ImGui::Button("Step", size)) controls.single_step();
  ImGui::SameLine();
  ImGui::BeginDisabled(!report.can_undo);
  if (ImGui::Button("Undo", size)) controls.commands.emplace_back(&game::Game::undo);
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (ImGui::Button("Reset", size)) controls.commands.emplace_back(&game::Game::reset);
}

void draw_game(Controls& controls, const game::Tally& tally) {
  constexpr std::array names{"solo", "two, at one mouse", "you and the computer", "demo: it plays itself"};

  auto players = static_cast<int>(tally.players);
  if (ImGui::Combo("players", &players, names.data(), names.size()))
    controls.commands.emplace_back(
        [seed = tally.seed, players](game::Game& game) { game.new_game(seed, static_cast<game::Players>(players)); });
  std::array<char, 32> typed{};
  controls.typed_seed.value_or(std::to_string(tally.seed)).copy(typed.data(), typed.size() - 1);
  const bool entered = ImGui::InputText(
      "seed", typed.data(), typed.size(),
      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll | ImGuiInputTextFlags_CharsNoBlank |
          ImGuiInputTextFlags_CallbackEdit,
      [](ImGuiInputTextCallbackData* data) {
        static_cast<Controls*>(data->UserData)->typed_seed = data->Buf;
        return 0;
      },
      &controls);
  const ImVec2 size(8.63F * em(), 0);
  if (ImGui::Button(controls.typed_seed ? "Play this seed###new" : "New game###new", size) ||
      (entered && controls.typed_seed))
    controls.new_game();
  ImGui::SameLine();
  if (ImGui::Button("Hint", size)) controls.commands.emplace_back(&game::Game::ask_for_hint);
  if (bool enforced = tally.enforced; ImGui::Checkbox("Play by the rules", &enforced))
    controls.commands.emplace_back([=](game::Game& game) { game.enforce_rules(enforced); });
}

void draw_recording(Controls& controls) {
  const game::Report& report = controls.report;
  ImGui::BeginDisabled(report.recorded_steps == 0);
  int step = report.replayed_step.value_or(report.recorded_steps);
  const std::string label =
      fmt::format("{:.2f} of {:.2f} s", step * step_seconds, report.recorded_steps * step_seconds);
  if (ImGui::SliderInt("time", &step, 0, report.recorded_steps, label.c_str(), ImGuiSliderFlags_NoInput))
    controls.commands.emplace_back([step](game::Game& game) { game.scrub(step); });
  const ImVec2 size(8.63F * em(), 0);
  if (ImGui::Button("Move before", size)) controls.jump(false);
  ImGui::SameLine();
  if (ImGui::Button("Next move", size)) controls.jump(true);
  if (ImGui::Button(report.replayed_step ? "Back to the game" : "Replay", size))
    controls.commands.emplace_back(&game::Game::toggle_replay);
  ImGui::SameLine();
  if (ImGui::Button("Save recording", size)) controls.save(true);
  ImGui::EndDisabled();
  if (report.approximate_recording)
    wrapped("An older recording: the motion between its snapshots is approximate", amber);
}

/// Sets a key of every material, and takes it out of the pairs that would override it.
void set_everywhere(Scene& scene, double MaterialDef::* of_material, std::optional<double> PairDef::* of_pair,
                    double value) {
  for (MaterialDef& material : scene.materials) material.*of_material = value;
  for (PairDef& pair : scene.pairs) (pair.*of_pair).reset();
}

}  // namespace

Panels::Panels(float scale) {
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  constexpr std::array fonts{"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", "/usr/share/fonts/TTF/DejaVuSans.ttf",
                             "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf"};
  const auto* font = std::ranges::find_if(fonts, [](const char* path) { return std::filesystem::exists(path); });
  for (const float size : {15.0F, 28.0F}) {
    ImFontConfig config;
    config.SizePixels = size * scale;
    if (font == fonts.end()) io.Fonts->AddFontDefault(&config);
    if (font != fonts.end())
      io.Fonts->AddFontFromFileTTF(*font, size * scale, nullptr, io.Fonts->GetGlyphRangesCyrillic());
  }
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowRounding = 8;
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
  style.WindowBorderSize = 0;
  style.WindowPadding = {12, 10};
  style.ScaleAllSizes(scale);
  const auto paint = [&](std::initializer_list<ImGuiCol> parts, ImU32 colour) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  paint({ImGuiCol_WindowBg}, IM_COL32(20, 24, 30, 215));
  paint({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header}, IM_COL32(52, 60, 72, 255));
  paint({ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_FrameBgActive,
         ImGuiCol_ButtonActive, ImGuiCol_HeaderActive},
        IM_COL32(76, 88, 104, 255));
  paint({ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive}, IM_COL32(170, 120, 55, 255));
  paint({ImGuiCol_CheckMark, ImGuiCol_PlotLines}, amber);
}

bool Panels::notify(const std::string& text, double now) {
  if (text.empty()) return now >= notice_until_ && !std::exchange(notice_, {}).empty();
  notice_ = text;
  notice_until_ = now + 2.5 + static_cast<double>(text.size()) / 15;  // long enough to read
  return true;
}

void Panels::record(const game::Gauges& gauges, double time) {
  const double steps = std::round((time - gauged_at_) / step_seconds);
  if (steps != 0 || energy_.empty()) {
    append(energy_, gauges.kinetic + gauges.potential);
    append(kinetic_, gauges.kinetic);
  }
  for (const char* stage : plotted_stages) {
    const auto seconds = [&](const game::Gauges& of) {
      return of.statistics.stage_seconds.contains(stage) ? of.statistics.stage_seconds.at(stage) : 0;
    };
    if (steps > 0 && seconds(gauges) > 0)
      append(stages_[stage], std::max(seconds(gauges) - seconds(gauges_), 0.0) * 1e3 / steps);
  }
  gauges_ = gauges;
  gauged_at_ = time;
}

void Panels::draw_settings(Controls& controls) {
  const game::Report& report = controls.report;
  // A change builds the world again, so it waits until the slider is let go.
  const auto slider = [&](const char* label, double current, float low, float high, const char* format,
                          void (*apply)(Scene&, double)) {
    auto value = editing_ && editing_->first == label ? editing_->second : static_cast<float>(current);
    ImGui::SliderFloat(label, &value, low, high, format,
                       low > 0 ? ImGuiSliderFlags_Logarithmic : ImGuiSliderFlags_None);
    if (ImGui::IsItemActive()) editing_ = {label, value};
    if (ImGui::IsItemDeactivatedAfterEdit()) {
      controls.commands.emplace_back(
          [=](game::Game& game) { game.adjust([&](Scene& scene, RunOptions& /*options*/) { apply(scene, value); }); });
    }
    if (ImGui::IsItemDeactivated()) editing_.reset();
  };
  slider("spacing", report.settings.spacing.value_or(0.005) * 1e3, 1, 25,
         report.settings.spacing ? "%.1f mm" : "by shape",
         [](Scene& scene, double value) { scene.world.spacing = value / 1e3; });
  slider("friction", report.material.friction, 0, 1.2F, "%.2f",
         [](Scene& scene, double value) { set_everywhere(scene, &MaterialDef::friction, &PairDef::friction, value); });
  slider("restitution", report.material.restitution, 0, 1, "%.2f", [](Scene& scene, double value) {
    set_everywhere(scene, &MaterialDef::restitution, &PairDef::restitution, value);
  });
  slider("gravity", glm::length(report.settings.gravity), 0, 25, "%.2f m/s²", [](Scene& scene, double value) {
    Vec3& gravity = scene.world.gravity;
    gravity = (gravity == Vec3(0) ? Vec3(0, -1, 0) : glm::normalize(gravity)) * value;
  });
  if (!ImGui::BeginCombo("back end", std::string(name_of(report.backend)).c_str())) return;
  for (const Backend kind : {Backend::cpu, Backend::cuda, Backend::emulated}) {
    const BackendInfo info = backend_info(kind);
    const std::string label = std::string(name_of(kind)) + ": " + info.description;
    if (ImGui::Selectable(label.c_str(), kind == report.backend,
                          info.available ? ImGuiSelectableFlags_None : ImGuiSelectableFlags_Disabled)) {
      controls.commands.emplace_back([=](game::Game& game) {
        game.adjust([&](Scene& /*scene*/, RunOptions& options) { options.backend = kind; });
      });
    }
  }
  ImGui::EndCombo();
}

void Panels::draw_plots() const {
  plot("energy", energy_, "J", 1.6F);
  plot("kinetic", kinetic_, "J", 1.6F);
  for (const char* stage : plotted_stages) {
    if (stages_.contains(stage)) plot(stage, stages_.at(stage), "ms", 1.1F);
  }
}

void Panels::draw_panel(Controls& controls, const std::string& graphics) {
  ImGui::SetNextWindowPos({em(), em()});
  ImGui::SetNextWindowSizeConstraints({20.5F * em(), 0}, {20.5F * em(), ImGui::GetIO().DisplaySize.y - 2 * em()});
  ImGui::Begin("panel", nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize);
  ImGui::PushItemWidth(12.5F * em());
  draw_transport(controls);
  if (controls.has_speaker) {
    ImGui::Checkbox("Sound", &controls.sound);
  } else {
    text("There is no sound device.", dim);
  }
  const std::optional<game::Tally>& tally = controls.report.tally;
  if (tally && ImGui::CollapsingHeader("Game", ImGuiTreeNodeFlags_DefaultOpen)) draw_game(controls, *tally);
  if (ImGui::CollapsingHeader("Recording", ImGuiTreeNodeFlags_DefaultOpen)) draw_recording(controls);
  // A game starts with what it does not need folded away.
  const ImGuiTreeNodeFlags open = tally ? ImGuiTreeNodeFlags_None : ImGuiTreeNodeFlags_DefaultOpen;
  if (ImGui::CollapsingHeader("World", open)) {
    draw_settings(controls);
    text(fmt::format("{} bodies, {} particles, {} substeps", gauges_.statistics.bodies, gauges_.statistics.particles,
                     controls.report.substeps),
         dim);
    wrapped(graphics, dim);
  }
  if (ImGui::CollapsingHeader("Selection", open)) draw_selection(controls.report);
  if (ImGui::CollapsingHeader("Energy, and time per step", open)) draw_plots();
  ImGui::PopItemWidth();
  ImGui::End();
}

void Panels::draw(Controls& controls, const std::string& graphics) {
  if (controls.panel) draw_panel(controls, graphics);
  draw_scoreboard(controls);
  if (controls.view == render::View::load) draw_load_legend("Load from above, in its own weights");
  if (controls.view == render::View::particles && controls.report.settings.contacts == ContactModel::particles)
    draw_load_legend("Force, in weights of the body over a face");
  if (!notice_.empty()) draw_notice(notice_);
  if (controls.help) draw_help();
}

}  // namespace clatter::viewer
