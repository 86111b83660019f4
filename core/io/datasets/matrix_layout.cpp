#include "core/io/datasets/matrix_layout.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/io/datasets/matrix_geometry.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

/// The roughness if the first or last `sampleAxes` axes index the samples; infinite if that layout is implausible.
double computeLayoutRoughness(const ImageStack& stack, bool samplesFirst, std::size_t sampleAxes) {
    constexpr Index minFlatPixels = 144;
    const auto first = stack.shape.begin() + static_cast<Index>(samplesFirst ? sampleAxes : 0);
    const bool isFlat = stack.shape.size() - sampleAxes == 1;
    const Index pixels = isFlat ? first[0] : first[0] * first[1];
    if (isFlat ? pixels < minFlatPixels : !isImageShape(first[0], first[1]))
        return std::numeric_limits<double>::infinity();
    const Matrix subsample =
        subsampleSamples(makeSampleColumns(stack.values, stack.values.size() / pixels, samplesFirst));
    return computeRoughness(subsample, isFlat ? rankImageSizes(subsample).front()
                                              : ImageSize{static_cast<int>(first[1]), static_cast<int>(first[0])});
}

/// Whether an image's nearest neighbor is more often in its own run of `length` images, as for one person, than at the
/// same index in another run. Compares gradient signs, which are robust to lighting.
bool isGroupedByPerson(const SampleColumns& samples, Index length) {
    constexpr Index maxPixels = 2048;
    constexpr Index maxProbeCount = 100;
    const Index step = 1 + samples.rows() / maxPixels;
    const auto selectPixels = [&](Index first) {
        return samples(Eigen::seqN(first, (samples.rows() - 1) / step, step), Eigen::all);
    };
    Matrix detail = (selectPixels(1) - selectPixels(0)).cwiseSign();
    detail.colwise() -= detail.rowwise().mean().eval();
    int votes = 0;
    for (Index probe = 0; probe < detail.cols(); probe += 1 + detail.cols() / maxProbeCount) {
        throwIfCanceled();
        Vector similarity = detail.transpose() * detail.col(probe);
        similarity(probe) = -std::numeric_limits<float>::infinity();
        Index nearest = 0;
        similarity.maxCoeff(&nearest);
        votes += nearest / length == probe / length ? 1 : nearest % length == probe % length ? -1 : 0;
    }
    return votes >= 0;
}

/// Merges the person axis and the image axis into one sample axis, and adds each as candidate labels.
void mergeSampleAxes(ImageStack& stack, bool samplesFirst) {
    std::vector<Index>& shape = stack.shape;
    const std::size_t firstAxis = samplesFirst ? 0 : shape.size() - 2;
    // The axis further from the pixels is usually the person, so it changes slowest.
    const std::size_t outer = samplesFirst ? firstAxis : firstAxis + 1;
    const std::size_t inner = samplesFirst ? firstAxis + 1 : firstAxis;
    const Index count = shape[firstAxis] * shape[firstAxis + 1];
    if (samplesFirst) {
        stack.values.resize(count, stack.values.size() / count);
        for (auto pixel : stack.values.colwise())
            pixel = Matrix(pixel.reshaped(shape[outer], shape[inner]).transpose()).reshaped();
    }
    for (const std::size_t axis : {outer, inner}) {
        Strings indices;
        for (Index i = 0; i < count; ++i)
            indices.push_back(std::to_string(1 + (axis == outer ? i / shape[inner] : i % shape[inner])));
        stack.labels.push_back(makeStringVariable(std::format("axis {}", axis + 1), std::move(indices)));
    }
    if (!isGroupedByPerson(makeSampleColumns(stack.values, count, samplesFirst), shape[inner]))
        std::ranges::reverse(stack.labels);
    stack.changes.push_back(std::format("merged_axes={},{}", firstAxis + 1, firstAxis + 2));
    shape[firstAxis] = count;
    shape.erase(shape.begin() + static_cast<Index>(firstAxis) + 1);
    stack.isSampleAxisFirst = samplesFirst;
}

void simplifyAxes(ImageStack& stack) {
    for (std::size_t axis = stack.shape.size(); stack.shape.size() > 3 && axis-- > 0;) {
        if (mergeColorAxis(stack.values, stack.shape, axis)) {
            stack.changes.emplace_back("color=luma");
            break;
        }
    }
    if (stack.shape.size() > 4)
        throw Error(std::format("The array has the shape {}, but at most 4 axes besides colour are supported: height, "
                                "width, image and person.",
                                joinNumbers(stack.shape, "x")),
                    field::dataset);
    const double first = computeLayoutRoughness(stack, true, 2);
    const double last = computeLayoutRoughness(stack, false, 2);
    if (stack.shape.size() == 4 || std::min(first, last) < std::min(computeLayoutRoughness(stack, true, 1),
                                                                    computeLayoutRoughness(stack, false, 1)))
        mergeSampleAxes(stack, first < last);
}

