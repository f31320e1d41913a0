// Keeps calls from other threads from meeting the two things that a thread cannot survive: the interpreter's exit, and
// a fork.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string>

namespace clatter::python {

namespace nb = nanobind;

/// It lives through each call from Python. At exit, Python ends a daemon thread wherever that next asks for the GIL,
/// which inside C++ aborts the process. So the exit waits for the calls that are under way, and a later one from
/// another thread raises SystemExit, which ends that thread quietly.
class Call {
 public:
  Call();
  Call(const Call&) = delete;
  Call(Call&&) = delete;
  Call& operator=(const Call&) = delete;
  Call& operator=(Call&&) = delete;
  ~Call();

  /// A long call does this now and then. It raises for Ctrl-C, and when the exit is waiting.
  static void check_for_stop();
};

/// What _core.pyi says about a function or a method, so that help() says it too.
struct Stub {
  Stub(nb::handle scope, const char* name);
  std::string signature, doc;
};

/// Binds a function or a method. All are bound through this, so that each has its Call and its Stub.
template <class Scope, class Function, class... Extras>
void def(Scope& scope, const char* name, const Function& function, const Extras&... extras) {
  const Stub stub(scope, name);
  scope.def(name, function, extras..., nb::call_guard<Call>(), nb::sig(stub.signature.c_str()), stub.doc.c_str());
}

/// Lets go of the GIL while it lives, unless a fork is waiting. A fork waits until there is none of these, so the
/// child gets no world that is half stepped, and no lock that is held.
class Unlocked {
 public:
  Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked(Unlocked&&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  Unlocked& operator=(Unlocked&&) = delete;
  ~Unlocked();

 private:
  std::optional<nb::gil_scoped_release> released_;
};

template <class Work>
auto without_gil(const Work& work) {
  const Unlocked unlocked;
  return work();
}

/// Registers with atexit and os.register_at_fork.
void watch_for_exit_and_fork();

}  // namespace clatter::python
