// All that a data set needs of the drawing libraries. In a build without them, these throw DeviceError.
#pragma once

#include <span>
#include <string>

#include "clatter/capture.hpp"
#include "render/picture.hpp"

namespace clatter::dataset {

/// Throws if the build cannot draw.
void check_drawing();

render::Picture decoded(std::string_view image);

// The bytes of PNG files; the grey ones are of the capture's size.
std::string png_of(const render::Picture& picture);
std::string png_of(const Capture& capture, std::span<const std::uint8_t> grey);
std::string png_of(const Capture& capture, std::span<const std::uint16_t> grey);

}  // namespace clatter::dataset
