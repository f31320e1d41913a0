// The whole public API.
#pragma once

#include "clatter/backend.hpp"
#include "clatter/batch.hpp"
#include "clatter/capture.hpp"
#include "clatter/checkpoint.hpp"
#include "clatter/dataset.hpp"
#include "clatter/drawing.hpp"
#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "clatter/parity.hpp"
#include "clatter/scene.hpp"
#include "clatter/shapes.hpp"
#include "clatter/world.hpp"
