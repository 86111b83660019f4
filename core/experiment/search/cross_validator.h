#pragma once

#include "core/pipeline/preprocessed_dataset.h"
#include "core/pipeline/search_result.h"

namespace facefactor {

struct CrossValidationOptions {
    Index maxImageCount = 400;
    int foldCount = 3;
    /// The remaining folds are skipped once this many images have been held out.
    Index targetHeldOutCount = 400;
};

/// Cross-validation on a bounded subset of the training images, with the same folds and probes for every pipeline.
/// The images with one value of Dataset::groupAttribute share a fold.
class CrossValidator {
public:
    /// `faceSource` is used only to extract the faces. Held-out images are corrupted with each of `probeNoises`, or are
    /// clean if it is empty.
    CrossValidator(const PreprocessedDataset& faceSource, const Indices& samples,
                   std::vector<CorruptionSpec> probeNoises, const std::optional<Corruption>& corruption,
                   const Random& random, const CrossValidationOptions& options = {});

    /// False unless some person has two distinct images.
    [[nodiscard]] bool canValidate() const { return getHeldOutCount() > 0; }
    [[nodiscard]] Index getHeldOutCount() const;
    [[nodiscard]] int getPersonCount() const { return personCount_; }

    /// A sentence that says how `trialCount` pipelines were validated.
    [[nodiscard]] std::string describeTrials(Index trialCount) const;

    /// Throws an Error if the pipeline cannot train on a fold.
    Trial validate(const PipelineSpec& pipeline);

private:
    /// Preprocessed images: a block of columns for each version, with a column in it for each face.
    struct PreprocessedColumns {
        Strings preprocess;
        Strings augment;
        Preprocessor preprocessor;
        Matrix gallery;
        Matrix probes;
    };

    [[nodiscard]] Image makeProbeFace(Index column) const;
    std::shared_ptr<const PreprocessedColumns> preprocessColumns(const std::vector<Step>& steps,
                                                                 const PipelineSpec& pipeline);
    [[nodiscard]] Matrix scoreFold(const PipelineSpec& pipeline, const PreprocessedColumns& inputs,
                                   const PreprocessedColumns* descriptorColumns, const Indices& trainingFaces,
                                   const Indices& heldOutFaces) const;

    const PreprocessedDataset& faceSource_;
    int foldCount_;
    std::vector<CorruptionSpec> probeNoises_;
    Random random_;
    Indices samples_;
    std::vector<Image> faces_;
    std::vector<int> labels_;
    /// A person's only image is in no fold, so it always trains.
    std::vector<int> foldByFace_;
    int personCount_ = 0;
    /// The columns of the last pipeline, which the next one often shares.
    std::shared_ptr<const PreprocessedColumns> cachedColumns_;
};

} // namespace facefactor
