#pragma once

#include "core/data/dataset.h"

#include <QString>

#include <unordered_map>

namespace facefactor {

/// Finds the sample that a path in another file refers to. The path may have more or fewer leading directories than the
/// sample's name, and may lack the extension.
class SampleLookup {
public:
    explicit SampleLookup(const Dataset& dataset);

    /// None if the path matches no sample, or several.
    [[nodiscard]] std::optional<int> findSample(const QString& path) const;

private:
    std::unordered_map<std::string, int> byName_;
    /// None for a suffix that several names have.
    std::unordered_map<std::string, std::optional<int>> bySuffix_;
};

} // namespace facefactor
