#pragma once

#include "core/base/text.h"

namespace facefactor {

inline constexpr int maxRangeLength = 5000;

/// Replaces each range in `items` by its values, and keeps the other items. "5:60:5" is FIRST:LAST:STEP, "2:8" has the
/// step 1, and "0.01:100:x10" multiplies by 10. LAST is included if a step reaches it. Throws an Error for `key` if a
/// range is malformed, descends or has more than `maxRangeLength` values.
Strings expandRanges(const Strings& items, const std::string& key);

} // namespace facefactor
