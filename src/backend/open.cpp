// Which back ends there are, and the choice among them.
#include "backend/backend.hpp"
#include "clatter/errors.hpp"

namespace clatter {
namespace {

void check_number(int device) {
  if (device < current_device)
    throw InputError("device: " + std::to_string(device) + " is negative; CUDA numbers its devices from 0");
}

}  // namespace

namespace backend {

#ifndef CLATTER_HAS_CUDA
BackendInfo probe_cuda(int /*device*/) {
  return {Backend::cuda, false,
          "this build has no CUDA back end; with the CUDA Toolkit installed, build it with -DCLATTER_CUDA=ON"};
}
#endif

std::unique_ptr<Device> open(Backend kind, int threads, int device) {
  if (threads < 0)
    throw InputError("threads: " + std::to_string(threads) + " is negative; give 0 for all that are usable");
  check_number(device);
  if (kind == Backend::emulated) return open_emulated(threads);
  if (kind == Backend::cpu || kind == Backend::baseline) return open_cpu(threads, kind == Backend::baseline);
  const BackendInfo chosen = backend_info(kind, device);
  if (chosen.backend == Backend::cpu) return open_cpu(threads, false);
#ifdef CLATTER_HAS_CUDA
  if (chosen.available) return open_cuda(device);
#endif
  throw DeviceError("CUDA cannot be used: " + chosen.description +
                    (device == current_device ? ". Choose the cpu or the auto back end."
                                              : ". Choose another device, or the cpu back end."));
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

BackendInfo backend_info(Backend kind, int device) {
  check_number(device);
  if (kind == Backend::emulated) return {kind, true, "the GPU's code path on the CPU, for checking"};
  if (kind == Backend::cpu || kind == Backend::baseline)
    return {kind, true, backend::describe_cpu(kind == Backend::baseline)};
  BackendInfo cuda = backend::probe_cuda(device);
  // Whoever names a GPU wants that one, so `automatic` does not fall back then.
  if (cuda.available || kind == Backend::cuda || device != current_device) return cuda;
  return {Backend::cpu, true, backend::describe_cpu(false)};
}

std::string_view version() { return CLATTER_VERSION; }

}  // namespace clatter
