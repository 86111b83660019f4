#pragma once

#include "core/data/dataset.h"

namespace facefactor {

struct PairList;

/// The false accept rates at which the true accept rate is reported by default.
inline std::vector<double> getDefaultReportedRates() {
    return {0.1, 0.01, 0.001, 0.0001};
}

/// Parses rates such as "0.01", "1e-3" or "0.1%"; the default rates if `texts` is empty. Throws an Error that names
/// `key` unless each lies between 0 and 1.
std::vector<double> parseReportedRates(const Strings& texts, const std::string& key);

/// Which pairs of images are verified, and what is reported. By default, all pairs of each split's test images.
struct VerificationTask {
    /// If not empty, the pairs of this list are verified, and the protocol's split is ignored.
    std::string pairListPath{};
    /// All pairs of the whole dataset are verified, which leaves no image to train on.
    bool usesAllImages = false;
    std::vector<double> falseAcceptRates = getDefaultReportedRates();
    /// If not empty, errors are also reported for each value of this attribute.
    std::string attribute{};
    /// Reads `pairListPath`; see setPairListPath().
    std::function<std::shared_ptr<const PairList>(const Dataset&)> readPairList{};
    /// The result of `readPairList`; see resolveVerificationTask().
    std::shared_ptr<const PairList> pairList{};

    [[nodiscard]] bool usesSplits() const { return pairListPath.empty() && !usesAllImages; }
    bool operator==(const VerificationTask& other) const {
        return pairListPath == other.pairListPath && usesAllImages == other.usesAllImages &&
               falseAcceptRates == other.falseAcceptRates && attribute == other.attribute;
    }
};

/// `task` with its pair list read and its attribute spelled as in `dataset`. Throws an Error if either fails.
VerificationTask resolveVerificationTask(VerificationTask task, const Dataset& dataset);

/// The task as "key=value" settings on one line, without directories.
std::string describe(const VerificationTask& task);

} // namespace facefactor
