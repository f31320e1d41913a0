// The runtime API: memory.
#include <cstring>

#include "context.hpp"
#include "cost.hpp"
#include "memory.hpp"

namespace ptxsim {
namespace {

/// One end of a copy.
struct End {
  End(const void* pointer, std::size_t bytes, bool on_device)
      : data(static_cast<std::byte*>(const_cast<void*>(pointer))) {
    const auto address = reinterpret_cast<Address>(pointer);
    Region* region = heap().find(address);
    require(pointer != nullptr && (on_device || region == nullptr), cudaErrorInvalidValue,
            "a copy needs host memory here");
    if (!on_device) return;
    if (region == nullptr || !region->holds(address, bytes))
      throw Fault{cudaErrorInvalidValue, text("a copy or fill of ", bytes, " bytes ", heap().describe(address))};
    data = region->at(address);
    history = &region->history;
    offset = address - region->start;
  }

  std::byte* data;
  History* history = nullptr;
  std::size_t offset = 0;
};

void queue_copy(cudaStream_t stream, std::size_t bytes) {
  ++context().stream(stream).queued;
  ++counts().copies;
  counts().copied_bytes += static_cast<double>(bytes);
}

void copy(void* target, const void* source, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  if (kind == cudaMemcpyDefault) give_up("cudaMemcpyDefault");
  queue_copy(stream, bytes);
  if (bytes == 0) return;
  const End to(target, bytes, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
  const End from(source, bytes, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
  require(to.data + bytes <= from.data || from.data + bytes <= to.data, cudaErrorInvalidValue,
          "a copy overlaps itself");
  std::memcpy(to.data, from.data, bytes);
  if (to.history != nullptr && from.history != nullptr) {
    to.history->copy_written(to.offset, *from.history, from.offset, bytes);
  } else if (to.history != nullptr) {
    to.history->mark_written(to.offset, bytes);
  } else if (from.history != nullptr && !from.history->is_written(from.offset, bytes)) {
    report_finding(text("a download of ", bytes, " bytes, of which some were never written; to see whose,",
                        " break at ptxsim::report_finding in gdb"));
  }
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return entry_point([&] {
    *pointer = nullptr;
    context().devices_used.insert(current_device());
    if (bytes == 0) return;
    const Region* region = heap().allocate(bytes);
    require(region != nullptr, cudaErrorMemoryAllocation, "the device is full");
    *pointer = reinterpret_cast<void*>(region->start);
    ++counts().allocations;
  });
}

cudaError_t cudaFree(void* pointer) {
  return entry_point([&] {
    context().devices_used.insert(current_device());
    if (pointer == nullptr) return;
    context().wait_for_all();
    const auto address = reinterpret_cast<Address>(pointer);
    if (!heap().release(address)) throw Fault{cudaErrorInvalidValue, "cudaFree " + heap().describe(address)};
  });
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return entry_point([&] { copy(target, source, bytes, kind, stream); });
}

cudaError_t cudaMemcpy(void* target, const void* source, size_t bytes, cudaMemcpyKind kind) {
  return entry_point([&] {
    copy(target, source, bytes, kind, nullptr);
    context().wait(context().stream(nullptr));
  });
}

cudaError_t cudaMemsetAsync(void* target, int value, size_t bytes, cudaStream_t stream) {
  return entry_point([&] {
    queue_copy(stream, bytes);
    if (bytes == 0) return;
    const End to(target, bytes, true);
    std::memset(to.data, value, bytes);
    to.history->mark_written(to.offset, bytes);
  });
}

}  // extern "C"

}  // namespace ptxsim
