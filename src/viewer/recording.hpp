// A game as it was played: the player's inputs in each step, and a snapshot every second and after every edit.
// Runs repeat exactly, so any moment can be had again by stepping from the snapshot before it.
#pragma once

#include <deque>

#include "viewer/rules.hpp"

namespace clatter::viewer {

class Recording {
 public:
  Recording() = default;
  /// Throws InputError.
  explicit Recording(std::string_view bytes);
  [[nodiscard]] std::string bytes() const;

  /// Call it just before each step, when the inputs have been given. `edited` says that anything else has happened.
  void add(Table& table, const std::optional<Rules>& rules, const std::string& held, bool edited);
  /// Brings the table and the rules to where they were after `target` steps. `now` is where they are, if anywhere.
  void seek(Table& table, std::optional<Rules>& rules, std::optional<int> now, int target) const;

  [[nodiscard]] int steps() const { return static_cast<int>(steps_.size()); }
  /// Whether the bodies change at that moment other than by the step.
  [[nodiscard]] bool is_edit(int step) const;

  struct Step {
    std::vector<Input> inputs;
    std::string held;
  };

 private:
  /// It has the inputs of step `first` in it already.
  struct Take {
    int first;
    bool edited;
    std::variant<Table::Saved, std::string> table;  // one from a file stays a checkpoint until it is needed
    double time_before;
    std::optional<Rules> rules;
    std::size_t memory;
  };
  void forget_oldest();

  std::deque<Take> takes_;
  std::deque<Step> steps_;
  std::size_t memory_ = 0;
};

}  // namespace clatter::viewer
