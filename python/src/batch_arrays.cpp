// The arrays that go into a batch or come out of it. Those on its device stay there.
#include <numeric>

#include "python/src/handles.hpp"
#include "world/engine.hpp"

namespace clatter::python {
namespace {

using nb::literals::operator""_a;

/// The memory behind an array. It may outlive its worlds.
struct DeviceFloats {
  DeviceFloats(std::shared_ptr<Owner> worlds, std::shared_ptr<backend::Device> opened)
      : owner(std::move(worlds)), device(std::move(opened)), floats(*device) {}
  std::shared_ptr<Owner> owner;
  std::shared_ptr<backend::Device> device;
  backend::Buffer<float> floats;
};

void release(void* memory) noexcept {
  const std::shared_ptr<Owner> owner = static_cast<DeviceFloats*>(memory)->owner;
  const std::scoped_lock held(owner->lock);  // its holder never waits for the GIL
  delete static_cast<DeviceFloats*>(memory);
}

/// An array for DLPack on the world's device. fill(its floats) returns its shape, and runs under the lock.
template <class Fill>
nb::object device_array(const std::shared_ptr<Owner>& owner, const World& world, const Fill& fill) {
  std::vector<std::size_t> shape;
  DeviceFloats* const memory = owner->with([&] {
    auto made = std::make_unique<DeviceFloats>(owner, engine_of(world).device);
    shape = fill(made->floats);
    return made.release();
  });
  const nb::capsule keeper(memory, &release);
  const Backend kind = memory->device->kind();
  if (kind == Backend::emulated) {  // nobody else can read its memory
    const std::size_t count = std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
    return array_of(owner->with([&] { return memory->floats.read(count); }), shape);
  }
  return nb::ndarray<nb::array_api, float>(memory->floats.data(), shape.size(), shape.data(), keeper, nullptr,
                                           nb::dtype<float>(),
                                           kind == Backend::cuda ? nb::device::cuda::value : nb::device::cpu::value,
                                           memory->device->number().value_or(0))
      .cast();
}

/// One name stands for a list of one, and its arrays then have no axis of names.
struct Names {
  Names(nb::handle from, const char* key) : single(nb::isinstance<nb::str>(from)) {
    if (!single && !nb::hasattr(from, "__iter__")) wrong_type(from, key, "a name, or a list of names");
    list = single ? std::vector{take<std::string>(from, key)} : take<std::vector<std::string>>(from, key);
  }
  bool single;
  std::vector<std::string> list;
};

using Foreign = nb::ndarray<nb::ro>;

/// The array as it is if it lies on a GPU, which must be the batch's; or else nothing.
std::optional<Foreign> on_gpu(const BatchHandle& batch, nb::handle from, const char* key) {
  if (!nb::hasattr(from, "__dlpack_device__")) return {};
  const nb::object place = from.attr("__dlpack_device__")();
  if (nb::cast<int>(nb::int_(place[0])) != nb::device::cuda::value) return {};
  const int number = nb::cast<int>(place[1]);
  if (batch.batch->size() == 0 || batch.owner->with([&] { return (*batch.batch)[0].device(); }) != number)
    throw InputError(fmt::format(
        "{}: it is on GPU {}, and the batch is not; move it to the batch's device, or to the CPU", key, number));
  Foreign array;
  if (!nb::try_cast(from, array, false))
    wrong_type(from, key, "an array that DLPack can share; detach it from its gradients");
  return array;
}

/// Through NumPy, which copies only what is not an array of that type already.
nb::object on_host(nb::handle from, const char* key, const char* wanted) {
  try {
    const nb::module_ numpy = nb::module_::import_("numpy");
    const bool foreign = nb::hasattr(from, "__dlpack__") && !nb::hasattr(from, "__array__");
    return numpy.attr(foreign ? "from_dlpack" : "asarray")(from);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_TypeError)) throw;
  }
  wrong_type(from, key, wanted);
}

