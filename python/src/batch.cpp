// clatter.Batch, and states that stay on the device.
#include "python/src/handles.hpp"
#include "world/engine.hpp"

namespace clatter::python {
namespace {

using nb::literals::operator""_a;

struct BatchHandle {
  std::shared_ptr<Owner> owner;
  Batch* batch;

  /// Negative ones count from the end.
  [[nodiscard]] std::size_t place(long long index) const {
    const auto size = static_cast<long long>(batch->size());
    if (index < -size || index >= size) throw nb::index_error("the batch has no such world");
    return index < 0 ? index + size : index;
  }
};

/// The memory behind an array. It may outlive its worlds.
struct DeviceRows {
  DeviceRows(std::shared_ptr<Owner> worlds, std::shared_ptr<backend::Device> opened)
      : owner(std::move(worlds)), device(std::move(opened)), rows(*device) {}

  std::shared_ptr<Owner> owner;
  std::shared_ptr<backend::Device> device;
  backend::Buffer<StateRow> rows;
};

void release(void* memory) noexcept {
  const std::shared_ptr<Owner> owner = static_cast<DeviceRows*>(memory)->owner;
  const std::scoped_lock held(owner->lock);  // its holder never waits for the GIL
  delete static_cast<DeviceRows*>(memory);
}

}  // namespace

nb::object device_states(const std::shared_ptr<Owner>& owner, std::span<World* const> worlds, bool batch) {
  if (worlds.empty()) throw InputError("the batch has no worlds");
  std::size_t most = 0;
  Backend kind = Backend::cpu;
  DeviceRows* const memory = owner->with([&] {
    for (const World* world : worlds) most = std::max(most, instance_count(*world));
    auto made = std::make_unique<DeviceRows>(owner, engine_of(*worlds[0]).device);
    kind = made->device->kind();
    StateRow* const rows = made->rows.reserve(worlds.size() * most + 1);
    for (std::size_t k = 0; k < worlds.size(); ++k) {
      const std::size_t count = instance_count(*worlds[k]);
      made->rows.write(std::vector<StateRow>(most - count), k * most + count);
      write_states(*worlds[k], Vec3(0), {rows + k * most, count}, Memory::device);
    }
    static_cast<void>(engine_of(*worlds[0]).storage.device_control());  // waits, so that any stream may read it
    return made.release();
  });
  const nb::capsule keeper(memory, &release);
  std::vector shape{most, sizeof(StateRow) / sizeof(float)};
  if (batch) shape.insert(shape.begin(), worlds.size());
  if (kind == Backend::emulated) {  // nobody else can read its memory
    const std::vector<StateRow> rows = owner->with([&] { return memory->rows.read(worlds.size() * most); });
    const auto* first = reinterpret_cast<const float*>(rows.data());
    return array_of(std::vector(first, first + rows.size() * shape.back()), shape);
  }
  return nb::ndarray<nb::array_api, float>(memory->rows.data(), shape.size(), shape.data(), keeper, nullptr,
                                           nb::dtype<float>(),
                                           kind == Backend::cuda ? nb::device::cuda::value : nb::device::cpu::value,
                                           memory->device->number().value_or(0))
      .cast();
}

void bind_batch(nb::module_& module) {
  nb::class_<BatchHandle> type(module, "Batch", "Many independent worlds that step together.");
  def(
      type, "__init__",
      [](BatchHandle* self, nb::handle given, nb::handle backend, int threads, nb::handle device) {
        const auto scenes = take<std::vector<Scene>>(given, "scenes");
        const std::shared_ptr<Owner> owner = new_owner(backend, threads, device);
        std::construct_at(self, owner, owner->with([&] { return &owner->batch.emplace(scenes, owner->options); }));
      },
      "scenes"_a, nb::kw_only(), "backend"_a = "auto", "threads"_a = 0, "device"_a = nb::none());
  def(type, "__len__", [](const BatchHandle& self) { return self.batch->size(); });
  def(type, "__getitem__", [](const BatchHandle& self, long long index) {
    return WorldHandle{self.owner, &(*self.batch)[self.place(index)]};
  });
  def(
      type, "step", [](const BatchHandle& self, long long count) { self.owner->step(*self.batch, count); },
      "count"_a = 1);
  def(
      type, "reset",
      [](const BatchHandle& self, long long index, nb::handle given) {
        const auto scene = take<std::optional<Scene>>(given, "scene");
        const std::size_t place = self.place(index);
        self.owner->with([&] { scene ? self.batch->reset(place, *scene) : self.batch->reset(place); });
      },
      "index"_a, "scene"_a = nb::none());
  def(type, "states", [](const BatchHandle& self) {
    std::vector<std::vector<BodyState>> all;
    self.owner->with([&] {
      for (std::size_t k = 0; k < self.batch->size(); ++k) all.push_back((*self.batch)[k].states());
    });
    return states_of(all, true);
  });
  def(type, "device_states", [](const BatchHandle& self) {
    std::vector<World*> worlds(self.batch->size());
    for (std::size_t k = 0; k < worlds.size(); ++k) worlds[k] = &(*self.batch)[k];
    return device_states(self.owner, worlds, true);
  });
}

}  // namespace clatter::python
