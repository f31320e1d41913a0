// A snapshot to plain data and back.
#pragma once

#include "model/saved.hpp"
#include "world/engine.hpp"

namespace clatter::world {

model::Saved saved_from(const Snapshot::Contents& snapshot);
/// Throws InputError unless every index in it is sound.
Snapshot::Contents snapshot_from(const model::Saved& saved);

/// The same world with no memory of its contacts, as when a checkpoint has no solver's part.
Snapshot::Contents without_contacts(const Snapshot::Contents& snapshot, ContactModel contacts);

/// Marks a body as asleep in a world whose contacts are not known. The next step wakes it to find them: without them,
/// it would sleep on when what it rests on is removed.
void sleep_until_next_step(Persistent& persistent, int body);

}  // namespace clatter::world
