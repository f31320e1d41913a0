// The conversions that go through NumPy.
#include <fmt/format.h>

#include "python/src/convert.hpp"

namespace clatter::python {
namespace {

void append(std::vector<double>& to, const Vec3& v) { to.insert(to.end(), {v.x, v.y, v.z}); }
void append(std::vector<double>& to, const Quat& q) { to.insert(to.end(), {q.w, q.x, q.y, q.z}); }
void append(std::vector<double>& to, double number) { to.push_back(number); }

/// One member of each record, as an array of `shape` and then the member's own width.
template <class Record, class Member>
nb::object column(const std::vector<Record>& records, Member Record::* member, std::vector<std::size_t> shape) {
  std::vector<double> numbers;
  for (const Record& record : records) append(numbers, record.*member);
  constexpr std::size_t number_bytes = sizeof(double);
  if (sizeof(Member) > number_bytes) shape.push_back(sizeof(Member) / number_bytes);
  return array_of(std::move(numbers), shape);
}

std::vector<double> exactly(nb::handle from, const std::string& key, std::size_t count) {
  std::vector<double> numbers = numbers_in(from, key);
  if (numbers.size() != count)
    throw InputError(fmt::format("{}: it has {} numbers; give {}", key, numbers.size(), count));
  return numbers;
}

[[noreturn]] void refuse_count(const std::string& key, std::size_t count, long long most) {
  throw InputError(fmt::format("{}: {} are over the limit of {}; use fewer", key, count, most));
}

}  // namespace

void wrong_type(nb::handle from, const std::string& key, const std::string& wanted) {
  const nb::str shown =
      nb::len_hint(from) > 0 && nb::hasattr(from, "shape") && nb::hasattr(from, "dtype")
          ? nb::str("an array of {} with the shape {}").format(from.attr("dtype"), nb::tuple(from.attr("shape")))
          : nb::repr(from);
  const std::string found = base::printable(shown.c_str()).substr(0, 60);
  const std::string message = fmt::format("{}: it is {}; give {}", key, found, wanted);
  PyErr_SetObject(PyExc_TypeError, nb::bytes(message.data(), message.size()).attr("decode")("utf-8", "ignore").ptr());
  throw nb::python_error();
}

void check_count(nb::handle from, const std::string& key, long long most) {
  if (const std::size_t count = nb::len_hint(from); std::cmp_greater(count, most)) refuse_count(key, count, most);
}

nb::list listed(nb::handle from, const std::string& key, long long most) {
  check_count(from, key, most);
  const nb::list elements(nb::module_::import_("itertools").attr("islice")(from, most + 1));  // it may never end
  if (std::cmp_greater(elements.size(), most)) refuse_count(key, elements.size(), most);
  return elements;
}

void check_grain_total(const nb::list& definitions, const std::string& key) {
  std::size_t total = 0;
  for (const nb::handle definition : definitions)
    total += nb::len_hint(nb::getattr(nb::getattr(definition, "grains", nb::none()), "position", nb::none()));
  if (total > limits::grains) refuse_count(key, total, limits::grains);
}

std::vector<double> numbers_in(nb::handle from, const std::string& key, std::size_t width) {
  const std::string wanted = width == 0 ? "a list of numbers" : fmt::format("rows of {} numbers", width);
  nb::ndarray<const double, nb::c_contig> array;
  bool converted = false;
  try {
    converted = nb::try_cast(nb::module_::import_("numpy").attr("asarray")(from, "float64"), array);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_TypeError)) throw;
  }
  if (!converted || array.ndim() != (width == 0 ? 1 : 2) || (width > 0 && array.shape(1) != width))
    wrong_type(from, key, wanted);
  return {array.data(), array.data() + array.size()};
}

std::vector<Vec3> points_in(nb::handle from, const std::string& key, long long most) {
  check_count(from, key, most);
  const std::vector<double> v = numbers_in(from, key, 3);
  std::vector<Vec3> points(v.size() / 3);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = {v[3 * i], v[3 * i + 1], v[3 * i + 2]};
  return points;
}

void Take::operator()(nb::handle from, const std::string& key, Vec3& value) const {
  const std::vector<double> v = exactly(from, key, 3);
  value = {v[0], v[1], v[2]};
}

void Take::operator()(nb::handle from, const std::string& key, Quat& value) const {
  const std::vector<double> q = exactly(from, key, 4);
  value = {q[0], q[1], q[2], q[3]};
}

void Take::operator()(nb::handle from, const std::string& key, std::vector<glm::dvec2>& points) const {
  const std::vector<double> numbers = numbers_in(from, key, 2);
  for (std::size_t i = 0; i < numbers.size(); i += 2) points.emplace_back(numbers[i], numbers[i + 1]);
}

