// This file is never built with ThreadSanitizer: see Threads::split.
#include "base/threads.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

namespace clatter::base {

namespace {

/// The process in which oneTBB's workers were started, or 0.
std::atomic<pid_t>& workers_process() {
  static std::atomic<pid_t> process = 0;
  return process;
}

/// A forked child has none of those workers, but has any lock that one of them held. So it must leave oneTBB alone.
bool forked_from_workers() { return workers_process() != 0 && workers_process() != getpid(); }

}  // namespace

struct Threads::Arena {
  tbb::task_arena arena;
};

int Threads::usable() { return forked_from_workers() ? 1 : tbb::info::default_concurrency(); }

Threads::Threads(int count)
    : count_(count == 0 ? usable() : std::min(count, usable())), arena_(new Arena{tbb::task_arena(count_)}) {}

Threads::~Threads() {
  if (count_ > 1 && forked_from_workers()) std::ignore = arena_.release();
}

void Threads::enter(const std::function<void()>& work) {
  if (count_ > 1 && forked_from_workers()) {
    count_ = 1;
    std::ignore = arena_.release();
  }
  if (count_ == 1) {
    work();
    return;
  }
  workers_process() = getpid();
  arena_->arena.execute(work);
}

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

}  // namespace clatter::base
