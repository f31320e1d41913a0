// The runtime API: streams and events. An event reads the estimated time, not the host's.
#include "context.hpp"
#include "cost.hpp"

namespace ptxsim {
namespace {

CUevent_st& event_of(cudaEvent_t handle) {
  require(context().events.contains(handle), cudaErrorInvalidResourceHandle, "there is no such event");
  return *handle;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return entry_point([&] { context().streams.insert(*stream = new CUstream_st); });
}

/// The record stays, for the events that point to it and so that its handle is never used again.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return entry_point(
      [&] { require(context().streams.erase(stream) > 0, cudaErrorInvalidResourceHandle, "there is no such stream"); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return entry_point([&] { context().wait(context().stream(stream)); });
}

cudaError_t cudaDeviceSynchronize() {
  return entry_point([&] { context().wait_for_all(); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return entry_point([&] { context().events.insert(*event = new CUevent_st); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return entry_point([&] {
    delete &event_of(event);
    context().events.erase(event);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  return entry_point([&] {
    CUstream_st& stream = context().stream(handle);
    require(event_of(event).device == stream.device, cudaErrorInvalidResourceHandle,
            "the event and the stream are on different devices");
    ++counts().events;
    *event = {stream.device, &stream, ++stream.queued, counts().microseconds()};
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return entry_point([&] {
    if (event_of(event).position > 0) context().wait(*event->stream);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return entry_point([&] {
    for (const CUevent_st& event : {event_of(start), event_of(end)}) {
      require(event.position > 0, cudaErrorInvalidResourceHandle, "the event was never recorded");
      require(event.position <= event.stream->finished, cudaErrorNotReady, "the host has not waited for the event");
    }
    *milliseconds = static_cast<float>((end->microseconds - start->microseconds) / 1e3);
  });
}

}  // extern "C"

}  // namespace ptxsim
