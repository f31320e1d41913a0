// Which back ends there are, and the choice among them.
#include "backend/backend.hpp"
#include "clatter/errors.hpp"

namespace clatter {
namespace backend {

#ifndef CLATTER_HAS_CUDA
BackendInfo probe_cuda() { return {Backend::cuda, false, "this build was made without the CUDA Toolkit"}; }
#endif

std::unique_ptr<Device> open(Backend kind, int threads) {
  if (threads < 0)
    throw InputError("threads: " + std::to_string(threads) + " is negative; give 0 for all that are usable");
  if (kind == Backend::emulated) return open_emulated(threads);
  if (kind == Backend::cpu || kind == Backend::baseline) return open_cpu(threads, kind == Backend::baseline);
  const BackendInfo cuda = backend_info(Backend::cuda);
#ifdef CLATTER_HAS_CUDA
  if (cuda.available) return open_cuda();
#endif
  if (kind == Backend::cuda)
    throw DeviceError("CUDA cannot be used: " + cuda.description + ". Choose the cpu or the auto back end.");
  return open_cpu(threads, false);
}

}  // namespace backend

std::string_view name_of(Backend kind) {
  switch (kind) {
    case Backend::automatic:
      return "auto";
    case Backend::cpu:
      return "cpu";
    case Backend::cuda:
      return "cuda";
    case Backend::emulated:
      return "emulated";
    case Backend::baseline:
      return "baseline";
  }
  return "unknown";
}

BackendInfo backend_info(Backend kind) {
  if (kind == Backend::emulated) return {kind, true, "the GPU's code path on the CPU, for checking"};
  if (kind == Backend::cpu || kind == Backend::baseline)
    return {kind, true, backend::describe_cpu(kind == Backend::baseline)};
  static const BackendInfo cuda = backend::probe_cuda();
  return cuda.available || kind == Backend::cuda ? cuda : BackendInfo{Backend::cpu, true, backend::describe_cpu(false)};
}

std::string_view version() { return CLATTER_VERSION; }

}  // namespace clatter
