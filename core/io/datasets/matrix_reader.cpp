#include "core/base/cancellation.h"
#include "core/base/try_invoke.h"
#include "core/data/attributes.h"
#include "core/data/image_operations.h"
#include "core/io/datasets/annotation_files.h"
#include "core/io/datasets/data_variable.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/image_collector.h"
#include "core/io/datasets/matrix_geometry.h"
#include "core/io/datasets/matrix_labels.h"
#include "core/io/datasets/matrix_layout.h"
#include "core/io/datasets/split_variables.h"
#include "core/linalg/missing_values.h"
#include "core/pipeline/preprocessing/masked_steps.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

namespace facefactor {
namespace {

struct ValueScale {
    /// The value that is scaled to 1.
    float whiteLevel = 1;
    bool isBytes = false;
};

/// Resolves the layout step by step, from the user's option if it is set and otherwise by inference.
class MatrixReader {
public:
    MatrixReader(const ReadRequest& request, MatVariables variables)
        : request_(request), options_(request.options), variables_(addJoinedVariables(std::move(variables))) {}

    LoadedDataset read() {
        auto [variable, choices] = chooseDataVariable(variables_, request_);
        data_ = std::move(variable);
        loaded_.dataVariables = std::move(choices);
        loaded_.resolvedOptions.dataVariable = data_.name;
        data_.checkSizeLimit();
        // Files of `transform` have the version as a variable.
        const bool isExported = data_.name == embeddingsVariable ||
                                std::ranges::contains(variables_, "facefactor_version", &MatVariable::name);
        if (isExported && !options_.usesFirstGuessVersion() && !options_.imageSize && data_.shape.size() == 2)
            options_.hasFeatureVectors = options_.hasFeatureVectors.value_or(true);
        if (options_.labelFile)
            fileLabels_ = readLabelVector(*options_.labelFile, options_.labelVariable);
        // Whether the samples are images is known only after reshaping them, so try that on a copy.
        MatrixReader imageReader = *this;
        if (options_.hasFeatureVectors != true && imageReader.readImages())
            return std::move(imageReader.loaded_);
        imageReader.values_ = {};
        readFeatureVectors();
        return std::move(loaded_);
    }

private:
    /// Returns false if the samples have no image structure.
    bool readImages() {
        const bool mustBeImages = options_.hasFeatureVectors == false || options_.imageSize || options_.orientation ||
                                  options_.divisor || options_.workingSize.value_or(ImageSize{}).width > 1 ||
                                  options_.usesFirstGuessVersion();
        loadValues();
        const bool isFlat = data_.shape.size() == 2;
        const Strings people = chooseLabels();
        const bool samplesFirst = chooseSampleAxis(std::ssize(people));
        const SampleColumns samples = getSamplesAlong(samplesFirst);
        const Matrix subsample = subsampleSamples(samples);
        const auto declaredSize = getDeclaredSize(samples.innerStride() != 1);
        loaded_.imageSizes = declaredSize ? std::vector{*declaredSize} : rankImageSizes(subsample);
        // Samples as columns is the less common layout, so without labels it needs the larger margin.
        const float margin =
            samplesFirst || !people.empty() || options_.sampleAxis ? weakImageMargin : clearImageMargin;
        if (data_.shape.size() == 2 && !mustBeImages &&
            !hasImageStructure(subsample, loaded_.imageSizes.front(), margin))
            return false;

        checkFileCount(samples.cols());
        const auto [size, orientation] = chooseGeometry(subsample, declaredSize.has_value());
        const ValueScale scale = inferValueScale();
        if (isFlat)
            loaded_.resolvedOptions.hasFeatureVectors = false;
        loaded_.resolvedOptions.imageSize = size;
        loaded_.resolvedOptions.orientation = orientation;
        loaded_.resolvedOptions.divisor = scale.whiteLevel;
        changes_.append_range(Strings{"image_size=" + toText(size), "orientation=" + getOrientationNames()[orientation],
                                      "divisor=" + toText(scale.whiteLevel)});
        makeSamples(samples.cols(), [&](Index i, Index maxPixels) {
            Image image = applyOrientation(reshapeToImage(samples.col(i), size) / scale.whiteLevel, orientation);
            const ImageSize original = getImageSize(image);
            if (original.getPixelCount() > maxPixels)
                image = (hasMissingValues(image) ? resizeMaskedImage
                                                 : resizeImage)(image, limitPixelCount(original, maxPixels));
            return DecodedImage{scale.isBytes ? StoredImage(toBytes(image)) : StoredImage(std::move(image)), original};
        });
        finishDataset(people);
        return true;
    }