/// It keeps the array alive.
struct Given {
  /// Axes that are left out are the first ones, as in NumPy's broadcasting.
  Given(const BatchHandle& batch, nb::handle from, const char* key, const Names& names, bool has_columns) {
    const char* const wanted = "an array of float32 or float64";
    const std::optional<Foreign> resident = on_gpu(batch, from, key);
    if (resident) {
      array = *resident;
    } else {
      nb::object plain = on_host(from, key, wanted);
      if (std::string_view("fiu").find(nb::cast<std::string>(plain.attr("dtype").attr("kind"))) ==
          std::string_view::npos)
        wrong_type(from, key, wanted);
      plain = nb::module_::import_("numpy").attr("require")(
          plain, plain.attr("dtype").equal(nb::str("float32")) ? "float32" : "float64", "A");
      array = nb::cast<Foreign>(plain);
    }
    const bool doubles = array.dtype() == nb::dtype<double>();
    if (!doubles && array.dtype() != nb::dtype<float>()) wrong_type(from, key, wanted);
    view = {static_cast<const float*>(array.data()), {1, 1, 1}, resident ? Memory::device : Memory::host};
    if (doubles) view.data = static_cast<const double*>(array.data());
    std::array<std::ptrdiff_t, 3> strides{};
    std::size_t left = array.ndim();
    for (int axis = has_columns ? 2 : 1; axis >= 0 && left > 0; --axis) {
      if (axis == 1 && names.single && left == 1) continue;
      view.shape.at(axis) = array.shape(--left);
      strides.at(axis) = array.stride(left);
    }
    if (left > 0)
      throw InputError(
          fmt::format("{}: it has {} axes, which are too many; the first is of worlds", key, array.ndim()));
    view.strides = strides;
  }

  Foreign array;
  ArrayView view;
};

using Setter = void (Batch::*)(std::span<const std::string>, const ArrayView&, Mask);

void bind_setter(nb::class_<BatchHandle>& type, const char* name, Setter set, const char* names_key, const char* key,
                 bool has_columns) {
  def(
      type, name,
      [=](const BatchHandle& self, nb::handle given_names, nb::handle values, nb::handle mask) {
        const Names names(given_names, names_key);
        const Given given(self, values, key, names, has_columns);
        const std::vector<std::uint8_t> flags = mask_in(self, mask);
        self.owner->with([&] { (self.batch->*set)(names.list, given.view, flags); });
      },
      nb::arg(names_key), nb::arg(key), nb::kw_only(), "mask"_a = nb::none());
}

using Getter = void (Batch::*)(std::span<const std::string>, std::span<float>, Memory);

void bind_getter(nb::class_<BatchHandle>& type, const char* name, Getter get, const char* key, std::size_t columns) {
  def(
      type, name,
      [=](const BatchHandle& self, nb::handle given, bool on_device) {
        const Names names(given, key);
        const std::size_t rows = self.batch->size() * names.list.size();
        if (rows > limits::samples)
          throw InputError(fmt::format("{}: that makes over {} rows; name fewer", key, limits::samples));
        std::vector shape{self.batch->size(), names.list.size(), columns};
        if (names.single) shape.erase(shape.begin() + 1);
        if (on_device && rows > 0) {
          return device_array(self.owner, (*self.batch)[0], [&](backend::Buffer<float>& floats) {
            (self.batch->*get)(names.list, {floats.reserve(rows * columns), rows * columns}, Memory::device);
            return shape;
          });
        }
        std::vector<float> floats(rows * columns);
        self.owner->with([&] { (self.batch->*get)(names.list, floats, Memory::host); });
        return array_of(std::move(floats), shape);
      },
      nb::arg(key), nb::kw_only(), "on_device"_a = false);
}

/// One number stands for all three axes.
Vec3 limits_in(nb::handle from, const char* key) {
  double one = 0;
  return nb::len_hint(from) == 0 && nb::try_cast(from, one) ? Vec3(one) : take<Vec3>(from, key);
}

}  // namespace

