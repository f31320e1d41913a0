// clatter.World
#include "python/src/handles.hpp"
#include "world/engine.hpp"

namespace clatter::python {
namespace {

using nb::literals::operator""_a;

/// An argument as it is kept between leaving Python and taking the lock.
template <class T>
struct Argument {
  Argument(nb::handle from, const char* key) : value(take<T>(from, key)) {}
  const T& in(const World& /*world*/) const { return value; }
  T value;
};

/// A body may be given by its name.
template <>
struct Argument<BodyId> {
  Argument(nb::handle from, const char* key) {
    if (from.is_none()) wrong_type(from, key, "a BodyId or a name; find gives None for a name that no body has");
    nb::isinstance<nb::str>(from) ? Take()(from, key, name) : Take()(from, key, id);
  }
  [[nodiscard]] BodyId in(const World& world) const {
    if (!name) return id;
    if (const std::optional<BodyId> found = world.find(*name)) return *found;
    std::vector<std::string> known;
    for (const model::Entry& entry : engine_of(world).model.entries()) {
      if (entry.present) known.push_back(entry.name);
    }
    throw InputError("there is no body " + base::quoted(*name) + "; " +
                     (known.empty() ? "add it first" : base::suggestion(*name, known)));
  }
  std::optional<std::string> name;
  BodyId id;
};

template <class>
using Handle = nb::handle;

/// Makes a method of work(World&, Values...).
template <class... Values, class Work, class... Names>
void define(nb::class_<WorldHandle>& type, const char* name, Work work, const Names&... names) {
  const std::array<const char*, sizeof...(Values)> keys{names.name_...};
  const auto method = [work, keys](const WorldHandle& self, Handle<Values>... given) -> nb::object {
    [[maybe_unused]] auto next_key = [key = keys.begin()]() mutable { return *key++; };
    const std::tuple<Argument<Values>...> arguments{Argument<Values>(given, next_key())...};
    const auto call = [&] {
      return std::apply([&](const auto&... each) { return std::invoke(work, *self.world, each.in(*self.world)...); },
                        arguments);
    };
    if constexpr (std::is_void_v<decltype(call())>) {
      self.owner->with(call);
      return nb::none();
    } else {
      return Give()(self.owner->with(call));
    }
  };
  def(type, name, method, names...);
}

template <class Open>
WorldHandle opened(nb::handle backend, int threads, nb::handle device, const Open& open) {
  const std::shared_ptr<Owner> owner = new_owner(backend, threads, device);
  return {owner, owner->with([&] { return &owner->world.emplace(open(owner->options)); })};
}

void bind_making(nb::class_<WorldHandle>& type) {
  def(
      type, "__init__",
      [](WorldHandle* self, nb::handle given, nb::handle backend, int threads, nb::handle device) {
        const Scene scene = given.is_none() ? Scene{} : take<Scene>(given, "scene");
        std::construct_at(
            self, opened(backend, threads, device, [&](const RunOptions& options) { return World(scene, options); }));
      },
      "scene"_a = nb::none(), nb::kw_only(), "backend"_a = "auto", "threads"_a = 0, "device"_a = nb::none());
  const Stub load(type, "load");
  type.def_static(
      "load",
      [](nb::handle given, nb::handle backend, int threads, nb::handle device) {
        const auto file = take<std::filesystem::path>(given, "file");
        return opened(backend, threads, device,
                      [&](const RunOptions& options) { return load_checkpoint(file, options); });
      },
      "file"_a, nb::kw_only(), "backend"_a = "auto", "threads"_a = 0, "device"_a = nb::none(), nb::call_guard<Call>(),
      nb::sig(load.signature.c_str()), load.doc.c_str());
  define<std::filesystem::path>(type, "save", &save_checkpoint, "file"_a);
  define<>(type, "snapshot", &World::snapshot);
  def(
      type, "restore",
      [](const WorldHandle& self, const Snapshot& snapshot) {
        self.owner->with([&] { self.world->restore(snapshot); });
      },
      "snapshot"_a);
  def(type, "__getstate__", [](const WorldHandle& self) {
    const std::string bytes = self.owner->with([&] { return to_bytes(self.world->snapshot()); });
    const RunOptions& options = self.owner->options;
    return nb::make_tuple(nb::bytes(bytes.data(), bytes.size()), Give()(options.backend), options.threads);
  });
  def(type, "__setstate__", [](WorldHandle& self, const nb::tuple& state) {
    if (state.size() != 3 || !nb::isinstance<nb::bytes>(state[0]))
      throw InputError("the pickle of a World was not written by Clatter, or has been edited");
    const auto kept = nb::cast<nb::bytes>(state[0]);
    const std::string_view bytes(kept.c_str(), kept.size());
    std::construct_at(&self,
                      opened(state[1], take<int>(state[2], "threads"), nb::none(), [&](const RunOptions& options) {
                        World world({}, options);
                        world.restore(snapshot_from_bytes(bytes));
                        return world;
                      }));
  });
}

void bind_acting(nb::class_<WorldHandle>& type) {
  using Added = std::variant<std::optional<BodyId>, std::vector<BodyId>, std::string, std::vector<std::string>>;
  define<std::variant<MaterialDef, BodyDef, PlaneDef, TowerDef, GrainsDef, PocketDef, EventDef, EmitterDef, SinkDef,
                      JointDef, GlueDef, Robot>>(
      type, "add",
      [](World& world, const auto& definition) {
        const auto add = [&](const auto& one) -> Added {
          if constexpr (std::is_void_v<decltype(world.add(one))>) {
            world.add(one);
            return std::optional<BodyId>();
          } else {
            return world.add(one);
          }
        };
        return std::visit(add, definition);
      },
      "definition"_a);
  define<BodyId>(type, "remove", &World::remove, "body"_a.none());
  define<std::string>(type, "remove_joint", &World::remove_joint, "joint"_a);
  define<std::string, Motor>(type, "set_motor", &World::set_motor, "joint"_a, "motor"_a);
  using Maybe = std::optional<Vec3>;
  define<BodyId, Maybe, std::optional<Quat>, Maybe, Maybe>(
      type, "set_state",
      [](World& world, BodyId body, const Maybe& position, const std::optional<Quat>& orientation,
         const Maybe& velocity, const Maybe& angular_velocity) {
        BodyState state = world.state(body);
        state.position = position.value_or(state.position);
        state.orientation = orientation.value_or(state.orientation);
        state.velocity = velocity.value_or(state.velocity);
        state.angular_velocity = angular_velocity.value_or(state.angular_velocity);
        world.set_state(state);
      },
      "body"_a.none(), "position"_a = nb::none(), "orientation"_a = nb::none(), "velocity"_a = nb::none(),
      "angular_velocity"_a = nb::none());
  define<BodyId, double>(type, "set_mass", &World::set_mass, "body"_a.none(), "mass"_a);
  define<std::string, double>(type, "set_friction", &World::set_friction, "material"_a, "friction"_a);
  define<BodyId, Pull>(type, "drive", &World::drive, "body"_a.none(), "pull"_a);
  define<BodyId, Vec3, std::optional<Vec3>, std::optional<double>>(
      type, "push",
      [](World& world, BodyId body, const Vec3& force, const std::optional<Vec3>& point,
         std::optional<double> duration) {
        world.push(body, force, point ? *point : world.centre_of_mass(world.state(body)), duration);
      },
      "body"_a.none(), "force"_a, "point"_a = nb::none(), "duration"_a = nb::none());
  define<BodyId, Vec3, std::optional<double>>(type, "twist", &World::twist, "body"_a.none(), "torque"_a,
                                              "duration"_a = nb::none());
  define<BodyId, Grip>(type, "grip", &World::grip, "body"_a.none(), "grip"_a);
  define<BodyId, Servo>(type, "servo", &World::servo, "body"_a.none(), "servo"_a);
  define<BodyId, Path>(type, "follow", &World::follow, "body"_a.none(), "path"_a);
  define<BodyId>(type, "release", &World::release, "body"_a.none());
  def(
      type, "step", [](const WorldHandle& self, long long count) { self.owner->step(*self.world, count); },
      "count"_a = 1);
  def(
      type, "sample",
      [](const WorldHandle& self, nb::handle given) {
        const std::vector<double> shares = numbers_in(given, "shares");
        nb::list result;
        for (const std::vector<BodyState>& states : self.owner->with([&] { return self.world->step(shares); }))
          result.append(states_of({&states, 1}, false));
        return result;
      },
      "shares"_a);
}

/// The two arrays are broadcast against each other, and the results have their shape.
nb::object cast_rays(const WorldHandle& self, nb::handle origins, nb::handle directions, double max_distance) {
  const nb::module_ numpy = nb::module_::import_("numpy");
  nb::object both;
  try {
    both = numpy.attr("broadcast_arrays")(origins, directions);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError)) throw;
    throw InputError(
        "origins and directions: their shapes do not agree; give rows of 3 numbers, as many of each or one for all");
  }
  auto shape = take<std::vector<std::size_t>>(both[0].attr("shape"), "origins");
  if (shape.empty() || shape.back() != 3) wrong_type(directions, "directions", "rows of 3 numbers");
  shape.pop_back();
  if (nb::cast<long long>(both[0].attr("size")) / 3 > limits::rays)
    throw InputError(
        fmt::format("there are over {} rays, which is the limit; cast them in several calls", limits::rays));
  const std::vector<Vec3> starts = points_in(both[0].attr("reshape")(-1, 3), "origins", limits::rays);
  const std::vector<Vec3> ways = points_in(both[1].attr("reshape")(-1, 3), "directions", limits::rays);
  return hits_of(self.owner->with([&] { return self.world->cast_rays(starts, ways, max_distance); }), shape);
}

