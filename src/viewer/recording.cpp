#include "viewer/recording.hpp"

#include "io/codec.hpp"
#include "io/envelope.hpp"
#include "world/words.hpp"

namespace clatter {
namespace io {

CLATTER_FIELDS(viewer::Input, body, what);
CLATTER_FIELDS(viewer::Recording::Step, inputs, held);

}  // namespace io
namespace viewer {
namespace {

constexpr int steps_between_takes = 60;
/// A file has fewer, since each holds all the meshes.
constexpr int steps_between_stored_takes = 300;
constexpr std::size_t most_memory = std::size_t{1} << 30U;

}  // namespace

void Recording::add(Table& table, const std::optional<Rules>& rules, const std::string& held, bool edited) {
  if (edited || takes_.empty() || steps() - takes_.back().first >= steps_between_takes) {
    // A snapshot is about a quarter of what the world holds.
    const std::size_t memory = table.world().statistics().memory / 4;
    takes_.push_back({steps(), edited, table.save(), table.time() - table.world().time(), rules, memory});
    for (memory_ += memory; memory_ > most_memory && takes_.size() > 1;) forget_oldest();
  }
  steps_.push_back({table.take_inputs(), held});
}

void Recording::forget_oldest() {
  memory_ -= takes_.front().memory;
  takes_.pop_front();
  const int gone = takes_.front().first;
  steps_.erase(steps_.begin(), steps_.begin() + gone);
  for (Take& take : takes_) take.first -= gone;
}

bool Recording::is_edit(int step) const {
  const auto take = std::ranges::lower_bound(takes_, step, {}, &Take::first);
  return take != takes_.end() && take->first == step && take->edited;
}

void Recording::seek(Table& table, std::optional<Rules>& rules, std::optional<int> now, int target) const {
  const Take& take = *std::prev(std::ranges::upper_bound(takes_, target, {}, &Take::first));
  if (!now || *now < take.first || *now > target) {
    if (const auto* saved = std::get_if<Table::Saved>(&take.table)) table.restore(*saved);
    if (const auto* bytes = std::get_if<std::string>(&take.table))
      table.restore(snapshot_from_bytes(*bytes), take.time_before);
    rules = take.rules;
    now = take.first;
  }
  for (int step = *now; step < target; ++step) {
    for (const Input& input : steps_[step].inputs) {
      if (step != take.first) input.apply(table.world());
    }
    table.world().step();
    if (rules) rules->update(table, steps_[step].held);
  }
}

std::string Recording::bytes() const {
  io::Document document{{"steps", io::Encoder()(std::vector(steps_.begin(), steps_.end()))}};
  int last = -steps_between_stored_takes;
  for (const Take& take : takes_) {
    if (!take.edited && take.first - last < steps_between_stored_takes) continue;
    last = take.first;
    const auto* saved = std::get_if<Table::Saved>(&take.table);
    const std::string checkpoint = saved != nullptr ? to_bytes(saved->snapshot) : std::get<std::string>(take.table);
    document["takes"].push_back({{"first", take.first},
                                 {"time_before", take.time_before},
                                 {"checkpoint", io::Document::binary({checkpoint.begin(), checkpoint.end()})}});
  }
  return io::sealed(io::recording_format, io::packed(document));
}

Recording::Recording(std::string_view bytes) {
  const io::Document document = io::unpacked(io::unsealed(io::recording_format, bytes));
  try {
    const io::Decoder decode;
    std::vector<Step> steps;
    decode(document.at("steps"), steps);
    steps_.assign(steps.begin(), steps.end());
    for (const io::Document& stored : document.at("takes")) {
      const std::vector<std::uint8_t>& checkpoint = stored.at("checkpoint").get_binary();
      Take take{0, true, std::string(checkpoint.begin(), checkpoint.end()), 0, {}, 0};
      decode(stored.at("first"), take.first);
      decode(stored.at("time_before"), take.time_before);
      if (takes_.empty() ? take.first != 0 : take.first <= takes_.back().first) io::refuse("the recording's order");
      takes_.push_back(std::move(take));
    }
  } catch (const io::Document::exception& error) {
    throw InputError("the recording was not written by Clatter, or has been edited: " + world::printable(error.what()));
  }
  if (takes_.empty()) io::refuse("an empty recording");
}

}  // namespace viewer
}  // namespace clatter
