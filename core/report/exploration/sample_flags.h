#pragma once

#include "core/report/exploration/pca_features.h"

namespace facefactor {

/// Possible data problems of a sample. Each member is the index of another sample.
struct SampleFlags {
    /// A sample with identical pixels, or a resized or re-encoded copy.
    std::optional<int> duplicate{};
    /// The nearest neighbor, if it suggests that this sample is mislabeled.
    std::optional<int> conflictingNeighbor{};
};

/// The nearest neighbors against which labels are checked. Empty if there are fewer than two people, or if the images
/// are uncropped, since their pixels then describe the scene more than the face.
NeighborIndices findLabelCheckNeighbors(const Dataset& dataset);

/// Returns the flags of each sample. Excluded samples neither get a flag nor cause one.
///
/// A label is flagged if the sample's two nearest neighbors belong to one other person, and no checked neighbor has its
/// label although that person has at least three images. No label is flagged if `neighbors` is empty, or if fewer than
/// half of the checked samples share the label of their nearest neighbor.
std::vector<SampleFlags> flagSamples(const Dataset& dataset, const NeighborIndices& neighbors);

} // namespace facefactor
