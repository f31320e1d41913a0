// This file is never built with ThreadSanitizer: see Threads::split.
#include "backend/threads.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace clatter::backend {

struct Threads::Arena {
  tbb::task_arena arena;
};

int Threads::usable() { return tbb::info::default_concurrency(); }

Threads::Threads(int count)
    : count_(count == 0 ? usable() : std::min(count, usable())), arena_(new Arena{tbb::task_arena(count_)}) {}

Threads::~Threads() = default;

void Threads::enter(const std::function<void()>& work) { count_ == 1 ? work() : arena_->arena.execute(work); }

void Threads::run(const Job& job, int size, int grain, Shares shares) {
  const tbb::blocked_range<int> all(0, size, grain);
  const auto piece = [&](const tbb::blocked_range<int>& range) {
    job.call(job.started, job.closure, range.begin(), range.end());
  };
  if (shares == Shares::fixed) {
    tbb::parallel_for(all, piece, tbb::static_partitioner());
  } else {
    tbb::parallel_for(all, piece);
  }
}

}  // namespace clatter::backend
