#include "core/estimators/decomposition/common/subspace.h"

#include "core/linalg/product.h"

namespace facefactor {

namespace setting {
enum class LocalGraph { SameClass, AnyClass };
constexpr Parameter<LocalGraph> localGraph{"graph", "Graph", "same-person", "same-person, anyone",
                                           "Whether neighbours must show the same person. Without "
                                           "labels, or with one image each, anyone is a neighbour."};
} // namespace setting

PrincipalComponents computePcaSubspace(const FitContext& context) {
    const Index componentCount = std::max<Index>(1000, context.parameters[setting::rank].value_or(0));
    return computePca(context.x, std::min(componentCount, context.x.cols() - 1));
}

void validateSubspaceRank(const TrainingShape& shape, const Parameters& parameters) {
    requireRankAtMost(parameters, shape.sampleCount - 1, "one less than the number of training images");
    requireRankAtMost(parameters, shape.featureCount, "the number of pixels");
}

ParameterSpecs makeLppParameters() {
    return ParameterSpecs{setting::rank, setting::localGraph, setting::linearProjection} +
           makeGraphParameters("5", "heat");
}

LppScatter computeLppScatter(const FitContext& context) {
    const bool usesLabels = context.parameters[setting::localGraph] == setting::LocalGraph::SameClass &&
                            context.classCount > 0 && context.x.cols() > context.classCount;
    LppScatter scatter{computePcaSubspace(context),
                       buildTrainingGraph(context, usesLabels ? NeighborRule::SameClass : NeighborRule::AnyClass),
                       {},
                       {}};
    const Matrix rows = transposeCopy(scatter.pca.computeScores());
    const Matrix weighted = scatter.graph.computeDegrees().asDiagonal() * rows;
    scatter.degree = multiply(transposeView(rows), weighted);
    scatter.laplacian = multiply(transposeView(rows), Matrix(weighted - scatter.graph.multiply(rows)));
    return scatter;
}

FitResult makeLppResult(const FitContext& context, const LppScatter& scatter, const Matrix& directions) {
    FitResult result = makeLinearResult(
        context, multiply(scatter.pca.svd.u, directions), scatter.pca.mean,
        "Laplacianfaces: directions along which neighbours stay close. They are filters, not parts of a face.");
    addGraphPreview(result, context, scatter.graph);
    return result;
}

} // namespace facefactor
