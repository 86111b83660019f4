#pragma once

#include "core/io/datasets/dataset_source.h"
#include "core/io/datasets/mat_variable.h"

namespace facefactor {

/// An array whose first or last axis indexes the samples, with one or two axes of gray pixels.
struct ImageStack {
    Matrix values;
    std::vector<Index> shape;
    /// Unset if the layout does not determine the sample axis.
    std::optional<bool> isSampleAxisFirst{};
    /// Labels extracted from the variable itself, most likely first.
    MatVariables labels{};
    /// As Dataset::inputChanges. Empty if the values are still arranged as in the file.
    Strings changes{};
};

/// Removes color channels, a person axis or a label column from an image variable. From feature vectors, it removes
/// only a column that `options` names as the labels.
ImageStack normalizeLayout(Matrix values, std::vector<Index> shape, const ReadOptions& options);

} // namespace facefactor
