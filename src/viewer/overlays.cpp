#include "viewer/overlays.hpp"

#include "viewer/widgets.hpp"

namespace clatter::viewer {

void draw_notice(const std::string& notice) {
  begin_overlay("notice", {0.5F, 1});
  wrapped(notice, amber, 36 * em());
  ImGui::End();
}

/// The stops are those of load_colour in shaders/common.glsl.
void draw_load_legend(const char* title) {
  begin_overlay("legend", {1, 1});
  text(title);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float half = ImGui::GetItemRectSize().x / 2;
  constexpr std::array<ImU32, 3> stops{IM_COL32(50, 140, 225, 255), IM_COL32(220, 210, 190, 255),
                                       IM_COL32(220, 75, 50, 255)};
  for (int i = 0; i < 2; ++i) {
    const float left = corner.x + half * static_cast<float>(i);
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor({left, corner.y}, {left + half, corner.y + em()}, stops.at(i),
                                                        stops.at(i + 1), stops.at(i + 1), stops.at(i));
  }
  ImGui::Dummy({2 * half, em()});
  text("0: loose", dim);
  ImGui::SameLine(half + em() / 2);
  text("5", dim);
  ImGui::SameLine(2 * half - em() / 2);
  text("30", dim);
  ImGui::End();
}

void draw_help() {
  ImGui::SetNextWindowBgAlpha(0.97F);
  ImGui::SetNextWindowFocus();
  begin_overlay("help", {0.5F, 0.5F});
  // In two columns if one would not fit.
  const std::span list = control_list();
  const bool split =
      static_cast<float>(list.size() + 2) * ImGui::GetTextLineHeightWithSpacing() > ImGui::GetIO().DisplaySize.y;
  ImGui::BeginGroup();
  for (const auto& [control, effect] : list) {
    if (split && std::string_view(control) == "Camera") {
      ImGui::EndGroup();
      ImGui::SameLine(0, 2 * em());
      ImGui::BeginGroup();
    }
    if (*effect == '\0') {
      text(control, amber);
    } else {
      row(control, effect, 9.5F);
    }
  }
  ImGui::EndGroup();
  ImGui::End();
}

}  // namespace clatter::viewer