    void readFeatureVectors() {
        if (options_.imageSize || options_.orientation || options_.divisor)
            throwMatrixError(
                "--features reads each row unchanged, so it takes no --image-size, --orientation or --divisor.");
        if (std::ranges::count_if(data_.shape, [](Index length) { return length > 1; }) > 2)
            throwMatrixError(std::format("--features needs a matrix of samples x features, but the variable is {}.",
                                         data_.describe()));
        options_.hasFeatureVectors = loaded_.resolvedOptions.hasFeatureVectors = true;
        loadValues();
        const Strings people = chooseLabels();
        const SampleColumns samples = getSamplesAlong(chooseSampleAxis(std::ssize(people)));
        checkFileCount(samples.cols());
        const ImageSize size{1, static_cast<int>(samples.rows())};
        if (options_.workingSize.value_or(size) != size)
            throwMatrixError(std::format("Variable {} has {} features, which cannot be resized to the working size {}.",
                                         data_.describe(), size.height, toText(options_.workingSize.value_or(size))));
        for (const auto& [name, row] :
             {std::pair<const char*, Index>{"first column", 0}, {"last column", samples.rows() - 1}}) {
            if (people.empty() && (samples.row(row).array() == samples.row(row).array().round()).all())
                loaded_.labelVariables.emplace_back(name);
        }
        makeSamples(samples.cols(), [&](Index i, Index /*maxPixels*/) {
            return DecodedImage{StoredImage(Image(samples.col(i))), size};
        });
        loaded_.dataset.hasFeatureVectors = true;
        finishDataset(people);
        nameSamplesAfterImages();
    }

    /// Names each vector after its entry in the variable "images", so that lists of image paths apply to it. Further
    /// faces of one image keep their own name in parentheses.
    void nameSamplesAfterImages() {
        std::set<std::string> names;
        for (Sample& sample : loaded_.dataset.samples) {
            if (!sample.attributes || !sample.attributes->contains("images"))
                continue;
            const std::string& image = sample.attributes->at("images");
            sample.name = names.contains(image) ? std::format("{} ({})", image, sample.name) : image;
            names.insert(sample.name);
        }
    }

    void finishDataset(const Strings& people) {
        Dataset& dataset = loaded_.dataset;
        if (!people.empty())
            assignPeople(dataset, people);
        addVariableAttributes();
        dataset.valuesOrigin = std::format("variable '{}'", data_.name);
        dataset.inputChanges = {"variable=" + data_.name};
        dataset.inputChanges.append_range(changes_);
        if (hasMissingValues(values_))
            dataset.inputChanges.push_back(std::format("missing_values={}", values_.array().isNaN().count()));
        for (const Index line : data_.summaryLines) {
            dataset.skipped.push_back({std::format("line {}", line), "It is a total or an average of other rows."});
            dataset.inputChanges.push_back(std::format("skipped_line={}", line));
        }
    }

    [[noreturn]] static void throwMatrixError(const std::string& message) { throw Error(message, field::dataset); }

    void checkFinite() const {
        for (Index column = 0; column < values_.cols(); ++column) {
            throwIfCanceled();
            for (Index row = 0; row < values_.rows(); ++row) {
                if (std::isinf(values_(row, column)))
                    throwMatrixError(
                        std::format("Variable '{}' has an infinite value in row {}, column {}. Replace it, "
                                    "by NaN if it is missing.",
                                    data_.name, row + 1, column + 1));
            }
        }
        if (values_.size() > 0 && values_.array().isNaN().all())
            throwMatrixError(
                std::format("All values of variable '{}' are NaN, which marks a missing value.", data_.name));
    }

