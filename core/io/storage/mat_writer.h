#pragma once

#include "core/base/text.h"

#include <filesystem>
#include <memory>

struct matvar_t; // NOLINT(readability-identifier-naming): matio's name

namespace facefactor {

/// Collects variables for a MATLAB file, which Octave and SciPy read too.
class MatWriter {
public:
    /// Stored as doubles. Throws an Error above the format's limit of 2 GB.
    void addMatrix(const std::string& name, const MatrixView& matrix);
    void addNumber(const std::string& name, double number);
    /// Stores the 0-based `indices` as a 1-based column vector.
    void addIndices(const std::string& name, const std::vector<int>& indices);
    void addText(const std::string& name, const std::string& text);
    /// Stored as an n x 1 cell array.
    void addTexts(const std::string& name, const Strings& texts);

    /// Atomic. Throws an Error if it fails.
    void write(const std::filesystem::path& path) const;

private:
    std::vector<std::shared_ptr<::matvar_t>> variables_;
};

} // namespace facefactor
