// Every check on the values in a definition, whether it comes from a file or from a program.
#pragma once

#include "clatter/errors.hpp"
#include "clatter/world.hpp"

namespace clatter::world {

/// Says which key is wrong, as in "body.3.size", so that a scene reader can add the line.
class KeyError : public InputError {
 public:
  KeyError(const std::string& key, const std::string& problem)
      : InputError(key + ": " + problem), key_length_(key.size()) {}

  [[nodiscard]] std::string key() const { return {what(), key_length_}; }
  [[nodiscard]] std::string problem() const { return std::string(what()).substr(key_length_ + 2); }

 private:
  std::size_t key_length_;
};

/// Runs `work`, and puts `prefix()` before the key of any error in it that is not about the world's settings.
template <class Prefix, class Work>
void under(const Prefix& prefix, const Work& work) {
  try {
    work();
  } catch (const KeyError& error) {
    if (error.key().starts_with("world.")) throw;
    throw KeyError(prefix() + "." + error.key(), error.problem());
  }
}

void check(const WorldDef& world);
void check(const MaterialDef& material);
void check(const PairDef& pair);
void check(const BodyDef& body);
void check(const PlaneDef& plane);
void check(const TowerDef& tower);
void check(const BinDef& bin);
void check(const TableDef& table);
void check(const PocketDef& pocket);
void check(const ViewDef& view);
void check(const GrainsDef& grains);
void check(const FillDef& fill);  // but not its kinds
void check(const EventDef& event);
void check(const Pull& pull);
void check(const Force& force);
void check(const Grip& grip);
void check(const Torque& torque);
void check(const Servo& servo);
void check(const Path& path);

/// A mesh that is only looked at may be in any unit.
void check_shape(const Shape& shape, bool in_metres);
void check_length(const std::string& key, double value);
void check_point(const std::string& key, const Vec3& point);
/// Returns it with unit length.
Vec3 checked_direction(const std::string& key, const Vec3& direction);

}  // namespace clatter::world