void bind_reading(nb::class_<WorldHandle>& type) {
  const auto property = [&](const char* name, auto read) {
    const Stub stub(type, name);
    type.def_prop_ro(
        name,
        [read](const WorldHandle& self) {
          return Give()(self.owner->with([&] { return std::invoke(read, *self.world); }));
        },
        nb::call_guard<Call>(), nb::sig(stub.signature.c_str()), stub.doc.c_str());
  };
  property("frame", &World::frame);
  property("time", &World::time);
  property("step_time", &World::step_time);
  property("substeps", &World::substeps);
  property("backend", &World::backend);
  property("device", &World::device);
  define<std::string>(type, "find", &World::find, "name"_a);
  def(
      type, "contains",
      [](const WorldHandle& self, nb::handle given) {
        if (given.is_none()) return false;
        const Argument<BodyId> body(given, "body");
        return self.owner->with(
            [&] { return body.name ? self.world->find(*body.name).has_value() : self.world->contains(body.id); });
      },
      "body"_a.none());
  define<BodyId>(type, "name", &World::name, "body"_a.none());
  define<BodyId>(type, "mass", &World::mass, "body"_a.none());
  define<BodyId>(type, "inertia", &World::inertia, "body"_a.none());
  define<BodyId>(
      type, "inertia_tensor", [](World& world, BodyId body) { return world.inertia_tensor(world.state(body)); },
      "body"_a.none());
  define<BodyId>(
      type, "centre_of_mass", [](World& world, BodyId body) { return world.centre_of_mass(world.state(body)); },
      "body"_a.none());
  define<BodyId>(type, "state", &World::state, "body"_a.none());
  define<BodyId>(
      type, "transform", [](World& world, BodyId body) { return world.transform(world.state(body)); }, "body"_a.none());
  def(type, "states", [](const WorldHandle& self) {
    const std::vector<BodyState> states = self.owner->with([&] { return self.world->states(); });
    return states_of({&states, 1}, false);
  });
  def(type, "device_states",
      [](const WorldHandle& self) { return device_states(self.owner, {&self.world, 1}, false); });
  define<>(type, "names", [](World& world) {
    std::vector<std::string> names;
    for (const BodyState& state : world.states()) names.push_back(world.name(state.id));
    return names;
  });
  define<>(type, "scene", &World::scene);
  define<>(type, "grains", &World::grains);
  define<>(type, "contacts", &World::contacts);
  define<bool>(type, "record_impacts", &World::record_impacts, "recorded"_a = true);
  define<>(type, "impacts", &World::impacts);
  define<>(type, "pocketed", &World::pocketed);
  define<>(type, "joint_names", &World::joint_names);
  define<>(type, "breaks", &World::breaks);
  define<>(type, "flows", &World::flows);
  define<>(type, "totals", [](World& world) { return world.totals(world.states()); });
  define<Vec3, Vec3, double>(type, "cast_ray", &World::cast_ray, "origin"_a, "direction"_a,
                             "max_distance"_a = std::numeric_limits<double>::infinity());
  def(type, "cast_rays", &cast_rays, "origins"_a, "directions"_a,
      "max_distance"_a = std::numeric_limits<double>::infinity());
  define<>(type, "statistics", &World::statistics);
  define<>(type, "warnings", &World::warnings);
  define<>(type, "hash", &World::hash);
}

}  // namespace

int take_device(nb::handle device) {
  const auto number = take<std::optional<int>>(device, "device");
  if (number && *number < 0) throw InputError("device: give a GPU's number, from 0, or None for the current one");
  return number.value_or(current_device);
}

std::shared_ptr<Owner> new_owner(nb::handle backend, int threads, nb::handle device) {
  auto owner = std::make_shared<Owner>();
  owner->options = {take<Backend>(backend, "backend"), threads, take_device(device)};
  return owner;
}

void bind_world(nb::module_& module) {
  nb::class_<WorldHandle> type(module, "World", "A running simulation.");
  bind_making(type);
  bind_acting(type);
  bind_reading(type);
  bind_joints(type);
  bind_render(type);
  def(
      module, "step_together",
      [](const WorldHandle& one, const WorldHandle& other, bool every_stage) {
        if (one.owner == other.owner) throw InputError("give two worlds that are not in one batch");
        return Give()([&] {
          const Unlocked unlocked;
          const std::scoped_lock held(one.owner->lock, other.owner->lock);
          return step_together(*one.world, *other.world, every_stage);
        }());
      },
      "one"_a, "other"_a, "every_stage"_a = false);
}

}  // namespace clatter::python
