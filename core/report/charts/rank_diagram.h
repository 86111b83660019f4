#pragma once

#include "core/base/text.h"
#include "core/estimators/metrics/significance_tests.h"

#include <utility>

namespace facefactor {

/// A critical-difference diagram (Demšar, 2006), independent of its renderer.
struct RankDiagram {
    struct Entry {
        std::string name;
        double meanRank = 1;
    };

    /// In ascending order of mean rank.
    std::vector<Entry> entries{};
    double criticalDifference = 0;
    /// The first and last index into `entries` of each maximal run of methods that do not differ significantly.
    std::vector<std::pair<int, int>> cliques{};
};

/// `names` has an element for each method of `test`. Unless Friedman's test is significant, one clique joins them all.
RankDiagram makeRankDiagram(const Strings& names, const FriedmanTestResult& test);

} // namespace facefactor
