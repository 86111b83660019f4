#include "core/report/inspection/basis_scores.h"

#include "core/estimators/metrics/sparseness.h"

#include <algorithm>
#include <numeric>

namespace facefactor {
namespace {

Vector computeEnergyFractions(const Matrix& bases, const Matrix& codes) {
    const Eigen::ArrayXd energy = bases.cast<double>().colwise().squaredNorm().transpose().array() *
                                  codes.cast<double>().rowwise().squaredNorm().array();
    return (energy / std::max(energy.sum(), std::numeric_limits<double>::min())).cast<float>();
}

Vector computeBetweenClassVarianceRatio(const Matrix& codes, const std::vector<GalleryImage>& images) {
    Indices labeled;
    std::map<int, Indices> columnsByPerson;
    for (int i = 0; i < codes.cols(); ++i) {
        if (images[i].person == unlabeled)
            continue;
        columnsByPerson[images[i].person].push_back(static_cast<int>(labeled.size()));
        labeled.push_back(i);
    }
    // With one image per person, the ratio is 1 for every basis.
    if (columnsByPerson.size() < 2 || columnsByPerson.size() == labeled.size())
        return {};

    Eigen::MatrixXd centered = codes(Eigen::all, labeled).cast<double>();
    centered.colwise() -= centered.rowwise().mean().eval();
    Eigen::ArrayXd betweenClassVariance = Eigen::ArrayXd::Zero(codes.rows());
    for (const auto& [person, columns] : columnsByPerson)
        betweenClassVariance +=
            centered(Eigen::all, columns).rowwise().sum().array().square() / static_cast<double>(columns.size());
    return (betweenClassVariance / centered.rowwise().squaredNorm().array().max(std::numeric_limits<double>::min()))
        .cast<float>();
}

} // namespace

bool hasBasisCodes(const Model& model) {
    const Matrix& codes = model.pipeline.getFitResult().codes;
    return codes.size() > 0 && codes.rows() == model.pipeline.getFitResult().bases.images.cols() &&
           codes.cols() <= std::ssize(model.gallery.getImages());
}

BasisScores scoreBases(const Model& model) {
    BasisScores scores{.sparseness = computeHoyerSparseness(model.pipeline.getFitResult().bases.images)};
    if (hasBasisCodes(model)) {
        scores.energy =
            computeEnergyFractions(model.pipeline.getFitResult().bases.images, model.pipeline.getFitResult().codes);
        scores.separation =
            computeBetweenClassVarianceRatio(model.pipeline.getFitResult().codes, model.gallery.getImages());
    }
    return scores;
}

Indices argsortDescending(const Vector& values) {
    Indices order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](int a, int b) { return values(a) > values(b); });
    return order;
}

Indices findTopActivatingImages(const Model& model, int basis, int count) {
    // Multiplicative updates leave small positive codes where the optimum is zero.
    constexpr float minRelativeActivation = 0.02F;
    if (!hasBasisCodes(model))
        return {};
    const Vector activations = model.pipeline.getFitResult().codes.row(basis).cwiseAbs().transpose();
    Indices imageIndices = argsortDescending(activations);
    imageIndices.resize(
        std::min<Index>(count, (activations.array() > minRelativeActivation * activations.maxCoeff()).count()));
    return imageIndices;
}

} // namespace facefactor
