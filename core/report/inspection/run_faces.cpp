#include "core/report/inspection/run_faces.h"

#include "core/data/image_operations.h"
#include "core/experiment/breakdown.h"
#include "core/pipeline/preprocessing/masked_steps.h"

#include <algorithm>

namespace facefactor {

std::string getGalleryPersonName(const Model& model, int image) {
    const int person = model.gallery.getImages()[image].person;
    return person == unlabeled ? "" : model.gallery.getPeople()[person];
}

std::vector<RunFace> listRunFaces(const Run& run) {
    std::vector<RunFace> faces;
    if (!run.dataset || run.splits.empty()) {
        const Model& model = *run.model;
        for (int i = 0; i < std::ssize(model.gallery.getImages()); ++i) {
            if (const GalleryImage& image = model.gallery.getImages()[i]; image.thumbnail.size() > 0)
                faces.push_back({image.name, getGalleryPersonName(model, i),
                                 std::make_shared<StoredImage>(image.thumbnail), FaceRole::Thumbnail});
        }
        return faces;
    }
    const auto addFaces = [&](const Indices& samples, FaceRole role) {
        for (const int i : samples)
            faces.push_back(
                {run.dataset->samples[i].name, getPersonName(*run.dataset, i), run.dataset->samples[i].image, role});
    };
    addFaces(run.splits.front().split.test, FaceRole::Test);
    if (!faces.empty())
        std::ranges::rotate(faces, faces.begin() + findTypicalProbe(run.splits.front()));
    addFaces(run.splits.front().split.train, FaceRole::Training);
    return faces;
}

Vector preprocessRunFace(const Model& model, const RunFace& face) {
    const Preprocessor preprocessor = model.pipeline.getPreprocessor();
    if (face.image->hasMissingValues())
        return model.pipeline.fillMissingValues(
            preprocessor.transform(resizeMaskedImage(face.image->toMaskedImage(), preprocessor.getFaceSize()))
                .reshaped());
    const Image image = face.image->toFloatImage();
    // A thumbnail is already aligned.
    return preprocessor
        .transform(face.role == FaceRole::Thumbnail ? resizeImage(image, preprocessor.getFaceSize())
                                                    : preprocessor.extractFaceImage(image))
        .reshaped();
}

} // namespace facefactor
