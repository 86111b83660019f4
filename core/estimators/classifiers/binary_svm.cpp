// Objective: the dual of the soft-margin SVM, solved by libsvm on a precomputed kernel matrix.
// Source: Osuna, Freund and Girosi, 1997, for large problems: libsvm gets a working set that grows by the samples that
// violate the margin, which converges to the same solution.
#include "core/estimators/classifiers/binary_svm.h"

#include "core/base/cancellation.h"
#include "core/estimators/metrics/identification.h"
#include "core/linalg/columns.h"

#include <svm.h>

#include <algorithm>

namespace facefactor {
namespace {

struct BinarySvmOptions {
    /// libsvm's stopping tolerance, and the margin violation below which a sample stays out of the working set.
    float tolerance = 1e-3F;
    /// Up to this many samples, libsvm gets the whole problem.
    Index maxDirectSamples = 200;
    /// The initial working set of each class, and the least that one round may add to it.
    Index workingSetStep = 32;
};
constexpr BinarySvmOptions binarySvmOptions;

BinarySvm solveWithLibsvm(const Matrix& kernel, Index positiveCount, double cost) {
    [[maybe_unused]] static const bool isQuiet = (svm_set_print_string_function([](const char*) {}), true);
    const auto count = static_cast<int>(kernel.cols());
    std::vector<svm_node> nodes;
    std::vector<svm_node*> rows;
    std::vector<double> signs;
    nodes.reserve(static_cast<std::size_t>(count) * (count + 2));
    for (int i = 0; i < count; ++i) {
        rows.push_back(&nodes.emplace_back(svm_node{0, i + 1.0}));
        for (int j = 0; j < count; ++j)
            nodes.push_back({j + 1, static_cast<double>(kernel(j, i))});
        nodes.push_back({-1, 0});
        signs.push_back(i < positiveCount ? 1 : -1);
    }
    const svm_problem problem{count, signs.data(), rows.data()};
    svm_parameter settings{};
    settings.svm_type = C_SVC;
    settings.kernel_type = PRECOMPUTED;
    settings.cache_size = 50;
    settings.eps = binarySvmOptions.tolerance;
    settings.C = cost;
    svm_model* model = svm_train(&problem, &settings);
    BinarySvm svm{Vector::Zero(count), static_cast<float>(model->rho[0])};
    for (int i = 0; i < model->l; ++i)
        svm.dualCoefficients(model->sv_indices[i] - 1) = static_cast<float>(model->sv_coef[0][i]);
    svm_free_and_destroy_model(&model);
    return svm;
}

std::vector<int> gatherIndices(const std::vector<int>& samples, const std::vector<int>& indices) {
    std::vector<int> result(indices.size());
    std::ranges::transform(indices, result.begin(), [&](int index) { return samples[index]; });
    return result;
}

} // namespace

BinarySvm fitBinarySvm(const std::vector<int>& samples, Index positiveCount, const SvmKernel& kernel, double cost) {
    const Index count = std::ssize(samples);
    if (count <= binarySvmOptions.maxDirectSamples)
        return solveWithLibsvm(kernel.computeSubmatrix(samples), positiveCount, cost);
    std::vector<int> workingSet =
        makeEvenlySpacedIndices(positiveCount, std::min(positiveCount, binarySvmOptions.workingSetStep));
    for (const int index : makeEvenlySpacedIndices(count - positiveCount,
                                                   std::min(count - positiveCount, binarySvmOptions.workingSetStep)))
        workingSet.push_back(static_cast<int>(positiveCount) + index);
    for (;;) {
        throwIfCanceled();
        const BinarySvm partial =
            solveWithLibsvm(kernel.computeSubmatrix(gatherIndices(samples, workingSet)),
                            std::ranges::lower_bound(workingSet, positiveCount) - workingSet.begin(), cost);
        BinarySvm svm{Vector::Zero(count), partial.threshold};
        svm.dualCoefficients(workingSet) = partial.dualCoefficients;
        std::vector<int> supports = workingSet;
        std::erase_if(supports, [&](int index) { return svm.dualCoefficients(index) == 0; });
        Vector margins =
            kernel.computeWeightedSums(samples, gatherIndices(samples, supports), svm.dualCoefficients(supports))
                .array() -
            svm.threshold;
        margins.tail(count - positiveCount) *= -1;
        margins(workingSet).setOnes();
        std::vector<int> violators =
            findTopIndices(-margins, std::max(binarySvmOptions.workingSetStep, std::ssize(workingSet) / 2));
        std::erase_if(violators, [&](int index) { return margins(index) >= 1 - binarySvmOptions.tolerance; });
        if (violators.empty())
            return svm;
        workingSet.append_range(violators);
        std::ranges::sort(workingSet);
    }
}

} // namespace facefactor
