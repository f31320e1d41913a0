// What the files of a data set share.
#pragma once

#include <nlohmann/json.hpp>

#include "clatter/dataset.hpp"

namespace clatter::dataset {

using Json = nlohmann::ordered_json;

inline constexpr const char* coco_name = "scene_gt_coco.json";

/// With no images and no annotations.
Json empty_coco(const DatasetDef& dataset);

/// Names that are not UTF-8 get replacement characters.
inline std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace clatter::dataset
