#include "report.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>

#include "cost.hpp"
#include "fault.hpp"
#include "settings.hpp"

namespace ptxsim {
namespace {

constexpr std::size_t phases_shown = 16;

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// The line that asked for the barrier, outside the toolkit's headers and the team's.
std::string phase_name(const Place* place) {
  const auto is_plumbing = [](const Place& at) { return at.in_library() || at.file->ends_with("_team.cuh"); };
  while (place != nullptr && place->caller != nullptr && is_plumbing(*place)) place = place->caller;
  return place == nullptr ? "the end" : text(std::filesystem::path(*place->file).filename().string(), ':', place->line);
}

void print_kernel(const std::string& name, const KernelCounts& k) {
  const auto share = [&](auto... units) {
    return 100 * ratio((k.by_unit[static_cast<int>(units)] + ...), k.instructions);
  };
  std::fprintf(stderr,
               "%-34.34s %8.0f %6.1f %4d %6zu %4d %8.0f %7.0f %9.3g %5.1f %9.3g %5.1f %5.1f %8.3g %6.1f %6.1f %8.3g "
               "%8.3g %9.1f\n",
               name.c_str(), k.launches, k.blocks / k.launches, k.registers, k.shared_bytes, k.occupancy,
               k.block_barriers, k.grid_barriers, k.instructions, ratio(k.lanes, k.instructions),
               k.critical.instructions, share(Unit::twice, Unit::divide_twice), share(Unit::divide, Unit::divide_twice),
               k.local_bytes, ratio(k.global_sectors, k.global_requests), ratio(k.shared_wavefronts, k.shared_requests),
               32 * k.level_two_sectors, k.atomics, k.critical.cycles / cycles_per_microsecond);
}

template <class Entry, class Cycles>
std::vector<Entry> longest_first(std::vector<Entry> entries, Cycles cycles) {
  std::ranges::sort(entries, std::greater(), [&](const Entry& entry) { return cycles(entry.second); });
  return entries;
}

void print_phases() {
  std::map<std::string, Phase> merged;
  for (const auto& [name, kernel] : counts().kernels) {
    for (const auto& [place, phase] : kernel.phases) {
      Phase& sum = merged[phase_name(place) + " in " + short_name(name)];
      sum = {sum.passes + phase.passes, sum.cycles + phase.cycles, sum.instructions + phase.instructions,
             sum.lanes + phase.lanes};
    }
  }
  auto phases =
      longest_first<std::pair<std::string, Phase>>({merged.begin(), merged.end()}, std::mem_fn(&Phase::cycles));
  phases.resize(std::min(phases.size(), phases_shown));
  std::fprintf(stderr, "\n%-64s %8s %9s %5s %9s %9s\n", "phase, by the barrier that ends it", "passes", "warp ins",
               "lanes", "us each", "est. us");
  for (const auto& [name, phase] : phases) {
    const double microseconds = phase.cycles / cycles_per_microsecond;
    std::fprintf(stderr, "%-64.64s %8.0f %9.3g %5.1f %9.2f %9.1f\n", name.c_str(), phase.passes, phase.instructions,
                 ratio(phase.lanes, phase.instructions), ratio(microseconds, phase.passes), microseconds);
  }
}

}  // namespace

std::string short_name(const std::string& mangled) {
  const std::unique_ptr<char, void (*)(void*)> full(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  std::string name = full ? full.get() : mangled;
  for (const std::string_view noise : {"void ", "(anonymous namespace)::", "(clatter::kernels::Loop)"}) {
    for (std::size_t at = 0; (at = name.find(noise)) != std::string::npos;) name.erase(at, noise.size());
  }
  name = name.substr(0, name.find_first_of(name.starts_with("cub::") ? "<(" : "("));
  for (std::size_t colons = 0; (colons = name.find("::")) != std::string::npos;) {
    const std::size_t first = name.find_last_of("<, ", colons) + 1;
    name.erase(first, colons + 2 - first);
  }
  return name;
}

void print_wait() {
  static double launches = 0, microseconds = 0;
  const Counts& now = counts();
  if (now.launches > launches) {
    std::fprintf(stderr, "ptxsim: wait %.0f: %.0f launches, estimated %.1f us\n", now.waits, now.launches - launches,
                 now.microseconds() - microseconds);
  }
  launches = now.launches;
  microseconds = now.microseconds();
}

void print_counts() {
  const Counts& all = counts();
  std::fprintf(stderr,
               "\nptxsim: %s. Counts are of PTX; times are ESTIMATES from the model in tests/ptxsim/src/cost.cpp.\n",
               current_profile().name);
  std::fprintf(stderr, "%-34s %8s %6s %4s %6s %4s %8s %7s %9s %5s %9s %5s %5s %8s %6s %6s %8s %8s %9s\n", "kernel",
               "launches", "blocks", "regs", "shared", "/SM", "barriers", "of grid", "warp ins", "lanes", "critical",
               "fp64%", "div%", "local B", "sec/rq", "banks", "L2 B", "atomics", "est. us");
  for (const auto& [name, kernel] : longest_first<std::pair<std::string, KernelCounts>>(
           {all.kernels.begin(), all.kernels.end()}, [](const KernelCounts& k) { return k.critical.cycles; }))
    print_kernel(short_name(name), kernel);
  print_phases();
  std::fprintf(stderr,
               "\n%.0f allocations, %.0f launches, %.0f copies and fills of %.0f bytes, %.0f events, %.0f host waits: "
               "estimated %.1f us, "
               "of which %.1f in kernels\n",
               all.allocations, all.launches, all.copies, all.copied_bytes, all.events, all.waits, all.microseconds(),
               all.kernel_cycles / cycles_per_microsecond);
}

}  // namespace ptxsim
