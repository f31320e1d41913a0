// Getting the engine's drawing data into a graphics buffer: straight from a kernel, or else by a copy.
#pragma once

#include <functional>
#include <optional>

#include "clatter/drawing.hpp"

namespace clatter::render {

/// CUDA's calls for sharing OpenGL buffers. Those that can fail throw DeviceError.
class Interop {
 public:
  Interop() = default;
  Interop(const Interop&) = delete;
  Interop(Interop&&) = delete;
  Interop& operator=(const Interop&) = delete;
  Interop& operator=(Interop&&) = delete;
  virtual ~Interop() = default;

  virtual void* register_buffer(unsigned buffer) = 0;
  virtual void unregister_buffer(void* resource) noexcept = 0;
  /// The address may differ every time. Graphics work that reads the buffer has finished when this returns.
  virtual std::span<std::byte> map(void* resource) = 0;
  virtual void unmap(void* resource) = 0;
};

/// For worlds on that GPU. Needs a current OpenGL context. Throws DeviceError, with the reason, where sharing cannot
/// work.
std::unique_ptr<Interop> open_cuda_interop(int device);

/// Whether buffers are shared, and why not if they are not. After one refusal it does not try again.
struct Sharing {
  std::unique_ptr<Interop> interop;
  std::string refusal;

  [[nodiscard]] bool works() const { return interop && refusal.empty(); }
};

/// OpenGL's side of one buffer.
struct BufferCalls {
  unsigned name;
  std::function<void(std::size_t bytes)> resize;
  std::function<void(std::span<const std::byte>)> upload;
};

class SharedBuffer {
 public:
  using Writer = std::function<void(std::span<std::byte>, Memory)>;

  SharedBuffer(Sharing& sharing, BufferCalls calls) : sharing_(sharing), calls_(std::move(calls)) {}
  SharedBuffer(const SharedBuffer&) = delete;
  SharedBuffer(SharedBuffer&&) = delete;
  SharedBuffer& operator=(const SharedBuffer&) = delete;
  SharedBuffer& operator=(SharedBuffer&&) = delete;
  ~SharedBuffer() { unregister_buffer(); }

  /// Has `write` fill the first `bytes`. The buffer is shared only if the world is `on_gpu`.
  void fill(std::size_t bytes, bool on_gpu, const Writer& write);

 private:
  bool fill_in_place(std::size_t bytes, const Writer& write);
  void unregister_buffer();

  Sharing& sharing_;
  BufferCalls calls_;
  std::size_t capacity_ = 0;
  void* resource_ = nullptr;
  std::vector<std::byte> staging_;
};

}  // namespace clatter::render
