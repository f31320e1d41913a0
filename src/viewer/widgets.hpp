// The colours and the small pieces that all panels share.
#pragma once

#include <imgui.h>

#include <string>

namespace clatter::viewer {

inline constexpr ImU32 amber = IM_COL32(240, 180, 90, 255);
inline constexpr ImU32 alarm = IM_COL32(255, 110, 90, 255);
inline constexpr ImU32 green = IM_COL32(120, 230, 140, 255);
inline constexpr ImU32 dim = IM_COL32(160, 170, 180, 255);
inline constexpr ImU32 white = IM_COL32(235, 238, 240, 255);

inline float em() { return ImGui::GetFontSize(); }

/// Text is never a format, since much of it is the user's.
inline void text(const std::string& words, ImU32 colour = white) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextUnformatted(words.c_str());
  ImGui::PopStyleColor();
}

inline void headline(const std::string& words, ImU32 colour) {
  ImGui::PushFont(ImGui::GetIO().Fonts->Fonts.back());
  text(words, colour);
  ImGui::PopFont();
}

inline void wrapped(const std::string& words, ImU32 colour, float width = 0) {
  ImGui::PushTextWrapPos(width);
  text(words, colour);
  ImGui::PopTextWrapPos();
}

inline void row(const char* name, const std::string& value, float column = 6) {
  text(name, dim);
  ImGui::SameLine(column * em());
  text(value);
}

/// A box that the mouse goes through, unless it has buttons. `place` is in shares of the window.
inline void begin_overlay(const char* name, const ImVec2& place, bool has_buttons = false) {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({em() + (size.x - 2 * em()) * place.x, em() + (size.y - 2 * em()) * place.y},
                          ImGuiCond_Always, place);
  constexpr auto plain = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize;
  ImGui::Begin(name, nullptr, has_buttons ? plain : plain | ImGuiWindowFlags_NoInputs);
}

}  // namespace clatter::viewer
