// The recording's format. Version 2 adds each step's poses and the rules to version 1.
#include "base/envelope.hpp"
#include "checkpoint/codec.hpp"
#include "game/recording.hpp"
#include "game/rules_keys.hpp"

namespace clatter {
namespace {

/// A file has fewer takes than memory does, since each holds all the meshes.
constexpr int steps_between_stored_takes = 300;

struct StoredTake {
  int first = 0;
  double time_before = 0;
  checkpoint::Bytes checkpoint;
  bool edited = true;
};

struct StoredRecording {
  std::vector<game::Recording::Step> steps;
  std::vector<StoredTake> takes;
  std::vector<game::Recording::Verdict> verdicts;
};

}  // namespace

namespace base {

CLATTER_FIELDS(game::Tap, "Tap", key("pull", &T::pull));
CLATTER_FIELDS(game::Recording::Verdict, "Verdict", key("step", &T::step), key("rules", &T::rules));
CLATTER_FIELDS(game::Input, "Input", key("body", &T::body), key("what", &T::what));
CLATTER_FIELDS(game::Recording::Step, "Step", key("inputs", &T::inputs), key("held", &T::held),
               later("poses", &T::poses, Blank()));
CLATTER_FIELDS(StoredTake, "Take", key("first", &T::first), key("time_before", &T::time_before),
               key("checkpoint", &T::checkpoint), later("edited", &T::edited, true));
CLATTER_FIELDS(StoredRecording, "Recording", key("steps", &T::steps), key("takes", &T::takes),
               later("verdicts", &T::verdicts, Blank()));

}  // namespace base

namespace game {

std::string Recording::bytes() const {
  StoredRecording stored{.steps = {steps_.begin(), steps_.end()}, .takes = {}, .verdicts = verdicts_};
  for (const Take& take : takes_) {
    if (!take.edited && !take.needed && !stored.takes.empty() &&
        take.first - stored.takes.back().first < steps_between_stored_takes)
      continue;
    const auto* saved = std::get_if<Session::Saved>(&take.session);
    const std::string checkpoint = saved != nullptr ? to_bytes(saved->snapshot) : std::get<std::string>(take.session);
    stored.takes.push_back({take.first, take.time_before, {checkpoint.begin(), checkpoint.end()}, take.edited});
  }
  return base::sealed(base::recording_format, checkpoint::packed(checkpoint::Encoder()(stored)));
}

Recording::Recording(std::string_view bytes) {
  const std::string_view contents = base::unsealed(base::recording_format, bytes);
  StoredRecording stored;
  checkpoint::reading(base::recording_format.name, [&] {
    checkpoint::Decoder()(checkpoint::unpacked(contents), stored);
    for (const Verdict& verdict : stored.verdicts) verdicts_.push_back({verdict.step, Rules(verdict.rules).state()});
  });
  steps_.assign(std::move_iterator(stored.steps.begin()), std::move_iterator(stored.steps.end()));
  for (const StoredTake& take : stored.takes) {
    if (takes_.empty() ? take.first != 0 : take.first <= takes_.back().first || take.first > steps())
      checkpoint::refuse("the recording's order");
    takes_.push_back({take.first, take.edited, std::string(take.checkpoint.begin(), take.checkpoint.end()),
                      take.time_before, 0, true});
  }
  if (takes_.empty()) checkpoint::refuse("an empty recording");
  if (!std::ranges::is_sorted(verdicts_, {}, &Verdict::step) || (!verdicts_.empty() && verdicts_.back().step > steps()))
    checkpoint::refuse("the order of the moves");
  approximate_ = std::ranges::any_of(steps_, [](const Step& step) { return step.poses.empty(); });
}

}  // namespace game
}  // namespace clatter
