#pragma once

#include "core/io/experiments/experiment_file.h"

namespace facefactor {

/// A paper's experiment. Its methods carry the published results; it has a dataset hint but no dataset.
struct Recipe {
    /// Such as "gkbnnmf-table3".
    std::string id;
    ExperimentFile file;
};

/// Sorted by id. The part of an id before the first dash names the paper.
const std::vector<Recipe>& getRecipes();

} // namespace facefactor
