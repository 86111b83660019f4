#pragma once

#include "core/io/datasets/dataset_source.h"

namespace facefactor {

// Separate label and attribute files. Each function throws an Error if the file does not match the dataset.

struct LabelVector {
    /// One for each sample, in order.
    Strings labels;
    /// The source variable or column, and all candidates.
    std::string variable;
    Strings choices;
};

/// Reads a NumPy, MATLAB or text file. Without `variable`, selects the most likely one.
LabelVector readLabelVector(const std::filesystem::path& path, const std::optional<std::string>& variable);

/// Labels images by ReadOptions::labelFile, which either names them or has a label for each in order.
void joinLabelFile(LoadedDataset& loaded, const ReadOptions& options);

/// Adds the columns of a table that has a row for each image or each person, or a row for each sample in order.
void joinAttributeFile(LoadedDataset& loaded, const std::filesystem::path& path);

} // namespace facefactor
