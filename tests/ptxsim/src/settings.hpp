// What the environment asks for, and the devices that there are to choose from.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace ptxsim {

struct Profile {
  const char* key;
  const char* name;
  int capability;  // 90 is 9.0
  int processors;
  int threads_per_processor, blocks_per_processor;
  int shared_per_processor, shared_per_block;  // the second is the most that a kernel may ask for
  std::size_t memory;

  [[nodiscard]] int reserved_shared() const { return capability >= 80 ? 1024 : 0; }
};

inline constexpr int registers_per_processor = 65536;
inline constexpr int most_block_threads = 1024;
inline constexpr int default_shared_limit = 48 * 1024;
inline constexpr int most_parameter_bytes = 32764;

struct Settings {
  std::vector<Profile> devices;  // PTXSIM_DEVICE
  int driver;                    // PTXSIM_DRIVER: 12040 is 12.4
  std::string folder;            // PTXSIM_PTX: where nvcc --keep left its files
  unsigned seed;                 // PTXSIM_SEED
  bool stats;                    // PTXSIM_STATS
  bool trace;                    // PTXSIM_TRACE
  bool races;                    // PTXSIM_RACES
  bool unwritten;                // PTXSIM_UNWRITTEN
};

const Settings& settings();

/// The calling thread's, which cudaSetDevice changes.
int& current_device();
inline const Profile& current_profile() { return settings().devices[current_device()]; }

}  // namespace ptxsim
