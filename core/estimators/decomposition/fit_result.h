#pragma once

#include "core/estimators/decomposition/solvers/solver.h"
#include "core/estimators/decomposition/transformer.h"

namespace facefactor {

/// A method's components, visualized in pixel space.
struct BasisImages {
    /// Pixels x components, each in the shape of a preprocessed image; may be empty.
    Matrix images{};
    bool isSigned = false;
    /// Describes the images to the user.
    std::string caption{};
    /// The mean image that a reconstruction adds to the components; may be empty.
    Vector offset{};
};

/// A samples x samples matrix for display, over at most 600 training samples sorted by class.
struct MatrixPreview {
    std::string title;
    Matrix values;
    /// For each row and column, the index of its sample in the training matrix.
    std::vector<int> samples;
};

/// The result of fitting a method.
struct FitResult {
    /// The learned matrices, under the names in docs/methods.md.
    NamedMatrices factors{};
    Transformer transformer{};
    BasisImages bases{};
    /// Components x training samples: the coefficients H; may be empty.
    Matrix codes{};
    /// The history of each solver; empty for a closed-form method.
    std::vector<SolverStage> stages{};
    /// The index in `stages` of the solver that minimizes the method's objective.
    int mainStage = 0;
    /// |X - reconstruction| / |X| in the method's feature space; empty if the method does not reconstruct.
    std::optional<double> reconstructionError{};
    std::vector<MatrixPreview> previews{};
    /// Warnings for the user, in complete sentences.
    Strings warnings{};
    /// The value that each "auto" parameter became, by key. A method records those that `collectResolvedSettings`
    /// cannot derive from the other members.
    Settings resolvedSettings{};
};

} // namespace facefactor
