#pragma once

#include "core/base/parameters.h"

namespace facefactor::setting {

inline constexpr Parameter<bool> allowsNetwork{
    "network",
    "Try the face network",
    "true",
    {},
    "If it is installed. Switch it off for a model that checks each probe for occlusion and noise."};

} // namespace facefactor::setting
