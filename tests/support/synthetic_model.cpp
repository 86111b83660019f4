#include "tests/support/synthetic_model.h"

#include "core/experiment/planning/pipeline_parser.h"

namespace facefactor::test {

Model SyntheticModel::build() const {
    const PipelineSpec spec = parsePipeline({.method = "nmf", .preprocess = steps});
    Model model{.pipeline = {spec, Preprocessor(spec.steps, workingSize), fit}, .record = {.warnings = warnings}};
    FaceGallery::State gallery{people, images, static_cast<int>(images.size())};
    for (int i = 0; i < std::ssize(images); ++i) {
        if (images[i].person != unlabeled) {
            gallery.imageOfColumn.push_back(i);
            gallery.features.labels.push_back(images[i].person);
        }
    }
    gallery.features.features = Matrix::Ones(1, std::ssize(gallery.imageOfColumn));
    gallery.features.classCount = static_cast<int>(people.size());
    model.gallery = FaceGallery(model.pipeline, std::move(gallery));
    model.comparator = makeComparator(model.gallery, {});
    return model;
}

} // namespace facefactor::test
