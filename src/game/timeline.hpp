// A scene, a checkpoint or a recording, taken forward step by step for a film or an export.
#pragma once

#include <functional>

#include "game/recording.hpp"

namespace clatter::game {

class Timeline {
 public:
  Timeline(const Scene& scene, const RunOptions& options) : world_(std::make_unique<World>(scene, options)) {}
  /// A checkpoint or a recording. Throws InputError.
  Timeline(const std::string& file, const RunOptions& options);

  /// It stays at one address.
  [[nodiscard]] World& world() { return session_ ? session_->world() : *world_; }
  [[nodiscard]] const std::optional<Rules>& rules() const { return rules_; }
  /// Steps since the scene began. A recording counts its own, which go on through an undo.
  [[nodiscard]] long long frame() { return head_ ? head_->step : world().frame(); }
  [[nodiscard]] double time() { return head_ ? head_->step * step_seconds : world().time(); }
  /// A recording has 60 steps a second, whatever its world has.
  [[nodiscard]] double step_time() { return head_ ? step_seconds : world().step_time(); }
  /// Of a recording.
  [[nodiscard]] std::optional<int> last_frame() const;
  /// Whether the last step ended in an edit, after which the world may hold other bodies.
  [[nodiscard]] bool edited() const { return edited_; }
  /// What the player did in the last step.
  [[nodiscard]] const Recording::Step& played() const;
  /// What a recording has lacked so far, in a sentence.
  [[nodiscard]] std::optional<std::string> caveat() const;

  /// As World::step. A recording's states between steps are interpolated.
  std::vector<std::vector<BodyState>> step(std::span<const double> shares);
  void step();
  /// A recording goes straight there.
  void skip_to(long long step);
  /// Calls `visit` at the start and after each edit, and comes back to the start. Call it before any step.
  void tour(const std::function<void()>& visit);

 private:
  void seek(int step);

  std::string file_;
  std::unique_ptr<World> world_;
  std::optional<Session> session_;  // for a recording, in the world's stead
  Recording recording_;
  std::optional<Recording::Playhead> head_;
  std::optional<Rules> rules_;
  bool edited_ = false, posed_ = false;
};

}  // namespace clatter::game
