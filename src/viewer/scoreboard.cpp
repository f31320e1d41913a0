#include "viewer/scoreboard.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "viewer/widgets.hpp"

namespace clatter::viewer {
namespace {

constexpr ImU32 shade = IM_COL32(20, 24, 30, 215);

std::string counted(int count, const char* noun) { return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"); }

std::string name_of(const game::Tally& tally, int player) {
  if (tally.players == game::Players::computer) return player == 0 ? "You" : "The computer";
  return fmt::format("{} {}", tally.is_computer(player) ? "Computer" : "Player", player + 1);
}

std::string heading_of(const game::Tally& tally) {
  if (tally.players == game::Players::solo) return fmt::format("Score {}", tally.score());
  const std::string name = name_of(tally, tally.winner().value_or(tally.turn()));
  if (tally.over()) return name + (name == "You" ? " win" : " wins");
  return name == "You" ? "Your turn" : name + "'s turn";
}

std::string next_thing_to_do(const game::Report& report, const game::Tally& tally) {
  if (report.carrying) return "Laying it on top";
  if (tally.computers_turn()) return "Choosing a block";
  if (report.over_slot) return "Let go, and it is laid in the green slot";
  return tally.drawn.empty() ? "Click a block to feel it, and drag it out" : "Drag it to a slot on top, or press T";
}

void draw_ending(Controls& controls, const game::Tally& tally) {
  constexpr std::array causes{"", "The tower fell", "A block was dropped for the third time",
                              "No block would come out"};
  text(fmt::format("{} after {}", causes.at(static_cast<std::size_t>(tally.ending)), counted(tally.moves, "move")),
       alarm);
  if (controls.report.replayed_step) return;
  if (ImGui::Button("New game")) controls.new_game();
  ImGui::SameLine();
  if (ImGui::Button("Same tower")) controls.commands.emplace_back(&game::Game::reset);
  ImGui::SameLine();
  if (ImGui::Button("Replay")) controls.commands.emplace_back(&game::Game::toggle_replay);
}

void draw_standing(Controls& controls, const game::Tally& tally) {
  const game::Report& report = controls.report;
  headline(heading_of(tally), amber);
  if (tally.over()) {
    draw_ending(controls, tally);
  } else if (!report.replayed_step) {
    text(next_thing_to_do(report, tally));
  }
  const bool solo = tally.players == game::Players::solo;
  for (int player = 0; player < 2; ++player) {
    const int drops = tally.drops.at(player);
    if (drops > 0)
      text(fmt::format("{}{} of {} drops", solo ? "" : name_of(tally, player) + ": ", drops, game::most_drops), alarm);
  }
  if (solo && controls.best.score > 0)
    text(fmt::format("{} {}, on tower {}", controls.new_best ? "A new best:" : "Best", controls.best.score,
                     controls.best.seed),
         controls.new_best ? green : dim);
  if (tally.practice) text(solo ? "Practice: this game sets no best" : "Practice", dim);
  text(fmt::format("Tower {}   {}   {}", tally.seed, counted(tally.moves, "move"), counted(report.levels, "level")),
       dim);
}

void draw_hint(const game::Report& report) {
  if (report.thinking)
    text(report.untried > 0 ? "Trying blocks: " + std::to_string(report.untried) + " to go" : "Rehearsing the best",
         amber);
  for (int rank = 1; const game::Candidate& candidate : report.hint) {
    const game::Advice& advice = candidate.advice;
    row(fmt::format("{}  {}", rank++, advice.block).c_str(),
        fmt::format("{:.2f} N, stirs it {:.2f} mm{}", advice.force, advice.moved * 1e3,
                    advice.rehearsed ? ", safe" : ""),
        7.5F);
  }
}

/// Each candidate's rank, on the face of it that is furthest out towards the eye.
void draw_ranks(const game::Report& report, const render::Camera& camera) {
  for (int rank = 1; const game::Candidate& candidate : report.hint) {
    const Vec3 to_eye = camera.eye() - candidate.centre;
    const Vec3 face = std::ranges::max(candidate.faces, {}, [&](const Vec3& one) { return glm::dot(one, to_eye); });
    const std::string label = std::to_string(rank++);
    if (glm::dot(face - camera.eye(), camera.forward()) <= 0) continue;
    const glm::vec2 at = camera.project(face);
    const ImVec2 size = ImGui::CalcTextSize(label.c_str());
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.AddCircleFilled({at.x, at.y}, 0.65F * em(), shade);
    list.AddText({at.x - size.x / 2, at.y - size.y / 2}, green, label.c_str());
  }
}

/// On a scale of square roots, so that both a loose block and the hand's limit show.
void draw_gauge(const game::Effort& effort, const glm::vec2& mouse) {
  const glm::vec2 size(9 * em(), 0.55F * em());
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  const glm::vec2 corner = glm::min(mouse + glm::vec2(1.6F, 2.8F) * em(), glm::vec2(window.x, window.y) - size - em());
  const auto along = [&](double force) {
    return corner.x + size.x * static_cast<float>(std::sqrt(std::min(force / effort.strength, 1.0)));
  };
  const double weights = effort.force / effort.weight;
  const ImU32 hard = weights < 8 ? amber : alarm;
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  const float pad = 0.4F * em();
  list.AddRectFilled({corner.x - pad, corner.y - em() - 1.5F * pad}, {corner.x + size.x + pad, corner.y + size.y + pad},
                     shade, pad);
  list.AddText({corner.x, corner.y - em() - pad / 2}, white,
               fmt::format("{:.3g} N", std::round(effort.force * 1e3) / 1e3).c_str());
  const std::string relative = fmt::format("{:.1f} weights", weights);
  list.AddText({corner.x + size.x - ImGui::CalcTextSize(relative.c_str()).x, corner.y - em() - pad / 2}, dim,
               relative.c_str());
  list.AddRectFilled({corner.x, corner.y}, {corner.x + size.x, corner.y + size.y}, IM_COL32(52, 60, 72, 255));
  list.AddRectFilled({corner.x, corner.y}, {along(effort.force), corner.y + size.y}, weights < 2 ? green : hard);
  list.AddLine({along(effort.peak), corner.y}, {along(effort.peak), corner.y + size.y}, white, 2);
}

std::string clock_of(const Controls& controls) {
  const game::Report& report = controls.report;
  if (report.at_rest && !report.paused) return "At rest";
  const double time = report.replayed_step ? *report.replayed_step * step_seconds : report.time;
  if (report.paused) return fmt::format("{:.1f} s, paused", time);
  return fmt::format("{:.1f} s{}", time, controls.pace() == 1 ? "" : fmt::format(" at {:.2g} x", controls.pace()));
}

}  // namespace

void draw_scoreboard(Controls& controls) {
  const game::Report& report = controls.report;
  const bool playing = report.tally && report.tally->enforced;
  begin_overlay("score", {1, 0}, playing && report.tally->over() && !report.replayed_step);
  if (playing) draw_standing(controls, *report.tally);
  if (report.replayed_step)
    text(report.in_excerpt ? "The fall again, slowly. Esc skips it" : "Replay: V goes back to the game", amber);
  draw_hint(report);
  if (report.waiting) text("L launches it, and R starts again", amber);
  if (report.has_cue) text("Pull the cue ball back, and let go", amber);
  text(clock_of(controls) + "   H for help", dim);
  ImGui::End();
  draw_ranks(report, controls.camera);
  if (report.effort && !report.carrying && !report.over_slot) draw_gauge(*report.effort, controls.mouse);
}

}  // namespace clatter::viewer
