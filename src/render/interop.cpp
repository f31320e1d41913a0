#include "render/interop.hpp"

#include <utility>

#include "clatter/errors.hpp"

namespace clatter::render {

#ifndef CLATTER_HAS_INTEROP
std::unique_ptr<Interop> open_cuda_interop(int /*device*/) {
  throw DeviceError(
      "this build has no CUDA back end; with the CUDA Toolkit installed, build it with -DCLATTER_CUDA=ON");
}
#endif

void SharedBuffer::unregister_buffer() {
  if (resource_ != nullptr) sharing_.interop->unregister_buffer(std::exchange(resource_, nullptr));
}

bool SharedBuffer::fill_in_place(std::size_t bytes, const Writer& write) {
  Interop& interop = *sharing_.interop;
  bool mapped = false;
  try {
    if (resource_ == nullptr) resource_ = interop.register_buffer(calls_.name);
    const std::span<std::byte> memory = interop.map(resource_);
    mapped = true;
    if (memory.size() < bytes) throw DeviceError("CUDA mapped less than the whole buffer");
    write(memory.first(bytes), Memory::device);
    mapped = false;  // NOLINT(clang-analyzer-deadcode.DeadStores): read if the next call throws
    interop.unmap(resource_);
    return true;
  } catch (const DeviceError& error) {
    sharing_.refusal = error.what();
  }
  if (mapped) interop.unmap(resource_);
  return false;
}

void SharedBuffer::fill(std::size_t bytes, bool on_gpu, const Writer& write) {
  if (bytes > capacity_) {
    unregister_buffer();  // CUDA must let go before the storage is replaced
    capacity_ = bytes + bytes / 2;
    calls_.resize(capacity_);
  }
  if (bytes == 0 || (on_gpu && sharing_.works() && fill_in_place(bytes, write))) return;
  unregister_buffer();
  staging_.resize(bytes);
  write(staging_, Memory::host);
  calls_.upload(staging_);
}

}  // namespace clatter::render
