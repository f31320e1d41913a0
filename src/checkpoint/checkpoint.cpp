// Snapshots to checkpoints and back.
#include "clatter/checkpoint.hpp"

#include "base/envelope.hpp"
#include "base/input_file.hpp"
#include "base/output_file.hpp"
#include "checkpoint/annexed.hpp"
#include "checkpoint/codec.hpp"
#include "checkpoint/keys.hpp"
#include "world/saved.hpp"

namespace clatter {
namespace {

checkpoint::Document take_out(checkpoint::Document& document, const char* key) {
  checkpoint::Document value = std::move(document.at(key));
  document.erase(key);
  return value;
}

/// The first files say which bodies sleep only in the solver's part: by a 1 in a column of 32-bit modes.
void drop_solver(checkpoint::Document& document) {
  const checkpoint::Document solver = std::exchange(document.at("solver"), nullptr);
  checkpoint::Document& bodies = document.at("bodies");
  if (solver.is_null() || bodies.empty() || bodies.at(0).contains("asleep")) return;
  const auto modes = checkpoint::values_in<std::int32_t>(solver.at("bodies").at("mode").get_binary(), "mode");
  if (modes.size() != bodies.size()) checkpoint::refuse("the number of bodies");
  for (std::size_t i = 0; i < modes.size(); ++i) bodies.at(i)["asleep"] = modes[i] == 1;
}

}  // namespace

namespace checkpoint {

std::string Annexed::bytes() const {
  Encoder encode;
  Document document = encode(world::saved_from(contents_of(snapshot)));
  document["meshes"] = std::move(encode.meshes);
  document["solver_revision"] = solver_revision;
  document["release"] = version();
  if (!game.is_null()) document["game"] = game;
  return base::sealed(base::checkpoint_format, packed(document));
}

Annexed Annexed::from_bytes(std::string_view bytes) {
  const std::string_view contents = base::unsealed(base::checkpoint_format, bytes);
  return reading(base::checkpoint_format.name, [&] {
    Document document = unpacked(contents);
    document.erase("release");  // it is there for people
    const Document annex = document.contains("game") ? take_out(document, "game") : Document();
    if (take_out(document, "solver_revision") != solver_revision) drop_solver(document);
    Decoder decode;
    for (const Document& mesh : take_out(document, "meshes")) decode.meshes.push_back(mesh_of(mesh));
    model::Saved saved;
    decode(document, saved);
    return Annexed{Snapshot(std::make_shared<const Snapshot::Contents>(world::snapshot_from(saved))), annex};
  });
}

}  // namespace checkpoint

std::string to_bytes(const Snapshot& snapshot) { return checkpoint::Annexed{snapshot, {}}.bytes(); }

Snapshot snapshot_from_bytes(std::string_view bytes) { return checkpoint::Annexed::from_bytes(bytes).snapshot; }

void save_checkpoint(const World& world, const std::filesystem::path& file) {
  base::OutputFile output(file);
  output.write(to_bytes(world.snapshot()));
  output.commit();
}

World load_checkpoint(const std::filesystem::path& file, const RunOptions& options) {
  const Snapshot snapshot =
      base::naming(file, [&] { return snapshot_from_bytes(base::read_sealed(base::checkpoint_format, file)); });
  World world({}, options);
  world.restore(snapshot);
  return world;
}

}  // namespace clatter