void storeAsColumns(ImageStack& stack, Matrix samples) {
    stack.shape = {samples.rows(), samples.cols()};
    stack.values = std::move(samples);
    stack.isSampleAxisFirst = false;
}

std::string formatLabelRowName(bool isFirstRow, bool isSampleAxisFirst) {
    return std::format("{} {}", isFirstRow ? "first" : "last", isSampleAxisFirst ? "column" : "row");
}

void extractLabelRow(ImageStack& stack, const SampleColumns& samples, Index row, bool isSampleAxisFirst) {
    Strings people;
    for (const float label : samples.row(row))
        people.push_back(toText(label + 0.0));
    const std::string name = formatLabelRowName(row == 0, isSampleAxisFirst);
    stack.labels.push_back(makeStringVariable(name, std::move(people)));
    stack.changes.append_range(
        Strings{"removed_labels=" + name, isSampleAxisFirst ? "sample_axis=first" : "sample_axis=last"});
    storeAsColumns(stack, samples.middleRows(row == 0 ? 1 : 0, samples.rows() - 1));
}

void extractRequestedLabelRow(ImageStack& stack, const std::string& requested) {
    for (const bool isSampleAxisFirst : {true, false}) {
        for (const bool isFirstRow : {true, false}) {
            if (requested != formatLabelRowName(isFirstRow, isSampleAxisFirst))
                continue;
            const SampleColumns samples =
                makeSampleColumns(stack.values, stack.shape[isSampleAxisFirst ? 0 : 1], isSampleAxisFirst);
            extractLabelRow(stack, samples, isFirstRow ? 0 : samples.rows() - 1, isSampleAxisFirst);
        }
    }
}

void simplifyFlatImages(ImageStack& stack, Index pixels, const ReadOptions& options) {
    // Tries `step` with samples as rows and as columns, unless the sample axis is already known.
    const auto tryDirections = [&](const auto& step) {
        for (const bool isFirst : {true, false}) {
            const SampleColumns samples = makeSampleColumns(stack.values, stack.shape[isFirst ? 0 : 1], isFirst);
            if (stack.isSampleAxisFirst.value_or(isFirst) == isFirst && samples.rows() != pixels &&
                step(samples, isFirst))
                return;
        }
    };
    tryDirections([&](const SampleColumns& samples, bool isFirst) {
        if (!stack.labels.empty() && stack.labels.back().name == options.labelVariable)
            return false;
        auto row = findLabelRow(samples);
        if (!row && !options.usesFirstGuessVersion())
            row = findUncorrelatedLabelRow(samples);
        if (row)
            extractLabelRow(stack, samples, *row, isFirst);
        return row.has_value();
    });
    tryDirections([&](const SampleColumns& samples, bool /*isFirst*/) {
        auto gray = convertColorSamplesToGray(samples);
        // Along the wrong axis, three images per person can resemble color channels, but the result is not smooth.
        const auto computeMinRoughness = [](const SampleColumns& columns) {
            const Matrix subsample = subsampleSamples(columns);
            return computeRoughness(subsample, rankImageSizes(subsample).front());
        };
        if (!gray ||
            (!stack.isSampleAxisFirst && computeMinRoughness(makeSampleColumns(*gray, gray->cols(), false)) >
                                             computeMinRoughness(makeSampleColumns(*gray, gray->rows(), true))))
            return false;
        stack.changes.emplace_back("color=luma");
        storeAsColumns(stack, std::move(*gray));
        return true;
    });
}

} // namespace

ImageStack normalizeLayout(Matrix values, std::vector<Index> shape, const ReadOptions& options) {
    const Index pixels = options.imageSize.value_or(ImageSize{}).getPixelCount();
    std::erase(shape, 1);
    ImageStack stack{std::move(values), std::move(shape)};
    if (options.sampleAxis)
        stack.isSampleAxisFirst = options.sampleAxis == sampleAxes::first;
    if (stack.shape.size() == 2 && options.labelVariable && !options.labelFile)
        extractRequestedLabelRow(stack, *options.labelVariable);
    if (options.hasFeatureVectors == true)
        return stack;
    if (stack.shape.size() > 2)
        simplifyAxes(stack);
    if (stack.shape.size() == 2 && !std::ranges::contains(stack.shape, pixels))
        simplifyFlatImages(stack, pixels, options);
    return stack;
}

} // namespace facefactor
