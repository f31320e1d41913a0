// The best scores, in a file of the user's.
#pragma once

#include "game/rules.hpp"

namespace clatter::game {

struct Best {
  int score = 0;
  long long seed = 0;
};

/// clatter/scores.json in the user's data folder, if there is a home to have one in.
std::optional<std::filesystem::path> scores_file();

/// What makes one tower easier than another, in words. Each kind has its own best score.
std::string kind_of_tower(const Session& session, const Rules& rules);

// Both throw InputError for a file that cannot be read, and leave it as it is.
Best best_score(const std::filesystem::path& file, const std::string& kind);
/// Keeps it if it beats what is in the file now, and returns the better.
Best offer_score(const std::filesystem::path& file, const std::string& kind, const Best& offered);

}  // namespace clatter::game
