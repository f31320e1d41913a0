// Puts the alarms that the kernels have raised into words.
#pragma once

#include "world/step_group.hpp"

namespace clatter::world {

/// After a frame, and before the model has counted it.
void take_warnings(const Group& group, model::Model& model);
/// Something in the group of `body` has gone further than foreseen, to where it may have missed `other`.
void warn_of_trespass(int body, int other, model::Model& model);

}  // namespace clatter::world