    void loadValues() {
        values_ = data_.readFloats();
        checkFinite();
        const bool isReordered = !data_.pixelOrder.empty() && options_.hasFeatureVectors != true;
        if (isReordered)
            values_ = values_(Eigen::all, data_.pixelOrder).eval();
        ImageStack stack = normalizeLayout(std::move(values_), data_.shape, options_);
        values_ = std::move(stack.values);
        data_.shape = std::move(stack.shape);
        knownSamplesFirst_ = stack.isSampleAxisFirst;
        isRearranged_ = !stack.changes.empty() && knownSamplesFirst_;
        changes_ = std::move(stack.changes);
        if (isReordered)
            changes_.emplace_back("column_order=by the numbers in the titles");
        variables_.insert_range(variables_.begin(), stack.labels);
    }

    /// Returns whether the first axis counts the samples.
    bool chooseSampleAxis(Index labelCount) {
        const bool isFirst = inferSampleAxisFirst(labelCount);
        const Index sampleCount = getSamplesAlong(isFirst).cols();
        if (options_.labelFile && labelCount > 0 && labelCount != sampleCount)
            throwMatrixError(std::format("The file '{}' of --labels has {}, which fits no axis of the samples in {}.",
                                         escapeFileName(options_.labelFile->native()),
                                         formatCount(labelCount, "label", "labels"), data_.describe()));
        if (!isRearranged_) {
            loaded_.resolvedOptions.sampleAxis = isFirst ? sampleAxes::first : sampleAxes::last;
            changes_.push_back("sample_axis=" + *loaded_.resolvedOptions.sampleAxis);
        }
        return isFirst;
    }

    /// Values in the range of bytes or of [0, 1] keep that scale, so that they equal those of image files.
    [[nodiscard]] ValueScale inferValueScale() const {
        const float peak = values_.cwiseAbs().maxCoeff<Eigen::PropagateNumbers>();
        const bool fitsBytes = peak <= 255 && std::ranges::all_of(values_.reshaped(), [](float value) {
                                   return value >= 0 && static_cast<float>(static_cast<int>(value)) == value;
                               });
        if (options_.divisor)
            return {*options_.divisor, fitsBytes && options_.divisor == 255.0F};
        if (peak > 64 && peak <= 255)
            return {255, fitsBytes};
        return {peak == 0 || (peak > 0.5F && peak <= 1) ? 1 : peak};
    }

    Strings chooseLabels() {
        std::vector<MatrixLabels> found = findLabels(variables_, data_);
        if (knownSamplesFirst_) {
            const Index count = getSamplesAlong(*knownSamplesFirst_).cols();
            std::erase_if(found, [&](const MatrixLabels& labels) { return std::ssize(labels.people) != count; });
        }
        if (fileLabels_) {
            otherLabels_ = std::move(found);
            loaded_.labelVariables = fileLabels_->choices;
            loaded_.resolvedOptions.labelVariable = fileLabels_->variable;
            return fileLabels_->variable.empty() ? Strings{} : fileLabels_->labels;
        }
        std::ranges::transform(found, std::back_inserter(loaded_.labelVariables), &MatrixLabels::variable);
        const std::string name = options_.labelVariable ? *options_.labelVariable : inferLabelVariable(found);
        loaded_.resolvedOptions.labelVariable = name;
        std::ranges::copy_if(found, std::back_inserter(otherLabels_),
                             [&](const MatrixLabels& labels) { return labels.variable != name; });
        if (name.empty())
            return {};
        const auto chosen = std::ranges::find(found, name, &MatrixLabels::variable);
        if (const auto named = std::ranges::find(variables_, name, &MatVariable::name);
            named != variables_.end() && named->kind == MatVariable::Kind::Object)
            throwMatrixError(std::format(
                "The labels seem to be in '{}', which is an object: a MATLAB string array, categorical "
                "or table, or a Python pickle. Only the program that made it can read it. Save them as "
                "cellstr(labels) or labels.astype(str), give --labels FILE, or set --label-variable '' for none.",
                name));
        if (chosen == found.end())
            throwMatrixError(
                std::format("Variable '{}' does not give one person for each image of {}. Choose another with "
                            "--label-variable ('' for none), or give --labels FILE. {}",
                            name, data_.describe(), describeVariables(variables_)));
        if (const auto emptyLabel = std::ranges::find(chosen->people, ""); emptyLabel != chosen->people.end())
            throwMatrixError(std::format("Label {} of variable '{}' is empty or NaN.",
                                         emptyLabel - chosen->people.begin() + 1, name));
        return std::move(chosen->people);
    }

