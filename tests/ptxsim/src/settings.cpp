#include "settings.hpp"

#include <cuda_runtime_api.h>

#include "fault.hpp"

namespace ptxsim {
namespace {

constexpr int kib = 1024;
constexpr std::size_t gib = std::size_t{1} << 30;

// From the table of compute capabilities in the CUDA C++ Programming Guide.
constexpr Profile profiles[] = {
    {"h100", "Simulated H100", 90, 132, 2048, 32, 228 * kib, 227 * kib, 80 * gib},
    {"rtx4090", "Simulated RTX 4090", 89, 128, 1536, 24, 100 * kib, 99 * kib, 24 * gib},
    {"t4", "Simulated T4", 75, 40, 1024, 16, 64 * kib, 64 * kib, 15 * gib},
    {"tiny", "Simulated H100 with 2 processors", 90, 2, 2048, 32, 228 * kib, 227 * kib, 2 * gib},
};

std::string variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): read once, as the program starts
  return value != nullptr && *value != 0 ? value : otherwise;
}

bool is_set(const char* name) { return variable(name, "0") != "0"; }

Profile profile(const std::string& key) {
  for (const Profile& known : profiles) {
    if (key == known.key) return known;
  }
  give_up("there is no device '", key, "'; choose h100, rtx4090, t4 or tiny");
}

std::vector<Profile> profiles_named(const std::string& keys) {
  std::vector<Profile> named;
  std::istringstream list(keys);
  for (std::string key; std::getline(list, key, ',');) named.push_back(profile(key));
  return named;
}

int version_named(const std::string& name) {
  if (name.empty()) return CUDART_VERSION;
  int major = 0, minor = 0;
  char point = 0;
  if (!(std::istringstream(name) >> major >> point >> minor) || point != '.')
    give_up("'", name, "' is not a version of CUDA, such as 12.4");
  return 1000 * major + 10 * minor;
}

}  // namespace

const Settings& settings() {
  static const auto* const read = new Settings{
      .devices = profiles_named(variable("PTXSIM_DEVICE", "h100")),
      .driver = version_named(variable("PTXSIM_DRIVER", "")),
      .folder = variable("PTXSIM_PTX", PTXSIM_PTX),
      .seed = static_cast<unsigned>(std::strtoul(variable("PTXSIM_SEED", "1").c_str(), nullptr, 10)),
      .stats = is_set("PTXSIM_STATS") || is_set("PTXSIM_TRACE"),
      .trace = is_set("PTXSIM_TRACE"),
      .races = is_set("PTXSIM_RACES"),
      .unwritten = is_set("PTXSIM_UNWRITTEN"),
  };
  return *read;
}

int& current_device() {
  thread_local int device = 0;
  return device;
}

}  // namespace ptxsim
