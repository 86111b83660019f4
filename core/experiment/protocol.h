#pragma once

#include "core/data/split.h"
#include "core/pipeline/preprocessed_dataset.h"

namespace facefactor {

/// How a pipeline is evaluated.
struct Protocol {
    SplitPlan split{};
    std::optional<CorruptionSpec> testNoise{};
    std::optional<CorruptionSpec> trainingNoise{};

    bool operator==(const Protocol&) const = default;
};

/// For example "5 training images per person at random, 10 splits; test noise gaussian:0.2".
std::string describe(const Protocol& protocol);

/// The corruption of one split's test or training images, which is the same for every method.
std::optional<Corruption> makeTestCorruption(const Protocol& protocol, std::uint64_t seed, int splitIndex);
std::optional<Corruption> makeTrainingCorruption(const Protocol& protocol, std::uint64_t seed, int splitIndex);

/// Whether the split tests a person who has no training image.
bool isOpenSetSplit(const Dataset& dataset, const Split& split);

} // namespace facefactor
