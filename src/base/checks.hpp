// Errors that name the key at fault, and the ranges that numbers are held to.
#pragma once

#include <optional>

#include "clatter/errors.hpp"
#include "clatter/shapes.hpp"

namespace clatter::base {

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

/// Both ends are allowed. The unit goes into messages.
struct Range {
  double low, high;
  const char* unit;
};

/// These keep every product that the step forms within what a float holds.
namespace ranges {
inline constexpr Range length{1e-6, 1e6, " m"};
inline constexpr Range length_or_zero{0, length.high, " m"};
inline constexpr Range coordinate{-1e9, 1e9, " m"};
inline constexpr Range speed{-1e6, 1e6, " m/s"};
inline constexpr Range angular_speed{-1e6, 1e6, " rad/s"};
inline constexpr Range seconds{0, 1e9, " s"};
inline constexpr Range coefficient{0, 100, ""};
inline constexpr Range share{0, 1, ""};
inline constexpr Range damping{0, 1e6, " per second"};
}  // namespace ranges

// Each of these throws KeyError.
void check_range(const std::string& key, double value, const Range& range);
void check_range(const std::string& key, const Vec3& value, const Range& range);
template <class T>
void check_range(const std::string& key, const std::optional<T>& value, const Range& range) {
  if (value) check_range(key, *value, range);
}
inline void check_length(const std::string& key, double value) { check_range(key, value, ranges::length); }
inline void check_point(const std::string& key, const Vec3& point) { check_range(key, point, ranges::coordinate); }
/// Its key is "orientation". It need not be of unit length.
void check_rotation(const Quat& orientation);
/// Returns it with unit length.
Vec3 checked_direction(const std::string& key, const Vec3& direction);

}  // namespace clatter::base
