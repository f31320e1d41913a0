// What the entry points of the runtime API share: errors, and the lifetimes of streams and events.
#pragma once

#include <cuda_runtime_api.h>
#include <sys/types.h>

#include <map>
#include <mutex>
#include <set>

#include "fault.hpp"
#include "settings.hpp"

/// Work runs at once, but counts as unfinished until the host has waited for it.
struct CUstream_st {
  int device = ptxsim::current_device();
  long queued = 0, finished = 0;
};

struct CUevent_st {
  int device = ptxsim::current_device();
  cudaStream_t stream = nullptr;
  long position = 0;  // in the stream; zero until it is recorded
  double microseconds = 0;
};

namespace ptxsim {

struct Context {
  std::mutex mutex;
  cudaError_t pending = cudaSuccess;  // a kernel's fault, which the host has not yet waited for
  cudaError_t sticky = cudaSuccess;   // once it has, every call fails
  pid_t process = 0;                  // in which CUDA was started
  std::set<int> devices_used;         // on a real one, each has a context that takes memory
  std::map<int, CUstream_st> default_streams;
  std::set<cudaStream_t> streams;
  std::set<cudaEvent_t> events;

  /// Throws a Fault where CUDA cannot run: after a fork, or on a driver that is too old.
  void start();
  /// Throws a Fault for one that does not exist.
  CUstream_st& stream(cudaStream_t handle);
  void wait(CUstream_st& stream);
  /// Of the current device.
  void wait_for_all();
};
Context& context();

/// The calling thread's.
cudaError_t& last_error();

inline void require(bool condition, cudaError_t code, const char* what) {
  if (!condition) throw Fault{code, what};
}

/// Runs the body of an entry point, and turns its Fault into CUDA's kind of error.
template <class Body>
cudaError_t entry_point(Body body) {
  const std::scoped_lock lock(context().mutex);
  if (context().sticky != cudaSuccess) return last_error() = context().sticky;
  try {
    context().start();
    body();
    return cudaSuccess;
  } catch (const Fault& fault) {
    if (!fault.what.empty()) std::fprintf(stderr, "ptxsim: %s: %s\n", cudaGetErrorName(fault.code), fault.what.c_str());
    return last_error() = fault.code;
  }
}

}  // namespace ptxsim
