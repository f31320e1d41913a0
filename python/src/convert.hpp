// Values between Python and C++. A described type is the dataclass of the same name, field for field.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "clatter/clatter.hpp"
#include "clatter/dataset.hpp"
#include "model/fields.hpp"

namespace clatter::base {

CLATTER_FIELDS(BodyState, "BodyState", key("id", &T::id), key("position", &T::position),
               key("orientation", &T::orientation), key("velocity", &T::velocity),
               key("angular_velocity", &T::angular_velocity), key("contact_force", &T::contact_force),
               key("asleep", &T::asleep), key("contact_torque", &T::contact_torque));
CLATTER_FIELDS(Flow, "Flow", key("name", &T::name), key("is_sink", &T::is_sink), key("count", &T::count),
               key("mass", &T::mass));
CLATTER_FIELDS(Break, "Break", key("time", &T::time), key("joint", &T::joint), key("force", &T::force),
               key("torque", &T::torque));
CLATTER_FIELDS(DatasetObject, "DatasetObject", key("name", &T::name), key("mesh", &T::mesh));
CLATTER_FIELDS(DatasetDef, "DatasetDef", key("objects", &T::objects), key("scene", &T::scene),
               key("scenes", &T::scenes), key("views", &T::views), key("count", &T::count));
CLATTER_FIELDS(Contact, "Contact", key("first", &T::first), key("second", &T::second), key("point", &T::point),
               key("normal", &T::normal), key("depth", &T::depth), key("force", &T::force));
CLATTER_FIELDS(Impact, "Impact", key("time", &T::time), key("first", &T::first), key("second", &T::second),
               key("point", &T::point), key("normal", &T::normal), key("impulse", &T::impulse));
CLATTER_FIELDS(Totals, "Totals", key("translational", &T::translational), key("rotational", &T::rotational),
               key("potential", &T::potential), key("momentum", &T::momentum),
               key("angular_momentum", &T::angular_momentum));
CLATTER_FIELDS(RayHit, "RayHit", key("body", &T::body), key("distance", &T::distance), key("point", &T::point),
               key("normal", &T::normal));
CLATTER_FIELDS(Warning, "RunWarning", key("kind", &T::kind), key("time", &T::time), key("bodies", &T::bodies),
               key("message", &T::message));
CLATTER_FIELDS(Statistics, "Statistics", key("bodies", &T::bodies), key("asleep", &T::asleep),
               key("particles", &T::particles), key("patches", &T::patches), key("too_soft", &T::too_soft),
               key("max_penetration", &T::max_penetration), key("stage_seconds", &T::stage_seconds),
               key("grains", &T::grains), key("memory", &T::memory), key("contact_particles", &T::contact_particles),
               key("warnings", &T::warnings), key("step_groups", &T::step_groups));
CLATTER_FIELDS(Inspection, "Inspection", key("low", &T::low), key("high", &T::high), key("volume", &T::volume),
               key("centroid", &T::centroid), key("principal_moments", &T::principal_moments),
               key("spacing", &T::spacing), key("particles", &T::particles), key("largest_gap", &T::largest_gap),
               key("triangles", &T::triangles), key("parts", &T::parts), key("closed", &T::closed),
               key("holes", &T::holes), key("sheets", &T::sheets), key("thickness", &T::thickness));
CLATTER_FIELDS(BackendInfo, "BackendInfo", key("backend", &T::backend), key("available", &T::available),
               key("description", &T::description));
CLATTER_FIELDS(Divergence, "Divergence", key("frame", &T::frame), key("stage", &T::stage), key("body", &T::body));

}  // namespace clatter::base

