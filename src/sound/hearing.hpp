// Turns a step's impacts and sliding contacts into sounds.
#pragma once

#include <map>
#include <optional>

#include "sound/sound.hpp"

namespace clatter::sound {

class Hearing {
 public:
  /// Call it before each step that is to be heard. `edited` says that bodies have changed other than by steps.
  void prepare(World& world, bool edited);
  /// The loudest sounds of the last step.
  [[nodiscard]] Sounds hear(const World& world) const;
  /// Of a fingertip that meets the body at that speed.
  [[nodiscard]] std::optional<Sound> touch(const World& world, BodyId body, double speed) const;

 private:
  struct Source {
    Voice voice;
    double radius, mass;
  };
  [[nodiscard]] const Source* source_of(BodyId body) const;
  /// Adds the sound of each of two bodies. `speed_of` says how hard a body of some mass is shaken.
  void add_pair(Sounds& sounds, Sound sound, std::pair<BodyId, BodyId> pair, const auto& speed_of) const;
  [[nodiscard]] Sounds knocks(const World& world) const;
  [[nodiscard]] Sounds scrapes(const World& world) const;

  std::optional<std::map<BodyId, Source>> sources_;  // those that can move
};

}  // namespace clatter::sound
