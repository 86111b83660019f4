#pragma once

#include "core/io/datasets/dataset_source.h"

namespace facefactor {

/// Sorts the samples in natural order and labels them from their paths, by the given or an inferred name pattern. A
/// sole directory at a depth below `wrapperDepth`, such as an archive's top directory, is not treated as a person.
LoadedDataset labelByPath(Dataset dataset, const ReadOptions& options, std::size_t wrapperDepth);

/// For a list without labels: applies the name pattern, if there is one, and offers patterns that fit.
void labelListByPath(LoadedDataset& loaded, const ReadOptions& options);

/// Gives each sample its entry of `people`. Those with an empty one are skipped for `skipReason`, unless
/// ReadOptions::keepsUnlabeled is set.
void assignLabels(LoadedDataset& loaded, const Strings& people, const ReadOptions& options,
                  const std::string& skipReason);

} // namespace facefactor
