// The library reports every failure by throwing one of these. It never prints or exits.
#pragma once

#include <stdexcept>
#include <string>

namespace clatter {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A scene, a definition or an argument is wrong. The world is as it was before the call.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The back end is missing, or has failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The run cannot go on, for instance because a body's state is no longer finite.
/// The world refuses further steps until a snapshot is restored.
class SimulationError : public Error {
 public:
  using Error::Error;
};

}  // namespace clatter
