#include "game/adviser.hpp"

#include <algorithm>

#include "base/threads.hpp"

namespace clatter::game {

std::span<const Advice> candidates_in(const Counsel& counsel) {
  const auto standing = std::ranges::count(counsel.ranking, false, &Advice::fell);
  return std::span(counsel.ranking).first(std::min<std::size_t>(standing, 5));
}

Adviser::Adviser(Question question, const RunOptions& options) {
  std::packaged_task task(
      [this, asked = std::move(question), options](const std::stop_token& stop) { think(asked, options, stop); });
  done_ = task.get_future();
  thread_ = std::jthread(std::move(task));
}

void Adviser::publish(const Counsel& counsel) {
  const std::scoped_lock held(lock_);
  newest_ = counsel;
}

std::optional<Counsel> Adviser::collect(bool wait) {
  if (done_.valid() && (wait || done_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)) done_.get();
  const std::scoped_lock held(lock_);
  return std::exchange(newest_, {});
}

void Adviser::think(const Question& question, const RunOptions& options, const std::stop_token& stop) {
  // A GPU takes as long for one world as for all of them.
  const std::size_t round = options.backend == Backend::cuda
                                ? question.legal.size()
                                : static_cast<std::size_t>(3 * std::max(base::Threads::usable(), 2) - 1);
  Counsel counsel;
  Trials trials(question, options);
  for (std::span<const std::string> rest = question.legal; !rest.empty() && !stop.stop_requested();) {
    const auto blocks = rest.first(std::min(round, rest.size()));
    rest = rest.subspan(blocks.size());
    std::ranges::copy(trials.run(blocks, [&](int /*done*/, int /*total*/) { return !stop.stop_requested(); }),
                      std::back_inserter(counsel.ranking));
    // By name first, so that ties do not depend on the size of a round.
    std::ranges::sort(counsel.ranking, {}, &Advice::block);
    rank(counsel.ranking);
    counsel.untried = static_cast<int>(rest.size());
    publish(counsel);
  }

  constexpr int most_rounds = 4;
  const auto is_open = [](const Advice& advice) { return !advice.fell && !advice.rehearsed; };
  for (int i = 0; i < most_rounds && !counsel.ranking.empty() && is_open(counsel.ranking[0]); ++i) {
    // Two at a time on any machine, so that the computer plays the same game on all.
    std::vector<std::future<void>> rehearsals;
    for (Advice& advice : std::span(counsel.ranking).first(std::min<std::size_t>(counsel.ranking.size(), 2))) {
      if (!is_open(advice)) continue;
      rehearsals.push_back(std::async(std::launch::async, [&] {
        advice.fell = !rehearse(question, advice.block, stop);
        advice.rehearsed = true;
      }));
    }
    for (std::future<void>& rehearsal : rehearsals) rehearsal.get();
    rank(counsel.ranking);
    publish(counsel);
  }
  counsel.finished = true;
  publish(counsel);
}

}  // namespace clatter::game
