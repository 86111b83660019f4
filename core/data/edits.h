#pragma once

#include "core/data/dataset.h"

namespace facefactor {

/// The user's overrides for one sample. An unset field keeps the value that was read.
struct SampleEdit {
    std::optional<bool> isExcluded{};
    /// An empty name removes the label.
    std::optional<std::string> person{};
    std::optional<float> weight{};
    /// See Sample::isDistinct.
    std::optional<bool> isDistinct{};

    bool operator==(const SampleEdit&) const = default;
};

/// Keyed by Sample::name, so independent of the sample order. Edits never modify the dataset's files.
using Edits = std::map<std::string, SampleEdit>;

inline constexpr float maxSampleWeight = 100;

/// The fields that are set in `later` override those of `earlier`.
SampleEdit mergeEdits(SampleEdit earlier, const SampleEdit& later);

/// Ignores edits of unknown samples. Throws an Error for a weight outside (0, `maxSampleWeight`].
Dataset applySampleEdits(Dataset dataset, const Edits& edits);

/// The samples to exclude, so that one included image of each duplicate group remains.
struct RedundantSamples {
    /// In ascending order.
    Indices samples{};
    /// The image that remains of each group whose images have different labels.
    Indices conflictingSamples{};
};

/// Keeps a labeled image, then the largest, then one in a lossless format, and then the first.
RedundantSamples findRedundantDuplicates(const Dataset& dataset);

} // namespace facefactor
