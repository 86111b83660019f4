#include "core/report/charts/rank_diagram.h"

#include <algorithm>
#include <ranges>

namespace facefactor {

RankDiagram makeRankDiagram(const Strings& names, const FriedmanTestResult& test) {
    RankDiagram diagram{.criticalDifference = test.criticalDifference};
    auto& entries = diagram.entries;
    for (const auto& [name, rank] : std::views::zip(names, test.meanRanks))
        entries.push_back({name, rank});
    std::ranges::stable_sort(entries, {}, &RankDiagram::Entry::meanRank);
    const auto areJoined = [&](int first, int last) {
        return test.pValue >= significanceLevel ||
               entries[last].meanRank - entries[first].meanRank < test.criticalDifference;
    };
    for (int first = 0; first < std::ssize(entries); ++first) {
        int last = first;
        while (last + 1 < std::ssize(entries) && areJoined(first, last + 1))
            ++last;
        if (last > first && (diagram.cliques.empty() || last > diagram.cliques.back().second))
            diagram.cliques.emplace_back(first, last);
    }
    return diagram;
}

} // namespace facefactor
