#pragma once

#include "core/data/dataset.h"

namespace facefactor {

/// Adds attributes from each sample's path: the directories other than its person, and the conditions encoded in Yale
/// and Extended Yale B file names.
void addPathAttributes(Dataset& dataset);

/// Adds the fields of the NamePattern `pattern`, other than the person, to each sample that it matches. They replace
/// attributes of the same name. Throws an Error if it gives no sample an attribute, and warns if it misses some.
void addPatternAttributes(Dataset& dataset, const std::string& pattern);

/// A pattern with a field for each word of the first file name, such as "{field1}_{field2}"; empty for a single word.
std::string proposeAttributePattern(const Dataset& dataset);

} // namespace facefactor
