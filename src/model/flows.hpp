// Emitters and sinks, as the host has them. An emitter has places among the grains, and fills those again that a sink
// has emptied.
#pragma once

#include "clatter/scene.hpp"

namespace clatter::model {

struct Emitter {
  EmitterDef definition;
  int group = 0;  // the first that has its places
  long long count = 0;
  double mass = 0;
  double skipped = 0;  // the mass that was due while it had no room, or before it was added

  /// What it should have made by that time.
  [[nodiscard]] double due_by(double time) const;
};

struct Sink {
  SinkDef definition;
  // Of the grains whose places have been filled again. The others still say which sink took them.
  long long count = 0;
  double mass = 0;
};

}  // namespace clatter::model
