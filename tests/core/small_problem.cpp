#include "tests/core/small_problem.h"

namespace facefactor::test {

Matrix makeFormulaImages(int first, int count) {
    return Matrix::NullaryExpr(6, count, [&](Index i, Index column) {
        const Index j = column + first;
        return static_cast<float>((i * i * 7 + j * j * 3 + i * j * 11 + 5 * j) % 23) / 46 +
               static_cast<float>((j % 3 + 1) * (i + 2) % 5) / 10;
    });
}

std::vector<int> makeFormulaLabels() {
    std::vector<int> labels(24);
    for (int j = 0; j < 24; ++j)
        labels[j] = j % 3;
    return labels;
}

FitResult fitSmallProblem(const std::string& method, const Settings& settings, const Matrix& x) {
    struct PreviewMonitor : Monitor {
        [[nodiscard]] bool needsPreviews() const override { return true; }
    } monitor;
    const Method& descriptor = findMethod(method);
    const Parameters parameters(descriptor.parameters, settings);
    const auto labels = makeFormulaLabels();
    const Vector weights = Vector::LinSpaced(24, 0.5F, 2);
    FitContext training{x, {2, static_cast<int>(x.rows() / 2)}, labels, 3, weights, parameters, Random(5), monitor};
    return descriptor.fit(training);
}

DoubleMatrix unpermutePreview(const MatrixPreview& preview) {
    DoubleMatrix values(preview.values.rows(), preview.values.cols());
    values(preview.samples, preview.samples) = toDouble(preview.values);
    return values;
}

} // namespace facefactor::test
