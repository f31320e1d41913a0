// The lists of particles and of probes in a checkpoint.
#pragma once

#include "model/saved.hpp"
#include "world/storage.hpp"

namespace clatter::world {

void save_lists(const model::Model& model, const Persistent& persistent, model::SavedSolver& solver);
/// The pairs must have been taken. Throws InputError if a kernel could go astray on them.
void take_lists(const model::SavedSolver& solver, const model::Model& model, Persistent& persistent);

}  // namespace clatter::world
