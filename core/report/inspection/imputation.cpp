#include "core/report/inspection/imputation.h"

#include "core/base/parallel.h"
#include "core/linalg/columns.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

Matrix getCleanColumns(const PreprocessedDataset& inputs, const Indices& samples) {
    Matrix columns = inputs.getColumns(samples);
    const Preprocessor& preprocessor = inputs.getPreprocessor();
    parallelFor(columns.cols(), [&](Index j) {
        const Sample& sample = inputs.getDataset().samples[samples[j]];
        if (sample.unmaskedImage && !sample.unmaskedImage->hasMissingValues() &&
            sample.unmaskedImage->getSize() == sample.image->getSize())
            columns.col(j) =
                preprocessor.transform(preprocessor.extractFaceImage(sample.unmaskedImage->toFloatImage())).reshaped();
    });
    return columns;
}

} // namespace

std::optional<ImputationError> Imputation::measureError(std::optional<Index> column) const {
    constexpr double maxPsnr = 100;
    double count = 0;
    double squaredError = 0;
    double meanImageSquaredError = 0;
    float peak = 1;
    for (Index j = column.value_or(0); j <= column.value_or(given.cols() - 1); ++j) {
        for (Index i = 0; i < given.rows(); ++i) {
            if (!std::isnan(given(i, j)) || std::isnan(clean(i, j)))
                continue;
            ++count;
            squaredError += std::pow(filled(i, j) - clean(i, j), 2);
            meanImageSquaredError += std::pow(meanImage(i) - clean(i, j), 2);
            peak = std::max(peak, std::abs(clean(i, j)));
        }
    }
    if (count == 0)
        return std::nullopt;
    const double rmse = std::sqrt(squaredError / count);
    return ImputationError{rmse, std::min(20 * std::log10(peak / rmse), maxPsnr),
                           std::sqrt(meanImageSquaredError / count)};
}

bool hasMissingPixels(const Run& run) {
    if (!run.dataset || run.splits.empty())
        return false;
    const auto hasAny = [&](const Indices& samples, const std::optional<CorruptionSpec>& noise) {
        return std::ranges::any_of(samples, [&](int i) {
            return (noise && removesPixels(*noise)) || run.dataset->samples[i].image->hasMissingValues();
        });
    };
    const Split& split = run.splits.front().split;
    return hasAny(split.train, run.protocol.trainingNoise) || hasAny(split.test, run.protocol.testNoise);
}

std::vector<Imputation> imputeRun(const Run& run) {
    std::vector<Imputation> imputations;
    if (!hasMissingPixels(run))
        return imputations;
    const FittedPipeline& pipeline = run.model->pipeline;
    const PreprocessedDataset inputs(run.dataset, pipeline.getSpec().steps);
    const Split& split = run.splits.front().split;
    const Matrix training = inputs.getColumns(split.train, makeTrainingCorruption(run.protocol, run.pipeline.seed, 0));
    const Vector meanImage = fillWithFeatureMeans(Vector::Constant(training.rows(), missingValue), training);
    const auto addSet = [&](const char* role, const Indices& samples, const Matrix& columns) {
        Imputation imputation{role, pipeline.getInputSize()};
        Indices incomplete;
        for (int j = 0; j < columns.cols(); ++j) {
            if (columns.col(j).hasNaN()) {
                incomplete.push_back(j);
                imputation.samples.push_back(samples[j]);
            }
        }
        if (incomplete.empty())
            return;
        imputation.clean = getCleanColumns(inputs, imputation.samples);
        imputation.given = gatherColumns(columns, incomplete);
        imputation.filled = pipeline.fillMissingValues(imputation.given);
        imputation.meanImage = meanImage;
        imputations.push_back(std::move(imputation));
    };
    addSet("training", split.train, training);
    addSet("test", split.test, inputs.getColumns(split.test, makeTestCorruption(run.protocol, run.pipeline.seed, 0)));
    return imputations;
}

std::string describe(const ImputationError& error) {
    return std::format("RMSE {:.3g}, PSNR {:.1f} dB", error.rmse, error.psnr);
}

std::string describe(const Imputation& imputation) {
    const std::optional<ImputationError> error = imputation.measureError();
    return std::format(
               "{:.1f}% of the pixels of {} are missing", 100 * imputation.getMissingFraction(),
               formatCount(std::ssize(imputation.samples), imputation.role + " image", imputation.role + " images")) +
           (error ? std::format(". On those: {}; the mean image has an RMSE of {:.3g}.", describe(*error),
                                error->meanImageRmse)
                  : ". Their clean values are unknown.");
}

} // namespace facefactor
