#pragma once

#include "core/io/datasets/dataset_source.h"

namespace facefactor {

/// The options that read a mask in the layout in which `data` was read, without scaling its values.
ReadOptions makeMaskReadOptions(const LoadedDataset& data, const ReadOptions& given);

/// Marks a pixel as missing wherever its mask is below 0.5, which is 0, false or black. `masks` has one mask for all
/// samples, or one for each: by name without the extension, or else in order. Throws an Error for `field::dataset` if
/// their number or sizes do not fit.
void applyMasks(Dataset& dataset, const std::vector<Sample>& masks, bool matchesByName);

} // namespace facefactor
