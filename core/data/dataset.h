#pragma once

#include "core/base/text.h"
#include "core/data/photo.h"

#include <functional>
#include <memory>
#include <variant>

namespace facefactor {

/// A grayscale image at its source's precision: one byte per pixel for 8-bit sources, otherwise one float.
class StoredImage {
public:
    explicit StoredImage(ByteImage toByteImage);
    explicit StoredImage(Image toFloatImage);

    /// In [0, 1], unless a matrix file held negative values. A missing pixel is the mean of the others.
    [[nodiscard]] Image toFloatImage() const;
    /// The same with NaN for a missing pixel, as the constructor takes it.
    [[nodiscard]] Image toMaskedImage() const;
    [[nodiscard]] ByteImage toByteImage() const;
    [[nodiscard]] ImageSize getSize() const;
    /// The pixels from column `left` and row `top`, at the same precision. The region must lie within the image.
    [[nodiscard]] StoredImage copyRegion(int left, int top, ImageSize size) const;
    /// Equal for identical images.
    [[nodiscard]] std::uint64_t getHash() const { return hash_; }
    [[nodiscard]] bool hasNegatives() const { return hasNegatives_; }
    [[nodiscard]] bool hasMissingValues() const { return hasMissingValues_; }
    /// 1 - min/max of the brightness of the left and right halves, in [0, 1].
    [[nodiscard]] float getSideLight() const { return sideLight_; }

private:
    std::variant<ByteImage, Image> pixels_;
    std::uint64_t hash_;
    float sideLight_;
    bool hasNegatives_ = false;
    bool hasMissingValues_ = false;
};

inline constexpr int unlabeled = -1;

/// Metadata of a sample, such as pose or lighting, keyed by attribute name.
using Attributes = std::map<std::string, std::string, std::less<>>;

struct Sample {
    /// Unique in its dataset, and unchanged when the dataset is moved: usually the path below the dataset's root.
    std::string name;
    /// Its size may differ from Dataset::workingSize.
    std::shared_ptr<const StoredImage> image;
    /// An index into Dataset::people, or `unlabeled`.
    int person = unlabeled;
    ImageSize originalSize{};
    /// The sample weight, used by the weighted methods.
    float weight = 1;
    bool isExcluded = false;
    /// The sample belongs to a separate test set.
    bool isHeldOut = false;
    /// The source file has a lossy format.
    bool isLossy = false;
    /// The hash of the image that represents this sample's duplicate group; see markDuplicates().
    std::optional<std::uint64_t> representativeHash{};
    /// Empty if the source cannot be read in color.
    ColorReader colorReader{};
    /// Null if the sample has no attributes.
    std::shared_ptr<const Attributes> attributes{};
    /// Set by the user to exempt the sample from duplicate detection.
    bool isDistinct = false;
    /// Null, or `image` before a mask removed pixels from it. It serves only to measure how well they are filled in.
    std::shared_ptr<const StoredImage> unmaskedImage{};

    /// Equal for identical images and near-duplicates. Splits use it to prevent train/test leakage.
    [[nodiscard]] std::uint64_t getDuplicateGroupId() const {
        return isDistinct ? std::hash<std::string>{}(name) : representativeHash.value_or(image->getHash());
    }
};

Photo loadSamplePhoto(const Sample& sample);

struct SkippedFile {
    std::string path;
    std::string reason;
};

/// A reader option and its value. `option` is its name on the command line and in experiment files.
struct ReadOptionValue {
    std::string option;
    std::string value;
    /// Plausible values, most likely first.
    Strings choices{};
};

/// Copies are cheap: they share the pixels.
struct Dataset {
    std::string name;
    /// Every image is resized to this before preprocessing.
    ImageSize workingSize{};
    std::vector<Sample> samples{};
    /// In natural order; empty if there are no labels.
    Strings people{};
    std::vector<SkippedFile> skipped{};
    /// Names the source of the values in messages, such as "variable 'fea'".
    std::string valuesOrigin = "the dataset";
    bool isSynthetic = false;
    /// Problems in reading the dataset that need the user's decision, as complete sentences.
    Strings warnings{};
    /// Each sample is a feature vector, stored unchanged as an image of width 1.
    bool hasFeatureVectors = false;
    /// The labels were inferred from paths on weak evidence, so clustering must not use them as ground truth.
    bool hasUnconfirmedLabels = false;
    /// The options that determine the labels, shape or scale, and that the user did not set.
    std::vector<ReadOptionValue> inferredOptions{};
    /// "key=value" for each change that the reader made to the values of its input.
    Strings inputChanges{};
    /// Set by applyPredictionTask(): the attribute whose values replace the people as labels. Empty for the person.
    std::string targetAttribute{};
    /// Set by applyPredictionTask(): the attribute of which no value is on both sides of a split. May be empty.
    std::string groupAttribute{};

    [[nodiscard]] bool hasPredictionTask() const { return !targetAttribute.empty() || !groupAttribute.empty(); }
};

using Indices = std::vector<int>;

/// Sets `people` and each Sample::person. `personNames` has one entry per sample; an empty one means unlabeled.
void assignPeople(Dataset& dataset, const Strings& personNames);

/// Empty if the sample is unlabeled.
std::string getPersonName(const Dataset& dataset, int sample);

/// The indices of the samples that are not excluded.
Indices listIncludedSamples(const Dataset& dataset);

/// Groups of two or more sample indices with the same getDuplicateGroupId().
std::vector<Indices> findDuplicateGroups(const Dataset& dataset);

/// `training` followed by the samples of `test`, marked as held out; people are matched by name. Throws an Error
/// unless both hold images, or both hold feature vectors of one length.
Dataset appendTestSet(const Dataset& training, const Dataset& test);

/// Sixteen hexadecimal digits that change with any pixel, label, weight, exclusion, `isDistinct`, group or the working
/// size.
std::string computeFingerprint(const Dataset& dataset);

} // namespace facefactor