    [[nodiscard]] std::string inferLabelVariable(const std::vector<MatrixLabels>& found) const {
        for (const auto& labels : found) {
            // A vector without a label name could also be the mean image, with one value per pixel.
            if (labels.hasLabelName ||
                (labels.isLikely && std::ssize(labels.people) == getSamplesAlong(inferSampleAxisFirst(0)).cols()))
                return labels.variable;
        }
        // Return a mismatched label variable, so that the caller reports it instead of ignoring it.
        const auto mismatched = std::ranges::find_if(variables_, [&](const MatVariable& variable) {
            return variable.kind == MatVariable::Kind::Object ||
                   (isLabelName(variable.name) && variable.name != data_.name && variable.getValueCount() > 1);
        });
        return mismatched != variables_.end() ? mismatched->name : "";
    }

    [[nodiscard]] SampleColumns getSamplesAlong(bool first) const {
        return makeSampleColumns(values_, first ? data_.shape.front() : data_.shape.back(), first);
    }

    /// The image size, which only a three-dimensional array declares.
    [[nodiscard]] std::optional<ImageSize> getDeclaredSize(bool samplesFirst) const {
        if (data_.shape.size() < 3)
            return std::nullopt;
        const std::size_t firstAxis = samplesFirst ? 1 : 0;
        return ImageSize{static_cast<int>(data_.shape[firstAxis + 1]), static_cast<int>(data_.shape[firstAxis])};
    }

    /// Whether samples are rows. Decided by `labelCount`, then by ReadOptions::imageSize, then by smoothness.
    [[nodiscard]] bool inferSampleAxisFirst(Index labelCount) const {
        if (knownSamplesFirst_)
            return *knownSamplesFirst_;
        const SampleColumns rows = getSamplesAlong(true);
        const SampleColumns columns = getSamplesAlong(false);
        if (options_.hasFeatureVectors == true)
            return labelCount == rows.cols() || labelCount != columns.cols();
        if (rows.cols() != columns.cols()) {
            const Index pixels = options_.imageSize.value_or(ImageSize{}).getPixelCount();
            if (labelCount > 0)
                return labelCount == rows.cols();
            if (pixels == rows.rows() || pixels == columns.rows())
                return pixels == rows.rows();
        }
        constexpr Index minPixels = 64;
        if (std::min(rows.rows(), columns.rows()) < minPixels && rows.rows() != columns.rows())
            return rows.rows() > columns.rows();
        const auto computeRoughnessAlong = [&](bool first) {
            const Matrix subsample = subsampleSamples(getSamplesAlong(first));
            const auto declaredSize = getDeclaredSize(first);
            return computeRoughness(subsample, declaredSize ? *declaredSize : rankImageSizes(subsample).front());
        };
        return computeRoughnessAlong(true) <= computeRoughnessAlong(false);
    }

