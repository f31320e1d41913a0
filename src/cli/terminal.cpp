#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <iostream>

#include "clatter/world.hpp"

namespace clatter::cli {
namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a handler can reach nothing else
std::atomic<int> pending_signal{0};

/// Leaves alone a signal that is ignored, as nohup ignores SIGHUP.
void handle_signals(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = handler;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);  // a second Ctrl-C does not wait for the step to end
    sigaction(number, &action, nullptr);
  }
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(long long steps, double step_time)
    : steps_(steps), step_time_(step_time), visible_(isatty(STDERR_FILENO) != 0) {
  handle_signals([](int number) { pending_signal = number; });
}

Progress::~Progress() {
  handle_signals(SIG_DFL);
  if (drawn_at_ > 0) std::cerr << "\r\x1b[K" << std::flush;
}

void Progress::show(long long step) {
  if (const int number = pending_signal; number != 0) throw Interrupted(number);
  constexpr double interval = 0.1;
  const double elapsed = watch_.seconds();
  if (!visible_ || step == 0 || elapsed < drawn_at_ + interval) return;
  drawn_at_ = elapsed;
  constexpr int width = 30;
  const double share = std::min(static_cast<double>(step) / static_cast<double>(steps_), 1.0);
  const std::string line = fmt::format("[{:<{}}] {:3.0f}%  {:.1f} of {:.1f} s, {:.0f} s to go",
                                       std::string(static_cast<std::size_t>(share * width), '='), width, 100 * share,
                                       static_cast<double>(step) * step_time_, static_cast<double>(steps_) * step_time_,
                                       elapsed / share - elapsed);
  std::cerr << "\r" << line.substr(0, terminal_columns() - 1) << "\x1b[K" << std::flush;
}

}  // namespace clatter::cli
