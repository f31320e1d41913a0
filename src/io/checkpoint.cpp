// Snapshots to checkpoints and back.
#include "clatter/checkpoint.hpp"

#include "clatter/limits.hpp"
#include "io/checkpoint_keys.hpp"
#include "io/codec.hpp"
#include "io/envelope.hpp"
#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "world/words.hpp"

namespace clatter {
namespace {

io::Document take_out(io::Document& document, const char* key) {
  io::Document value = std::move(document.at(key));
  document.erase(key);
  return value;
}

/// The first files say which bodies sleep only in the solver's part: by a 1 in a column of 32-bit modes.
void drop_solver(io::Document& document) {
  const io::Document solver = std::exchange(document.at("solver"), nullptr);
  io::Document& bodies = document.at("bodies");
  if (solver.is_null() || bodies.empty() || bodies.at(0).contains("asleep")) return;
  const auto modes = io::values_in<std::int32_t>(solver.at("bodies").at("mode").get_binary(), "mode");
  if (modes.size() != bodies.size()) io::refuse("the number of bodies");
  for (std::size_t i = 0; i < modes.size(); ++i) bodies.at(i)["asleep"] = modes[i] == 1;
}

}  // namespace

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
  return io::reading(io::checkpoint_format.name, [&] {
    io::Document document = io::unpacked(contents);
    document.erase("release");  // it is there for people
    if (take_out(document, "solver_revision") != io::solver_revision) drop_solver(document);
    io::Decoder decode;
    for (const io::Document& mesh : take_out(document, "meshes")) decode.meshes.push_back(io::mesh_of(mesh));
    world::Saved saved;
    decode(document, saved);
    return Snapshot(std::make_shared<const Snapshot::Contents>(world::snapshot_from(saved)));
  });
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
