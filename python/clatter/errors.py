"""Everything that Clatter raises, other than TypeError for a value of the wrong kind."""


class Error(Exception):
    """The base of the others. By itself it is a failure to write a file."""


class InputError(Error, ValueError):
    """A scene, a definition or an argument is wrong. The world is as it was before the call."""


class DeviceError(Error):
    """The back end or OpenGL is missing, or has failed."""


class SimulationError(Error):
    """The run cannot go on until a snapshot is restored."""