void Take::operator()(nb::handle from, const std::string& key, std::vector<Grain>& grains) const {
  if (!nb::isinstance(from, class_named("Grains"))) wrong_type(from, key, "Grains");
  check_count(nb::getattr(from, "position"), key, limits::grains);
  grains.resize(numbers_in(nb::getattr(from, "position"), key + ".position", 3).size() / 3);
  // One value will do for all.
  const auto spread = [&](const char* name, const nb::tuple& shape) {
    try {
      return nb::module_::import_("numpy").attr("broadcast_to")(nb::getattr(from, name), shape);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_ValueError)) throw;
      throw InputError(fmt::format("{}.{}: give one for all, or one for each of the {}", key, name, grains.size()));
    }
  };
  for (const auto& [name, member] : {std::pair("position", &Grain::position),
                                     {"velocity", &Grain::velocity},
                                     {"angular_velocity", &Grain::angular_velocity}}) {
    const std::vector<double> v = numbers_in(spread(name, nb::make_tuple(grains.size(), 3)), key + "." + name, 3);
    for (std::size_t i = 0; i < grains.size(); ++i) grains[i].*member = {v[3 * i], v[3 * i + 1], v[3 * i + 2]};
  }
  const std::vector<double> radii = numbers_in(spread("radius", nb::make_tuple(grains.size())), key + ".radius");
  for (std::size_t i = 0; i < grains.size(); ++i) grains[i].radius = radii[i];
}

nb::object Give::operator()(const Vec3& v) const {
  return arrays ? array_of<double>({v.x, v.y, v.z}, {3}) : nb::object(nb::make_tuple(v.x, v.y, v.z));
}

nb::object Give::operator()(const Quat& q) const {
  return arrays ? array_of<double>({q.w, q.x, q.y, q.z}, {4}) : nb::object(nb::make_tuple(q.w, q.x, q.y, q.z));
}

nb::object Give::operator()(const glm::dmat3& m) const {
  std::vector<double> rows;
  for (int k = 0; k < 3; ++k) append(rows, glm::transpose(m)[k]);
  return array_of(std::move(rows), {3, 3});
}

nb::object Give::operator()(const glm::dmat4& m) const {
  std::vector<double> rows;
  for (int k = 0; k < 4; ++k) rows.insert(rows.end(), {m[0][k], m[1][k], m[2][k], m[3][k]});
  return array_of(std::move(rows), {4, 4});
}

nb::object Give::operator()(const std::vector<Grain>& grains) const {
  const std::vector shape{grains.size()};
  return class_named("Grains")(column(grains, &Grain::position, shape), column(grains, &Grain::radius, shape),
                               column(grains, &Grain::velocity, shape),
                               column(grains, &Grain::angular_velocity, shape));
}

nb::object Give::operator()(const std::map<std::string, double>& map) const {
  nb::dict result;
  for (const auto& [name, value] : map) result[name.c_str()] = value;
  return result;
}

nb::object hits_of(const std::vector<RayHit>& hits, const std::vector<std::size_t>& shape) {
  std::vector<int> ids(hits.size());
  std::ranges::transform(hits, ids.begin(), [](const RayHit& hit) { return hit.body.index; });
  return class_named("RayHits")(array_of(std::move(ids), shape), column(hits, &RayHit::distance, shape),
                                column(hits, &RayHit::point, shape), column(hits, &RayHit::normal, shape));
}

void warn_about(const MeshData& mesh) {
  for (const std::string& warning : warnings_of(mesh)) {
    if (PyErr_WarnFormat(PyExc_UserWarning, 1, "%s", warning.c_str()) != 0) throw nb::python_error();
  }
}

nb::object states_of(std::span<const std::vector<BodyState>> worlds, bool batch) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  std::size_t most = 0;
  for (const std::vector<BodyState>& states : worlds) most = std::max(most, states.size());
  std::vector<BodyState> all;
  for (const std::vector<BodyState>& states : worlds) {
    all.insert(all.end(), states.begin(), states.end());
    all.insert(all.end(), most - states.size(),
               {{}, Vec3(nan), Quat(nan, Vec3(nan)), Vec3(nan), Vec3(nan), Vec3(nan), false, Vec3(nan)});
  }
  std::vector<int> indices;
  std::vector<unsigned> generations;
  std::vector<unsigned char> asleep;
  for (const BodyState& state : all) {
    indices.push_back(state.id.index);
    generations.push_back(state.id.generation);
    asleep.push_back(state.asleep ? 1 : 0);
  }
  const std::vector shape = batch ? std::vector{worlds.size(), most} : std::vector{most};
  return class_named("States")(
      array_of(std::move(indices), shape), array_of(std::move(generations), shape),
      column(all, &BodyState::position, shape), column(all, &BodyState::orientation, shape),
      column(all, &BodyState::velocity, shape), column(all, &BodyState::angular_velocity, shape),
      column(all, &BodyState::contact_force, shape), array_of(std::move(asleep), shape).attr("view")("bool"),
      column(all, &BodyState::contact_torque, shape));
}

}  // namespace clatter::python
