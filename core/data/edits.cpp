#include "core/data/edits.h"

#include "core/base/error.h"

#include <algorithm>
#include <format>
#include <tuple>

namespace facefactor {

SampleEdit mergeEdits(SampleEdit earlier, const SampleEdit& later) {
    if (later.isExcluded)
        earlier.isExcluded = later.isExcluded;
    if (later.person)
        earlier.person = later.person;
    if (later.weight)
        earlier.weight = later.weight;
    if (later.isDistinct)
        earlier.isDistinct = later.isDistinct;
    return earlier;
}

Dataset applySampleEdits(Dataset dataset, const Edits& edits) {
    Strings names;
    names.reserve(dataset.samples.size());
    for (int i = 0; i < std::ssize(dataset.samples); ++i) {
        Sample& sample = dataset.samples[i];
        const auto found = edits.find(sample.name);
        const SampleEdit edit = found == edits.end() ? SampleEdit{} : found->second;
        if (edit.weight && !(*edit.weight > 0 && *edit.weight <= maxSampleWeight))
            throw Error(std::format("The weight of '{}' is {}, but must be above 0 and at most {}.", sample.name,
                                    toText(*edit.weight), maxSampleWeight),
                        field::dataset);
        sample.isExcluded = edit.isExcluded.value_or(sample.isExcluded);
        sample.weight = edit.weight.value_or(sample.weight);
        sample.isDistinct = edit.isDistinct.value_or(sample.isDistinct);
        names.push_back(edit.person ? std::string(trimWhitespace(*edit.person)) : getPersonName(dataset, i));
    }
    assignPeople(dataset, names);
    return dataset;
}

RedundantSamples findRedundantDuplicates(const Dataset& dataset) {
    const auto getPriority = [&](int i) {
        const Sample& sample = dataset.samples[i];
        return std::tuple(sample.person != unlabeled, sample.originalSize.getPixelCount(), !sample.isLossy, -i);
    };
    RedundantSamples redundant;
    for (Indices& group : findDuplicateGroups(dataset)) {
        std::erase_if(group, [&](int i) { return dataset.samples[i].isExcluded; });
        if (group.empty())
            continue;
        const int kept = std::ranges::max(group, {}, getPriority);
        std::erase(group, kept);
        redundant.samples.append_range(group);
        if (std::ranges::any_of(group, [&](int i) {
                return dataset.samples[i].person != unlabeled &&
                       dataset.samples[i].person != dataset.samples[kept].person;
            }))
            redundant.conflictingSamples.push_back(kept);
    }
    std::ranges::sort(redundant.samples);
    return redundant;
}

} // namespace facefactor
