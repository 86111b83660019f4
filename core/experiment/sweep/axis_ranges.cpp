#include "core/experiment/sweep/axis_ranges.h"

#include "core/base/value_range.h"

#include <utility>

namespace facefactor {

SweepAxis expandAxisRanges(SweepAxis sweepAxis) {
    const bool isNoise = sweepAxis.key == axis::testNoise || sweepAxis.key == axis::trainingNoise;
    for (const std::string& item : std::exchange(sweepAxis.values, {})) {
        const std::string prefix = isNoise ? item.substr(0, item.find(':') + 1) : "";
        for (const std::string& value : expandRanges({item.substr(prefix.size())}, sweepAxis.key))
            sweepAxis.values.push_back(prefix + value);
        // Validation rejects this many cells.
        if (sweepAxis.values.size() > maxSweepCellCount)
            break;
    }
    return sweepAxis;
}

} // namespace facefactor
