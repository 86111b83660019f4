#pragma once

#include "core/pipeline/pipeline.h"

namespace facefactor {

/// From an image to a method's features: the preprocessor, and the transformer that the method learned.
class FittedPipeline {
public:
    FittedPipeline() = default;
    /// Throws an Error if the shapes in `fit` do not match each other or the preprocessor's output.
    FittedPipeline(PipelineSpec spec, Preprocessor preprocessor, FitResult fit);

    [[nodiscard]] const PipelineSpec& getSpec() const { return spec_; }
    /// As text, with every default spelled out.
    [[nodiscard]] const PipelineConfig& getConfig() const { return spec_.config; }
    [[nodiscard]] const Preprocessor& getPreprocessor() const { return preprocessor_; }
    [[nodiscard]] const FaceExtractor& getExtractor() const { return preprocessor_.getExtractor(); }
    [[nodiscard]] const FitResult& getFitResult() const { return fit_; }
    /// The shape of a preprocessed image, and so of a basis image.
    [[nodiscard]] ImageSize getInputSize() const { return preprocessor_.getOutputSize(); }

    /// Restores the kernel matrices and graphs, which only a project stores.
    void setPreviews(std::vector<MatrixPreview> previews) { fit_.previews = std::move(previews); }

    /// False if the method is computed outside this process, so that it has features only for the images that it got.
    [[nodiscard]] bool canTransform() const { return spec_.method->canTransform(); }

    /// Features x images, for preprocessed images in columns, after `fillMissingValues`. `distances` may be null.
    [[nodiscard]] Matrix transform(const Matrix& inputs, DistanceCache* distances = nullptr) const;

    /// `inputs` with each NaN estimated from the bases. Throws an Error if there is one and the method cannot take it.
    [[nodiscard]] Matrix fillMissingValues(const Matrix& inputs) const;

private:
    PipelineSpec spec_;
    Preprocessor preprocessor_;
    FitResult fit_;
};

/// Throws an Error for `field::method` unless a pipeline with this method can transform new images.
void requireTransformer(const Method& method);

/// Throws an Error that reports divergence unless all the values that training computed are finite.
void requireFiniteResult(const Matrix& values);

/// Unless `isValid`, throws an Error that names a model's `entry` and the `rule`, which completes "must ...".
void requireModelEntry(bool isValid, std::string_view entry, std::string_view rule);

} // namespace facefactor
