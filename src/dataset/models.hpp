// The folder `models` of the BOP layout.
#pragma once

#include "clatter/dataset.hpp"

namespace clatter::dataset {

inline constexpr double millimetres = 1000;  // in a metre

/// Each object in millimetres, with the axes and the origin of its file.
DatasetFiles model_files(const std::vector<DatasetObject>& objects);

}  // namespace clatter::dataset