std::vector<std::uint8_t> mask_in(const BatchHandle& batch, nb::handle from) {
  if (from.is_none()) return {};
  const std::optional<Foreign> resident = on_gpu(batch, from, "mask");
  const std::string wanted = fmt::format("an array of {} bools, one for each world", batch.batch->size());
  Foreign array = resident.value_or(Foreign());
  if ((!resident && !nb::try_cast(on_host(from, "mask", wanted.c_str()), array)) ||
      array.dtype() != nb::dtype<bool>() || array.ndim() != 1)
    wrong_type(from, "mask", wanted);
  if (array.size() != batch.batch->size())
    throw InputError(fmt::format("mask: it has {} flags; give {}", array.size(), wanted));
  std::vector<std::uint8_t> flags(array.size());
  const auto* const start = static_cast<const std::uint8_t*>(array.data());
  if (!resident) {
    for (std::size_t i = 0; i < flags.size(); ++i) flags[i] = start[static_cast<std::ptrdiff_t>(i) * array.stride(0)];
    return flags;
  }
  if (flags.size() > 1 && array.stride(0) != 1) throw InputError("mask: it has gaps; make it contiguous");
  batch.owner->with([&] {
    backend::Device& device = *engine_of((*batch.batch)[0]).device;
    device.await_others();
    device.download(flags.data(), start, flags.size());
  });
  return flags;
}

nb::object device_states(const std::shared_ptr<Owner>& owner, std::span<World* const> worlds, bool batch) {
  if (worlds.empty()) throw InputError("the batch has no worlds");
  return device_array(owner, *worlds[0], [&](backend::Buffer<float>& floats) {
    constexpr std::size_t width = columns::state::count;
    std::size_t most = 0;
    for (const World* world : worlds) most = std::max(most, instance_count(*world));
    auto* const rows = reinterpret_cast<StateRow*>(floats.reserve(worlds.size() * most * width + 1));
    for (std::size_t k = 0; k < worlds.size(); ++k) {
      const std::size_t count = instance_count(*worlds[k]);
      floats.write(std::vector<float>((most - count) * width), (k * most + count) * width);
      write_states(*worlds[k], Vec3(0), {rows + k * most, count}, Memory::device);
    }
    static_cast<void>(engine_of(*worlds[0]).storage.device_control());  // waits, so that any stream may read it
    return batch ? std::vector{worlds.size(), most, width} : std::vector{most, width};
  });
}

void bind_batch_arrays(nb::class_<BatchHandle>& batch) {
  bind_setter(batch, "set_forces", &Batch::set_forces, "bodies", "loads", true);
  bind_setter(batch, "set_states", &Batch::set_states, "bodies", "states", true);
  bind_setter(batch, "set_masses", &Batch::set_masses, "bodies", "masses", false);
  bind_setter(batch, "set_frictions", &Batch::set_frictions, "materials", "frictions", false);
  def(
      batch, "set_servos",
      [](const BatchHandle& self, nb::handle bodies, nb::handle targets, nb::handle max_force, nb::handle max_torque,
         nb::handle mask) {
        const Names names(bodies, "bodies");
        const Given given(self, targets, "targets", names, true);
        const Vec3 force = limits_in(max_force, "max_force");
        const Vec3 torque = limits_in(max_torque, "max_torque");
        const std::vector<std::uint8_t> flags = mask_in(self, mask);
        self.owner->with([&] { self.batch->set_servos(names.list, given.view, force, torque, flags); });
      },
      "bodies"_a, "targets"_a, nb::kw_only(), "max_force"_a = Servo{}.max_force.x,
      "max_torque"_a = Servo{}.max_torque.x, "mask"_a = nb::none());
  bind_setter(batch, "set_joint_targets", &Batch::set_joint_targets, "joints", "targets", false);
  bind_setter(batch, "set_joint_states", &Batch::set_joint_states, "joints", "states", true);
  bind_getter(batch, "joint_rows", &Batch::joint_rows, "joints", columns::joint::count);
  bind_getter(batch, "state_rows", &Batch::state_rows, "bodies", columns::state::count);
  bind_getter(batch, "contact_forces", &Batch::contact_forces, "bodies", columns::load::count);
}

}  // namespace clatter::python