namespace clatter::python {

namespace nb = nanobind;

inline nb::object class_named(const char* name) { return nb::module_::import_("clatter").attr(name); }

/// A NumPy array that owns the values.
template <class T>
nb::object array_of(std::vector<T> values, const std::vector<std::size_t>& shape) {
  values.reserve(1);  // an empty array needs an address too
  auto kept = std::make_unique<std::vector<T>>(std::move(values));
  T* const data = kept->data();
  const nb::capsule owner(kept.release(), [](void* all) noexcept { delete static_cast<std::vector<T>*>(all); });
  return nb::ndarray<nb::numpy, T>(data, shape.size(), shape.data(), owner).cast();
}

/// Anything that NumPy makes an array of `width` columns of, or with no width one of a single dimension.
std::vector<double> numbers_in(nb::handle from, const std::string& key, std::size_t width = 0);
/// Rows of three numbers, of which there may be `most`.
std::vector<Vec3> points_in(nb::handle from, const std::string& key, long long most = limits::vertices);

[[noreturn]] void wrong_type(nb::handle from, const std::string& key, const std::string& wanted);

/// Throws InputError if it has a length, and that is over `most`. Nothing is copied.
void check_count(nb::handle from, const std::string& key, long long most);

/// The elements of any iterable. Throws InputError if there are more than `most`, before any is converted.
nb::list listed(nb::handle from, const std::string& key, long long most);
/// Throws InputError if these GrainsDefs are over the limit together.
void check_grain_total(const nb::list& definitions, const std::string& key);

/// The most of these that a list may hold.
template <class T>
inline constexpr long long most_of = limits::bodies;
template <>
inline constexpr long long most_of<Scene> = limits::worlds;
template <>
inline constexpr long long most_of<Waypoint> = limits::waypoints;
template <>
inline constexpr long long most_of<Clump::Ball> = limits::clump_spheres;
template <>
inline constexpr long long most_of<CompoundPart> = limits::compound_parts;
template <>
inline constexpr long long most_of<EventDef> = std::numeric_limits<int>::max();

/// `key` is what messages call the value.
struct Take {
  template <class T>
  void operator()(nb::handle from, const std::string& key, T& value) const {
    if constexpr (base::Described<T>) {
      if (!is<T>(from)) wrong_type(from, key, base::Fields<T>::type);
      base::for_fields(value, [&](const auto& field, auto& member) {
        (*this)(nb::getattr(from, field.name), key + "." + field.name, member);
      });
    } else if constexpr (base::Worded<T>) {
      std::string word;
      (*this)(from, key, word);
      const auto words = words_for(value);
      const auto found = std::ranges::find(words, base::lower_case(word));
      if (found == words.end())
        throw InputError(key + ": " + base::quoted(word) + " is not known; " +
                         base::suggestion(word, {words.begin(), words.end()}));
      value = static_cast<T>(found - words.begin());
    } else if constexpr (std::is_same_v<T, bool>) {
      if (!from.equal(nb::bool_(true)) && !from.equal(nb::bool_(false))) wrong_type(from, key, "True or False");
      value = from.equal(nb::bool_(true));
    } else if constexpr (std::is_arithmetic_v<T>) {
      if (!nb::try_cast(from, value))
        wrong_type(from, key, std::is_integral_v<T> ? "a whole number in range" : "a number");
    } else if (!nb::try_cast(from, value)) {
      wrong_type(from, key, std::is_same_v<T, MeshData> ? "MeshData" : "text");
    }
  }
  void operator()(nb::handle from, const std::string& key, Vec3& value) const;
  void operator()(nb::handle from, const std::string& key, Quat& value) const;
  void operator()(nb::handle from, const std::string& key, std::vector<Grain>& grains) const;
  void operator()(nb::handle from, const std::string& key, std::vector<glm::dvec2>& points) const;
  template <class T>
  void operator()(nb::handle from, const std::string& key, std::optional<T>& value) const {
    if (!from.is_none()) (*this)(from, key, value.emplace());
  }
  template <class T>
  void operator()(nb::handle from, const std::string& key, std::vector<T>& values) const {
    if (nb::isinstance<nb::str>(from) || !nb::isinstance<nb::iterable>(from)) wrong_type(from, key, "a list");
    const nb::list elements = listed(from, key, most_of<T>);
    if constexpr (std::is_same_v<T, GrainsDef>) check_grain_total(elements, key);
    for (const nb::handle element : elements) {
      const std::string own_key = key + "." + std::to_string(values.size());
      (*this)(element, own_key, values.emplace_back());
    }
  }
  template <class... Kinds>
  void operator()(nb::handle from, const std::string& key, std::variant<Kinds...>& value) const {
    if (((is<Kinds>(from) && ((*this)(from, key, value.template emplace<Kinds>()), true)) || ...)) return;
    wrong_type(from, key, (std::string("one of") + ... + (std::string(" ") + base::Fields<Kinds>::type)));
  }

  template <class T>
  static bool is(nb::handle from) {
    return nb::isinstance(from, class_named(base::Fields<T>::type));
  }
};

template <class T>
T take(nb::handle from, const std::string& key) {
  T value{};
  Take()(from, key, value);
  return value;
}

/// A definition's vectors become tuples, so that definitions compare and print plainly. Results get arrays.
struct Give {
  bool arrays = true;

  template <class T>
  nb::object operator()(const T& value) const {
    if constexpr (base::Described<T>) {
      const Give inner{arrays && !std::is_same_v<T, Scene> && !std::is_same_v<T, BodyDef> && !std::is_same_v<T, Robot>};
      const nb::dict fields;
      base::for_fields(value, [&](const auto& field, const auto& member) { fields[field.name] = inner(member); });
      return class_named(base::Fields<T>::type)(**fields);
    } else if constexpr (base::Worded<T>) {
      return nb::str(words_for(value).at(static_cast<std::size_t>(value)));
    } else {
      return nb::cast(value, nb::rv_policy::copy);
    }
  }
  nb::object operator()(const Vec3& v) const;
  nb::object operator()(const Quat& q) const;
  nb::object operator()(const glm::dmat3& m) const;
  nb::object operator()(const glm::dmat4& m) const;
  nb::object operator()(const std::vector<Grain>& grains) const;
  nb::object operator()(const std::map<std::string, double>& map) const;
  template <class T>
  nb::object operator()(const std::optional<T>& value) const {
    return value ? (*this)(*value) : nb::none();
  }
  template <class T>
  nb::object operator()(const std::vector<T>& values) const {
    nb::list list;
    for (const T& value : values) list.append((*this)(value));
    return list;
  }
  template <class... Kinds>
  nb::object operator()(const std::variant<Kinds...>& value) const {
    return std::visit(*this, value);
  }
};

nb::object hits_of(const std::vector<RayHit>& hits, const std::vector<std::size_t>& shape);

/// Raises a UserWarning for each of its own.
void warn_about(const MeshData& mesh);

/// A States. For a batch its arrays have a first axis of worlds, and short worlds are filled up.
nb::object states_of(std::span<const std::vector<BodyState>> worlds, bool batch);

}  // namespace clatter::python
