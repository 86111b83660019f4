#pragma once

#include "core/biometrics/face_verifier.h"
#include "core/data/split.h"

namespace facefactor {

/// A listed pair that was not scored.
struct SkippedPair {
    /// As the list names them: a path, or a person and a number as in "Ada 2".
    std::string first;
    std::string second;
    /// A sentence that names the image.
    std::string reason;
};

struct PairList {
    /// Not empty. Folds count from 0; one whose pairs were all skipped is not counted.
    std::vector<ListedPair> pairs;
    /// The pairs with an image that the dataset lacks.
    std::vector<SkippedPair> skipped;
};

/// A hash of the pairs with their folds and flags.
std::uint64_t hashPairList(const PairList& list);

/// Pairs take about 70 bytes each while they are evaluated.
inline constexpr Index maxEnumeratedPairCount = 30'000'000;

/// Every pair of each split's test images, with the split as its fold. Copies of one image are not paired unless
/// `allowsDuplicates`. Throws an Error for `field::split` unless there are both kinds of pair, and at most
/// `maxEnumeratedPairCount` in all.
std::vector<ListedPair> listAllPairs(const Dataset& dataset, const std::vector<Split>& splits, bool allowsDuplicates);

/// For each fold, a split without training images that tests the images of its pairs.
std::vector<Split> makeFoldSplits(const std::vector<ListedPair>& pairs);

/// Gives each split the included images that are neither tested in it nor copies of a tested one. The other images of
/// its people are left out too, as in LFW, unless that leaves some split too few; returns whether they are. Throws an
/// Error for `field::split` if a split has nothing to train on.
bool assignTrainingImages(const Dataset& dataset, std::vector<Split>& splits);

} // namespace facefactor
