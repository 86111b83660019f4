#pragma once

#include "core/data/dataset.h"

namespace facefactor {

/// Gives resized and re-encoded copies of an image the same Sample::getDuplicateGroupId(). Labels are not used. Called
/// by readDataset() and appendTestSet().
void markDuplicates(Dataset& dataset);

} // namespace facefactor
