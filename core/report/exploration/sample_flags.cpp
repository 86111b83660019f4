#include "core/report/exploration/sample_flags.h"

#include "core/biometrics/crop_geometry.h"

#include <algorithm>

namespace facefactor {
namespace {

void flagDuplicates(const Dataset& dataset, std::vector<SampleFlags>& flags) {
    for (Indices& group : findDuplicateGroups(dataset)) {
        std::erase_if(group, [&](int sample) { return dataset.samples[sample].isExcluded; });
        if (group.size() < 2)
            continue;
        for (const int sample : group)
            flags[sample].duplicate = sample == group[0] ? group[1] : group[0];
    }
}

void flagSuspectLabels(const Dataset& dataset, const NeighborIndices& neighbors, std::vector<SampleFlags>& flags) {
    const auto getLabel = [&](int sample) {
        return dataset.samples[sample].isExcluded ? unlabeled : dataset.samples[sample].person;
    };
    std::map<int, int> imageCountByPerson;
    for (int sample = 0; sample < neighbors.cols(); ++sample)
        ++imageCountByPerson[getLabel(sample)];
    // In a small dataset, a long neighbor list would include every person.
    const Index checkedNeighborCount = std::min(neighbors.rows(), neighbors.cols() / 4);
    int checkedCount = 0;
    int agreementCount = 0;
    for (int sample = 0; sample < neighbors.cols(); ++sample) {
        const int person = getLabel(sample);
        if (person == unlabeled || imageCountByPerson[person] < 3)
            continue;
        Indices nearest(neighbors.col(sample).data(), neighbors.col(sample).data() + checkedNeighborCount);
        std::erase_if(nearest, [&](int other) { return getLabel(other) == unlabeled; });
        if (nearest.empty())
            continue;
        ++checkedCount;
        agreementCount += getLabel(nearest[0]) == person ? 1 : 0;
        if (nearest.size() >= 2 && getLabel(nearest[0]) == getLabel(nearest[1]) &&
            std::ranges::count(nearest, person, getLabel) == 0)
            flags[sample].conflictingNeighbor = nearest[0];
    }
    // If the neighbors contradict most labels, they are too unreliable to flag any.
    if (2 * agreementCount < checkedCount) {
        for (SampleFlags& item : flags)
            item.conflictingNeighbor.reset();
    }
}

} // namespace

NeighborIndices findLabelCheckNeighbors(const Dataset& dataset) {
    if (dataset.people.size() < 2 || areUncropped(dataset, listIncludedSamples(dataset)))
        return {};
    return findCosineNeighbors(computeContrastFeatures(dataset));
}

std::vector<SampleFlags> flagSamples(const Dataset& dataset, const NeighborIndices& neighbors) {
    std::vector<SampleFlags> flags(dataset.samples.size());
    flagDuplicates(dataset, flags);
    flagSuspectLabels(dataset, neighbors, flags);
    return flags;
}

} // namespace facefactor
