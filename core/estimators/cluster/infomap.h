#pragma once

#include "core/base/random.h"
#include "core/estimators/graph/graph.h"

namespace facefactor {

/// Infomap community detection: a label from 0 for each node. It determines the number of communities.
std::vector<int> detectCommunities(const Graph& graph, const Random& random);

} // namespace facefactor
