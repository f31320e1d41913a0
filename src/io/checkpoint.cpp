// The checkpoint format: which names its records are stored under. tests/data holds a file of each version.
#include "clatter/checkpoint.hpp"

#include "clatter/limits.hpp"
#include "io/codec.hpp"
#include "io/envelope.hpp"
#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "world/saved.hpp"
#include "world/words.hpp"

namespace clatter {
namespace io {

/// Raise it when a record of SavedSolver changes its meaning. That part of older files is then left unread.
constexpr int solver_revision = 1;

#define CLATTER_COLUMNS(Type, ...)               \
  template <>                                    \
  inline constexpr bool in_columns<Type> = true; \
  CLATTER_FIELDS(Type, __VA_ARGS__)

CLATTER_COLUMNS(kernels::Action, start, end, body, kind, vector, point, max_force, unused, angular_velocity, max_torque,
                axis_force, axis_torque);
CLATTER_COLUMNS(kernels::GrainGroup, first, count, body, gone, material, mixes, rate, linear_damping, angular_damping,
                applied, first_site, spacing, elastic_rate, yield_strain, resistance);
CLATTER_COLUMNS(kernels::Grain, position, velocity, angular_velocity, radius, mass, group, touching);
CLATTER_COLUMNS(kernels::SoftSite, rest, clusters);
CLATTER_COLUMNS(kernels::SoftCluster, members, orientation, rest, strain);

CLATTER_FIELDS(kernels::Ladder, substeps, calm_frames, calm_need, pressed, leeway, exceeded, resting);
CLATTER_FIELDS(kernels::PatchPoint, on_first, on_second, depth, rest_offset);
CLATTER_FIELDS(kernels::GrainSprings, rest_offset, stretch, roll);
CLATTER_COLUMNS(kernels::Body, position, orientation, velocity, spin, acceleration, spin_rate, impulse, lag, load,
                strain, need, group, mode, island, quiet_frames, woken);
CLATTER_COLUMNS(kernels::Bounds, low, high);
CLATTER_COLUMNS(kernels::Pair, key, first, second, slop, active, built_position, built_orientation, built_margin,
                clearance, refreshed, patch_count, first_patch, room, unused);
CLATTER_COLUMNS(kernels::Patch, first, second, active, carried, askew, weight, friction, restitution, rolling_friction,
                slop, count, flipped, feature, curved, normal, edge, bend, lift, radius, points, stiffness, stretch,
                twist, roll);
CLATTER_COLUMNS(kernels::Track, body, first, count, loop, smooth, top_speed, centre, axes);
CLATTER_COLUMNS(kernels::Waypoint, time, position, orientation);
CLATTER_COLUMNS(kernels::GrainLists, first_touch, touches, first_wall, walls, covered);
CLATTER_COLUMNS(kernels::Touch, other, springs);
CLATTER_COLUMNS(kernels::Wall, body, gap, normal, arm, springs);

CLATTER_FIELDS(world::SavedBody, definition, generation, present, free_from);
CLATTER_FIELDS(world::SavedGrains, names, groups, grains, sites, clusters, least_substeps, lag);
CLATTER_FIELDS(world::SavedSolver, ladder, tick, rebuild, removal, stale, bodies, bounds, pairs, patches, tracks,
               waypoints, lists, touches, walls);
CLATTER_FIELDS(world::Saved, world, view, materials, pairs, pockets, bodies, planes, free, actions, pocketed, grains,
               frame, unnamed, towers, last_generation, cell_size, lowest, solver);

}  // namespace io

std::string to_bytes(const Snapshot& snapshot) {
  io::Encoder encode;
  io::Document document = encode(world::saved_from(contents_of(snapshot)));
  document["meshes"] = std::move(encode.meshes);
  document["solver_revision"] = io::solver_revision;
  document["release"] = version();
  return io::sealed(io::checkpoint_format, io::packed(document));
}

Snapshot snapshot_from_bytes(std::string_view bytes) {
  const std::string_view contents = io::unsealed(io::checkpoint_format, bytes);
  const auto unsound = [](const char* cause) {
    return InputError("the checkpoint was not written by Clatter, or has been edited: " + world::printable(cause));
  };
  try {
    io::Document document = io::unpacked(contents);
    if (document.at("solver_revision") != io::solver_revision) document.erase("solver");
    io::Decoder decode;
    for (const io::Document& mesh : document.at("meshes")) decode.meshes.push_back(io::mesh_of(mesh));
    world::Saved saved;
    saved.world.contacts = ContactModel::patches;  // unless the file says
    decode(document, saved);
    return Snapshot(std::make_shared<const Snapshot::Contents>(world::snapshot_from(saved)));
  } catch (const InputError& error) {
    throw unsound(error.what());
  } catch (const io::Document::exception& error) {
    throw unsound(error.what());
  }
}

void save_checkpoint(const World& world, const std::filesystem::path& file) {
  io::OutputFile output(file);
  output.write(to_bytes(world.snapshot()));
  output.commit();
}

World load_checkpoint(const std::filesystem::path& file, const RunOptions& options) {
  const Snapshot snapshot = [&] {
    try {
      return snapshot_from_bytes(io::read_file(file, limits::checkpoint_bytes, "it cannot be a checkpoint"));
    } catch (const InputError& error) {
      throw InputError(world::printable(file.string()) + ": " + error.what());
    }
  }();
  World world({}, options);
  world.restore(snapshot);
  return world;
}

}  // namespace clatter
