// The pixels of one object in a picture.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "clatter/capture.hpp"

namespace clatter::dataset {

/// x, y, width and height. That of no pixels is all -1.
using Rectangle = std::array<int, 4>;

struct Masks {
  /// `to_camera` takes the triangles to the camera's frame.
  Masks(const Capture& capture, int id, const Triangles& triangles, const glm::dmat4& to_camera);

  std::vector<std::uint8_t> visible, whole;  // 0 or 255. The second is what would show if nothing hid it
  int visible_count = 0;
  int valid_count = 0;  // of the second's, those that have a depth
  // These two take in what lies up to one picture's size beyond each edge, as the BOP toolkit does.
  int whole_count = 0;
  Rectangle whole_box{};
  Rectangle visible_box{};
};

/// COCO's run lengths: down each column in turn, starting with the pixels that are not set.
std::vector<int> run_lengths(const std::vector<std::uint8_t>& mask, int width, int height);

}  // namespace clatter::dataset
