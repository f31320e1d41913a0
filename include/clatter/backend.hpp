// Where a world runs. Every back end gives the same bits.
#pragma once

#include <string>
#include <string_view>

namespace clatter {

enum class Backend : int {
  automatic,  ///< CUDA when it works, otherwise the CPU
  cpu,
  cuda,
  emulated,  ///< for checking: the GPU's code path, run slowly on the CPU
  baseline,  ///< for checking: the CPU back end as it runs on a processor without AVX2
};

/// In place of a GPU's number: the calling thread's current CUDA device, which is 0 unless the program has set it.
/// No call into the library changes which device is current.
inline constexpr int current_device = -1;

struct BackendInfo {
  Backend backend;  ///< for `automatic`, the one that it would choose
  bool available;
  std::string description;  ///< the device, or why there is none
};

[[nodiscard]] BackendInfo backend_info(Backend kind, int device = current_device);
[[nodiscard]] std::string_view name_of(Backend kind);
[[nodiscard]] std::string_view version();

}  // namespace clatter
