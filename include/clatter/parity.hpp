// Checks that two worlds give the same bits.
#pragma once

#include "clatter/world.hpp"

namespace clatter {

struct Divergence {
  long long frame;    ///< counted from 1
  std::string stage;  ///< the first whose results differ
  std::string body;   ///< the first that differs there
};

/// Steps both worlds once, and says where they part. Normally it compares the ends of the step, and goes through
/// it again stage by stage only if they differ; `every_stage` does so always.
[[nodiscard]] std::optional<Divergence> step_together(World& one, World& other, bool every_stage = false);

}  // namespace clatter
