// Objective (Fisherfaces): the W that maximizes the ratio of between-class to within-class scatter.
// Source: Belhumeur, Hespanha and Kriegman, IEEE TPAMI 19, 1997.
// Departure: the within-class scatter is shrunk towards the identity, instead of made non-singular by PCA.
#include "core/base/error.h"
#include "core/estimators/classifiers/discriminant_analysis.h"
#include "core/estimators/decomposition/common/subspace.h"
#include "core/linalg/columns.h"

#include <format>

namespace facefactor {
namespace {

FitResult fitLda(FitContext& context) {
    const Matrix& x = context.x;
    const Index rank = context.parameters[setting::rank].value_or(std::min<Index>(context.classCount - 1, x.rows()));
    return makeLinearResult(
        context,
        computeLdaDirections(x, context.labels, context.classCount, rank, context.parameters[setting::shrinkage]),
        computeMeanColumn(x),
        "Fisherfaces: the directions that best tell people apart. They are filters, not parts of a face.");
}

void validateLda(const TrainingShape& shape, const Parameters& parameters) {
    if (shape.sampleCount <= shape.classCount)
        throw Error(
            std::format(
                "'method' is lda, which needs at least two training images of one person to estimate the within-class "
                "scatter, but there are {} images of {} people. Train on more images per person, or choose pca.",
                shape.sampleCount, shape.classCount),
            field::method);
    requireRankAtMost(parameters, shape.classCount - 1, "one less than the number of people");
    validateSubspaceRank(shape, parameters);
}

} // namespace

Method describeLda() {
    return {.id = "lda",
            .title = "LDA (Fisherfaces)",
            .formula = "max scatter between people / scatter within them",
            .family = family::subspace,
            .summary = "The directions that separate people best.",
            .citation = "Belhumeur, Hespanha and Kriegman, Eigenfaces vs. Fisherfaces, 1997",
            .parameters = {setting::rank.withDefault(
                               autoValue, "The number of bases. Auto is one less than the number of people."),
                           setting::shrinkage, setting::linearProjection},
            .traits = {.needsLabels = true},
            .paperPreset = Preset{{}, "knn"},
            .validate = validateLda,
            .fit = fitLda};
}

} // namespace facefactor
