// A checkpoint together with what the viewer keeps in it.
#pragma once

#include <nlohmann/json.hpp>

#include "clatter/world.hpp"

namespace clatter::checkpoint {

struct Annexed {
  Snapshot snapshot;
  nlohmann::json game;  // null if there is none

  [[nodiscard]] std::string bytes() const;
  /// Throws InputError.
  static Annexed from_bytes(std::string_view bytes);
};

}  // namespace clatter::checkpoint
