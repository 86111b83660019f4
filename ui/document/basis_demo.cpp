#include "ui/document/basis_demo.h"

#include "core/data/demo_faces.h"

#include <QCoreApplication>

namespace facefactor {
namespace {

struct BasisDemo {
    Q_DECLARE_TR_FUNCTIONS(BasisDemo)
};

/// The faces are cropped, so that no basis represents the background.
std::shared_ptr<const Dataset> makeCroppedDemoDataset() {
    constexpr ImageSize crop{32, 40};
    Dataset dataset = generateDemoFaces({.personCount = 40, .imagesPerPerson = 5, .size = {48, 60}});
    for (Sample& sample : dataset.samples) {
        const ByteImage inner = sample.image->toByteImage().block(11, 8, crop.height, crop.width);
        sample = {.name = sample.name, .image = std::make_shared<const StoredImage>(inner), .originalSize = crop};
    }
    dataset.name = BasisDemo::tr("200 synthetic faces").toStdString();
    dataset.workingSize = crop;
    dataset.people.clear();
    return std::make_shared<const Dataset>(std::move(dataset));
}

} // namespace

std::vector<RunEntry> trainBasisDemo(Monitor& progress, TrainingFeed& feed) {
    const auto dataset = makeCroppedDemoDataset();
    const auto train = [&](const char* method, const QString& title, const QString& explanation) {
        const PipelineConfig pipeline{method, {{"rank", "30"}}};
        RunEntry entry = recordRun(title, progress, feed, [&](Monitor& monitor) {
            Model model = *evaluate(dataset, pipeline, {{.type = SplitType::TrainOnAll}}, monitor).model;
            model.record.warnings = {explanation.toStdString()};
            return Run{.pipeline = pipeline, .model = std::make_shared<const Model>(std::move(model))};
        });
        entry.isSaved = true;
        return entry;
    };
    return {train("nmf", BasisDemo::tr("NMF: ghosts"),
                  BasisDemo::tr("NMF may only add, but that alone does not make parts: with few people, a faint "
                                "whole face for each fits well too.")),
            train("projective-nmf", BasisDemo::tr("Projective NMF: patches"),
                  BasisDemo::tr("A face's codes are its projections onto the bases. That rebuilds it only if the "
                                "bases do not overlap, so they share out its pixels.")),
            train("pca", BasisDemo::tr("PCA: wholes"),
                  BasisDemo::tr("PCA may subtract, so its bases cancel each other and each can spread over the "
                                "whole face.")),
            train("sparse-nmf", BasisDemo::tr("Sparse NMF: parts"),
                  BasisDemo::tr("Sparse NMF may only add, and each basis may light few pixels, so it keeps to those "
                                "that change together."))};
}

} // namespace facefactor
