// A game as it was played: the player's inputs and the poses of each step, and a snapshot every second and after every
// edit. Runs repeat exactly, so any moment can be had again, contacts and all, by stepping from the snapshot before it.
// Where a file was made under other physics, the steps miss its poses, and the poses are shown instead.
#pragma once

#include <deque>

#include "checkpoint/deltas.hpp"
#include "game/rules.hpp"
#include "world/poses.hpp"

namespace clatter::game {

class Recording {
 public:
  /// How far a table has been played.
  struct Playhead {
    int step;
    checkpoint::Deltas poses;
    std::optional<world::PosedWorld> posed;  // once the simulation has left the recorded poses, until the next take
    bool has_inputs = true;                  // those of the next step, as a take does
  };

  Recording() = default;
  /// Throws InputError.
  explicit Recording(std::string_view bytes);
  [[nodiscard]] std::string bytes() const;

  /// Call it just before each step, when the inputs have been given. `edited` says that anything else has happened.
  void add(Session& session, const std::optional<Rules>& rules, const std::string& held, bool edited);
  /// Call it just after each step.
  void add_poses(const World& world, const std::optional<Rules>& rules);
  /// Brings the table to where it was after `target` steps. `now` is where it is, if anywhere. With `quickly` it goes
  /// by the poses, if there are any, and so has no contacts.
  Playhead seek(Session& session, std::optional<Playhead> now, int target, bool quickly = false) const;

  /// As they stood after that many steps.
  [[nodiscard]] std::optional<Rules> rules_at(int step) const;
  /// The steps at which each move begins, and the first and the last. With no rules, each grip is a move.
  [[nodiscard]] std::vector<int> moves() const;
  /// When the tower was last seen to fall.
  [[nodiscard]] std::optional<int> fall() const;

  [[nodiscard]] int steps() const { return static_cast<int>(steps_.size()); }
  /// Whether the bodies change at that moment other than by the step.
  [[nodiscard]] bool is_edit(int step) const;
  /// Whether it came from a file that lacks poses, so that only its snapshots and inputs are sure to be as they were.
  [[nodiscard]] bool is_approximate() const { return approximate_; }

  struct Step {
    std::vector<Input> inputs;
    std::string held;
    std::vector<std::uint8_t> poses;  // at its end, as checkpoint::Deltas has them; empty if they are not known
  };
  [[nodiscard]] const Step& step(int number) const { return steps_.at(number); }

  /// The rules from that step on. They are kept and not judged again, since other physics might judge otherwise.
  struct Verdict {
    int step = 0;
    Rules::State rules;
  };

 private:
  /// It has the inputs of step `first` in it already.
  struct Take {
    int first;
    bool edited;
    std::variant<Session::Saved, std::string> session;  // one from a file stays a checkpoint until it is needed
    double time_before;
    std::size_t memory;
    bool needed;  // a file may not leave it out
  };
  void forget_oldest();
  void judge(const std::optional<Rules>& rules, bool edited);
  static Playhead rewind(Session& session, const Take& take);
  /// Runs the step at the playhead, and returns whether it came out as it was recorded, as far as can be told.
  bool simulate(Session& session, const Take& take, Playhead& head) const;

  std::deque<Take> takes_;
  std::deque<Step> steps_;
  std::vector<Verdict> verdicts_;
  checkpoint::Deltas poses_;
  std::size_t memory_ = 0, grains_ = 0;
  bool approximate_ = false;
};

}  // namespace clatter::game
