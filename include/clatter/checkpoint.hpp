// Worlds in files. A checkpoint holds everything, meshes too, and every later release opens it.
// Within one release the run goes on with the same bits, on any back end.
#pragma once

#include "clatter/world.hpp"

namespace clatter {

/// The file appears whole or not at all, and an older one stays until then.
void save_checkpoint(const World& world, const std::filesystem::path& file);
/// Throws InputError, with the reason, for a file that is damaged or newer.
[[nodiscard]] World load_checkpoint(const std::filesystem::path& file, const RunOptions& options = {});

/// The same in memory.
[[nodiscard]] std::string to_bytes(const Snapshot& snapshot);
[[nodiscard]] Snapshot snapshot_from_bytes(std::string_view bytes);

}  // namespace clatter
