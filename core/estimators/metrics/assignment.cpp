// Shortest augmenting paths (Jonker and Volgenant, 1987) over the table's nonzero entries. The Hungarian methods of
// dlib and of Boost need cubic time where most entries are tied, as the zeros of a contingency table are.
#include "core/estimators/metrics/assignment.h"

#include "core/base/cancellation.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>

namespace facefactor {

std::vector<int> solveAssignment(const std::vector<WeightedRows>& table, int rowCount) {
    struct Row {
        int column = unassigned;
        int weight = 0;
        int price = 0;
        /// The last search that reached it, and the column and weight of the edge by which it did.
        int search = unassigned;
        int viaColumn = unassigned;
        int viaWeight = 0;
    };
    // Row `rowCount + j` stands for leaving column j unmatched.
    std::vector<Row> rows(rowCount + table.size());
    std::vector<int> rowByColumn(table.size(), unassigned);

    for (int start = 0; start < std::ssize(table); ++start) {
        throwIfCanceled();
        // The distance, whether the row is assigned (so that a free one ends the search first), row, column and weight.
        using Edge = std::tuple<int, bool, int, int, int>;
        std::priority_queue<Edge, std::vector<Edge>, std::greater<>> queue;
        const auto pushEdges = [&](int column, int offset) {
            const auto pushEdge = [&](int row, int weight) {
                if (rows[row].search != start)
                    queue.emplace(offset - weight + rows[row].price, rows[row].column != unassigned, row, column,
                                  weight);
            };
            pushEdge(rowCount + column, 0);
            for (const auto& [row, weight] : table[column])
                pushEdge(row, weight);
        };
        pushEdges(start, 0);

        std::vector<std::pair<int, int>> reached;
        while (reached.empty() || rows[reached.back().first].column != unassigned) {
            const auto [distance, isAssigned, index, column, weight] = queue.top();
            queue.pop();
            Row& row = rows[index];
            if (std::exchange(row.search, start) == start)
                continue;
            row.viaColumn = column;
            row.viaWeight = weight;
            reached.emplace_back(index, distance);
            if (isAssigned)
                pushEdges(row.column, distance + row.weight - row.price);
        }
        for (const auto& [index, distance] : reached)
            rows[index].price += reached.back().second - distance;
        for (int index = reached.back().first; index != unassigned;) {
            Row& row = rows[index];
            row.column = row.viaColumn;
            row.weight = row.viaWeight;
            index = std::exchange(rowByColumn[row.column], index);
        }
    }
    std::ranges::replace_if(rowByColumn, [&](int row) { return row >= rowCount; }, unassigned);
    return rowByColumn;
}

} // namespace facefactor
