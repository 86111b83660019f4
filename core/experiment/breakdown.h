#pragma once

#include "core/experiment/run.h"

namespace facefactor {

/// The rank-1 results of one image, over all splits that tested it as a mated probe.
struct ErrorCounts {
    int testCount = 0;
    int errorCount = 0;
};

/// Returns an element for each of the dataset's samples.
std::vector<ErrorCounts> countErrorsBySample(const Dataset& dataset, const std::vector<SplitResult>& splits);

struct ValueAccuracy {
    std::string value;
    /// An image counts once for each split that tested it.
    int testCount = 0;
    double accuracy = 0;
    /// The 95% interval of `accuracy`, from resampling people. For one person, or under noise, it is Wilson's interval
    /// over the distinct images.
    double lowerBound = 0;
    double upperBound = 1;
};

/// For each value of the attribute that was tested, in order. Images without a value come last, as "(none)".
std::vector<ValueAccuracy> computeAccuracyByAttribute(const Dataset& dataset,
                                                      const std::vector<ErrorCounts>& sampleCounts,
                                                      std::string_view attribute);

struct AccuracyGap {
    ValueAccuracy higher;
    ValueAccuracy lower;
};

/// The two rows whose intervals lie farthest apart; none if all intervals overlap.
std::optional<AccuracyGap> findAccuracyGap(const std::vector<ValueAccuracy>& rows);

/// The first split's accuracy without and with the test noise, on at most 200 of its test images. Empty if the run has
/// no test noise, no dataset or an external method.
std::vector<ValueAccuracy> measureTestNoiseEffect(const Run& run);

/// The attribute, other than the person, on which the errors depend most strongly; none if no dependence is
/// significant.
std::optional<std::string> findSignificantAttribute(const Dataset& dataset,
                                                    const std::vector<ErrorCounts>& sampleCounts);

/// The score columns of the mated probes, in ascending order of margin: the mated score minus the best non-mated one.
Indices sortProbesByMargin(const SplitResult& result);

/// The score column of the correctly ranked probe with the median margin; 0 if there is none.
int findTypicalProbe(const SplitResult& result);

} // namespace facefactor
