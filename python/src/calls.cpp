#include "python/src/calls.hpp"

#include <chrono>
#include <thread>

namespace clatter::python {
namespace {

/// The GIL guards it.
struct Traffic {
  int calls = 0, unlocked = 0, forks = 0;
  std::optional<std::thread::id> exiting;
};

Traffic& traffic() {
  static Traffic all;
  return all;
}

/// This thread's. A call can run Python, which can make another.
int& own_calls() {
  thread_local int count = 0;
  return count;
}

void leave_if_exiting() {
  if (!traffic().exiting || traffic().exiting == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

template <class Condition>
void wait_until(const Condition& holds) {
  while (!holds()) {
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void before_exit() {
  traffic().exiting = std::this_thread::get_id();
  wait_until([] { return traffic().calls == own_calls(); });
}

void before_fork() {
  ++traffic().forks;
  wait_until([] { return traffic().unlocked == 0; });
}

void in_forked_child() {
  traffic() = {.calls = own_calls(), .exiting = {}};
  nb::set_leak_warnings(false);  // what the parent's other threads held is never freed here
}

}  // namespace

Stub::Stub(nb::handle scope, const char* name) {
  const nb::object found = nb::module_::import_("clatter._stubs").attr("described")(scope, name);
  signature = nb::str(found[0]).c_str();
  doc = nb::str(found[1]).c_str();
}

Call::Call() {
  leave_if_exiting();
  ++traffic().calls;
  ++own_calls();
}

Call::~Call() {
  --traffic().calls;
  --own_calls();
}

void Call::check_for_stop() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  wait_until([] { return traffic().forks == 0; });  // or this thread would keep the GIL from the fork until it ends
  leave_if_exiting();
}

Unlocked::Unlocked() {
  ++traffic().unlocked;
  if (traffic().forks == 0) released_.emplace();
}

Unlocked::~Unlocked() {
  released_.reset();
  --traffic().unlocked;
}

void watch_for_exit_and_fork() {
  using nb::literals::operator""_a;
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(&before_exit));
  nb::module_::import_("os").attr("register_at_fork")("before"_a = nb::cpp_function(&before_fork),
                                                      "after_in_parent"_a = nb::cpp_function([] { --traffic().forks; }),
                                                      "after_in_child"_a = nb::cpp_function(&in_forked_child));
}

}  // namespace clatter::python