    [[nodiscard]] std::pair<ImageSize, int> chooseGeometry(const Matrix& subsample, bool hasDeclaredSize) const {
        const ImageSize size = options_.imageSize.value_or(loaded_.imageSizes.front());
        if (size.width < 1 || size.getPixelCount() != subsample.rows())
            throwMatrixError(std::format(
                "The image size {} has {} pixels, but the images of variable {} have {}. Try {}.", toText(size),
                size.getPixelCount(), data_.describe(), subsample.rows(), toText(loaded_.imageSizes.front())));
        if (options_.orientation) {
            if (*options_.orientation < 0 || *options_.orientation >= std::ssize(getOrientationNames()))
                throwMatrixError(std::format("'orientation' is {}, but must be from 0 to {}.", *options_.orientation,
                                             getOrientationNames().size() - 1));
            return {size, *options_.orientation};
        }
        const ImageSize swapped{size.height, size.width};
        if (!options_.imageSize || size == swapped) {
            const SymmetryEvidence evidence = options_.usesFirstGuessVersion() ? SymmetryEvidence::DetailOrShading
                                              : hasDeclaredSize ? SymmetryEvidence::Detail
                                                                : SymmetryEvidence::DetailOrConsistentShading;
            const bool isTransposed = data_.prefersRowMajor && !hasDeclaredSize
                                          ? !isMeanImageUpright(subsample, size, evidence)
                                          : isMeanImageSideways(subsample, size, evidence);
            return {size, isTransposed ? transposedOrientation : 0};
        }
        // Without an orientation, imageSize is the size of the result, in either storage order.
        const bool isRowMajor = computeRoughness(subsample, swapped) < 0.9 * computeRoughness(subsample, size);
        return isRowMajor ? std::pair(swapped, transposedOrientation) : std::pair(size, 0);
    }

    void makeSamples(Index count, const std::function<DecodedImage(Index sample, Index maxPixels)>& decodeSample) {
        std::vector<ImageFile> files;
        const bool hasParts = std::ranges::fold_left(data_.parts | std::views::values, Index{0}, std::plus()) == count;
        auto parts = data_.parts;
        if (!hasParts)
            parts.assign(1, {data_.name, count});
        for (const auto& [name, length] : parts) {
            for (Index i = 1; i <= length; ++i)
                files.push_back(
                    {std::format("{} {}", name, i), std::bind_front(std::cref(decodeSample), std::ssize(files))});
        }
        ImageCollector collector(count, request_.monitor, request_.onPreview);
        collector.addFiles(files);
        loaded_.dataset = collector.finish(request_.path);
    }

    /// Adds attributes for each sample's source variable, the file's own split, and the unused label variables.
    void addVariableAttributes() {
        std::vector<Sample>& samples = loaded_.dataset.samples;
        for (Sample& sample : samples | std::views::take(data_.parts.empty() ? 0 : samples.size()))
            addAttributes(sample, {{"variable", sample.name.substr(0, sample.name.rfind(' '))}});
        const auto split = tryInvoke([&] {
                               return parseSplitVariables(variables_, data_.prefersRowMajor ? 0 : 1);
                           }).value_or(std::nullopt);
        for (int i = 0; split && i < std::ssize(samples); ++i) {
            if (std::ranges::binary_search(split->train, i))
                addAttributes(samples[i], {{"split", "train"}});
            else if (split->test.empty() || std::ranges::binary_search(split->test, i))
                addAttributes(samples[i], {{"split", "test"}});
        }
        for (const MatrixLabels& labels : otherLabels_) {
            for (std::size_t i = 0; labels.people.size() == samples.size() && i < samples.size(); ++i)
                addAttributes(samples[i], {{labels.variable, labels.people[i]}});
        }
    }

    const ReadRequest& request_;
    ReadOptions options_;
    std::vector<MatVariable> variables_;
    MatVariable data_;
    std::vector<MatrixLabels> otherLabels_;
    Matrix values_;
    std::optional<bool> knownSamplesFirst_;
    /// The axes no longer correspond to those of the file.
    bool isRearranged_ = false;
    std::optional<LabelVector> fileLabels_;
    /// As Dataset::inputChanges.
    Strings changes_;
    LoadedDataset loaded_;
};

} // namespace

LoadedDataset readMatrixFile(const ReadRequest& request, const VariableLister& listFileVariables) {
    request.monitor.onProgress("Reading the matrix", 0);
    return MatrixReader(request, listFileVariables(request.path)).read();
}

} // namespace facefactor
