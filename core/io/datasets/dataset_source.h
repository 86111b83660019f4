#pragma once

#include "core/base/error.h"
#include "core/base/monitor.h"
#include "core/data/dataset.h"

#include <filesystem>

namespace facefactor {

/// The version of the rules that infer options. Files stored by 0.1.0 and 0.2.0 have version 1.
inline constexpr int currentGuessVersion = 2;

/// The values of ReadOptions::sampleAxis.
namespace sampleAxes {
inline constexpr const char* first = "first";
inline constexpr const char* last = "last";
} // namespace sampleAxes

/// An unset option is inferred from the data.
struct ReadOptions {
    /// How a path gives the person and attributes, as in "{person}_*". An empty pattern means no labels.
    std::optional<std::string> namePattern{};
    std::optional<ImageSize> workingSize{};
    /// For matrix files: the image size before `orientation` is applied.
    std::optional<ImageSize> imageSize{};
    std::optional<std::string> dataVariable{};
    /// A variable or column of the dataset's file, or of `labelFile` if there is one. An empty name means no labels.
    std::optional<std::string> labelVariable{};
    /// An index into getOrientationNames().
    std::optional<int> orientation{};
    /// For archives: the encoding of their names, as iconv calls it. Empty means UTF-8.
    std::optional<std::string> nameEncoding{};
    /// For matrix files: whether the samples are feature vectors, which are read unchanged, or images.
    std::optional<bool> hasFeatureVectors{};
    /// For matrix files: the axis that counts the samples, as one of `sampleAxes`.
    std::optional<std::string> sampleAxis{};
    /// For matrix files: values are divided by this.
    std::optional<float> divisor{};
    std::optional<std::filesystem::path> labelFile{};
    std::optional<std::filesystem::path> attributeFile{};
    /// For lists: the base directory of relative paths.
    std::optional<std::filesystem::path> imageDirectory{};
    /// Whether an image without a label is kept as an unlabeled sample. By default it is skipped.
    std::optional<bool> keepsUnlabeled{};
    /// The names of the samples that get Sample::isDistinct.
    std::optional<Strings> distinctSamples{};
    /// Masks, which are 0 at the missing pixels: one image, a directory like the dataset's, or a matrix like its own.
    std::optional<std::filesystem::path> maskFile{};
    /// The variable that holds the masks, in `maskFile` or else in the dataset's file.
    std::optional<std::string> maskVariable{};
    /// For any layout: a pattern, as `namePattern`, whose fields become attributes. It gives no labels.
    std::optional<std::string> attributePattern{};
    /// The region to which every image is cropped, as parseCropRegion() takes it.
    std::optional<std::string> crop{};
    /// A stored file keeps the inference rules that it was written with, so that it yields the same dataset.
    int guessVersion = currentGuessVersion;

    [[nodiscard]] bool usesFirstGuessVersion() const { return guessVersion < 2; }
    bool operator==(const ReadOptions&) const = default;
};

/// Where a dataset comes from. An empty path is the built-in demo set.
struct DatasetSource {
    std::filesystem::path path{};
    ReadOptions options{};

    bool operator==(const DatasetSource&) const = default;
};

struct LoadedDataset {
    Dataset dataset;
    /// The effective options, including inferred ones. Those that do not apply to the layout are unset.
    ReadOptions resolvedOptions{};
    /// Alternatives to the inferred values, most likely first.
    Strings namePatterns{};
    Strings dataVariables{};
    Strings labelVariables{};
    std::vector<ImageSize> imageSizes{};
    Strings nameEncodings{};
    /// For lists: the sample name in each row, including the rows that were skipped.
    Strings listedNames{};
};

/// The inferable options that are set in `options`, each with its alternatives from `loaded`.
std::vector<ReadOptionValue> listOptionValues(const ReadOptions& options, const LoadedDataset& loaded);

/// None of a list's images exists. Setting ReadOptions::imageDirectory may resolve it.
class ImagesNotFoundError : public Error {
public:
    explicit ImagesNotFoundError(const std::string& message) : Error(message, field::dataset) {}
};

/// Several variables of a matrix file could hold the images. Setting ReadOptions::dataVariable resolves it.
class AmbiguousVariableError : public Error {
public:
    AmbiguousVariableError(const std::string& message, Strings choices)
        : Error(message, field::dataset), choices_(std::move(choices)) {}

    [[nodiscard]] const Strings& getChoices() const { return choices_; }

private:
    Strings choices_;
};

/// The eight rotations and reflections of a matrix file's images. Index 0 is the identity, as MATLAB displays them.
Strings getOrientationNames();

/// Receives the first few samples, unlabeled, on the reading thread while the rest are loading.
using PreviewCallback = std::function<void(std::vector<Sample>)>;

} // namespace facefactor
