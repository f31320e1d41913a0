// The CPU's threads, behind an interface that keeps oneTBB's headers out of the kernels' files.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

namespace clatter::base {

class Threads {
 public:
  /// At most `count` threads, and no more than the process may use; 0 for all of those.
  explicit Threads(int count);
  Threads(const Threads&) = delete;
  Threads(Threads&&) = delete;
  Threads& operator=(const Threads&) = delete;
  Threads& operator=(Threads&&) = delete;
  ~Threads();

  static int usable();
  [[nodiscard]] int count() const { return count_; }

  /// `split` must be called from inside this, which is too slow to be done for each loop.
  void enter(const std::function<void()>& work);

  /// With fixed shares each thread gets the same elements every time, and finds them in its cache.
  enum class Shares : int { fixed, balanced };

  /// Calls range(begin, end) over [0, size), in pieces of about `grain` or more.
  template <class Range>
  void split(int size, int grain, Shares shares, const Range& range) {
    if (count_ == 1 || size < 2 * grain) {
      range(0, size);
      return;
    }
    // oneTBB orders these already, but its library is not built for ThreadSanitizer, which has to be shown.
    std::atomic<int> started{0};
    std::atomic<int> ended{0};
    const auto piece = [&](int begin, int end) {
      range(begin, end);
      ended.fetch_add(1, std::memory_order_release);
    };
    const Job job{&started, &piece, [](const std::atomic<int>* start, const void* closure, int begin, int end) {
                    static_cast<void>(start->load(std::memory_order_acquire));
                    (*static_cast<decltype(&piece)>(closure))(begin, end);
                  }};
    started.store(1, std::memory_order_release);
    run(job, size, grain, shares);
    static_cast<void>(ended.load(std::memory_order_acquire));
  }

 private:
  struct Job {
    const std::atomic<int>* started;
    const void* closure;
    void (*call)(const std::atomic<int>* started, const void* closure, int begin, int end);
  };
  struct Arena;

  static void run(const Job& job, int size, int grain, Shares shares);

  int count_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace clatter::base
