#include "context.hpp"

#include <unistd.h>

#include <utility>

#include "checks.hpp"
#include "cost.hpp"
#include "report.hpp"
#include "settings.hpp"

namespace ptxsim {
namespace {

/// Runs after the program's own static destructors.
__attribute__((destructor)) void finish() {
  if (settings().stats) print_counts();
  if (!any_findings() && context().pending == cudaSuccess) return;
  std::fflush(nullptr);
  std::_Exit(1);
}

}  // namespace

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

Context& context() {
  static auto* const only = new Context;
  return *only;
}

void Context::start() {
  require(settings().driver / 1000 >= CUDART_VERSION / 1000, cudaErrorInsufficientDriver, "");
  if (process == 0) process = getpid();
  require(process == getpid(), cudaErrorInitializationError, "");
}

CUstream_st& Context::stream(cudaStream_t handle) {
  require(handle == nullptr || streams.contains(handle), cudaErrorInvalidResourceHandle, "there is no such stream");
  return handle == nullptr ? default_streams[current_device()] : *handle;
}

void Context::wait(CUstream_st& stream) {
  if (std::exchange(stream.finished, stream.queued) != stream.queued) {
    ++counts().waits;
    if (settings().trace) print_wait();
  }
  sticky = pending;
  require(sticky == cudaSuccess, sticky, "");
}

void Context::wait_for_all() {
  for (cudaStream_t each : streams) {
    if (each->device == current_device()) wait(*each);
  }
  wait(stream(nullptr));
}

}  // namespace ptxsim
