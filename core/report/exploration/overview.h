#pragma once

#include "core/data/dataset.h"

namespace facefactor {

struct PersonOverview {
    std::string name;
    /// Indices of the person's samples that are not excluded.
    Indices samples{};
    /// Empty if every image is excluded.
    ByteImage meanFace{};
};

struct SizeCount {
    ImageSize size;
    int imageCount;
};

struct DatasetOverview {
    std::vector<PersonOverview> people{};
    /// The sizes of the original images, most frequent first.
    std::vector<SizeCount> sizes{};
    int excludedCount = 0;
    int unlabeledCount = 0;
};

DatasetOverview computeOverview(const Dataset& dataset);

} // namespace facefactor
