// Puts the alarms that the kernels have raised into words.
#pragma once

#include "model/model.hpp"

namespace clatter::world {

/// After a frame, and before the model has counted it.
void take_warnings(const kernels::Control& control, model::Model& model);

}  // namespace clatter::world
