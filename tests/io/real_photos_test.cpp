#include "core/biometrics/face_identifier.h"
#include "core/data/image_operations.h"
#include "core/experiment/run.h"
#include "core/experiment/sweep/sweep_engine.h"
#include "core/io/dataset_reader.h"
#include "core/vision/cascade/cascade_detector.h"
#include "tests/support/test.h"

#include <set>

namespace facefactor::test {

class RealPhotosTest : public QObject {
    Q_OBJECT

    static std::shared_ptr<const Dataset> loadRealFaces(const char* name) {
        return std::make_shared<const Dataset>(readDataset({getFaceDataDirectory() / name}, Monitor::silent()).dataset);
    }

private slots:
    void initTestCase() { SKIP_WITHOUT_REAL_FACES(); }

    void detectsFaceInClutteredPhotos() {
        const auto photos = loadRealFaces("photos");
        const auto hasFace = [](const Sample& sample) {
            return !detectMainFaces(sample.image->toFloatImage()).empty();
        };
        QVERIFY(std::ranges::count_if(photos->samples, hasFace) >= 39);
    }

    void uncroppedDatasetIsCroppedByDefault() {
        const auto yale = loadRealFaces("yale");
        const Run cropped = evaluate(yale, {"pca"}, {}, Monitor::silent());
        const Run whole =
            evaluate(yale, {.method = "pca", .preprocess = Strings{"shrink", "normalize"}}, {}, Monitor::silent());
        QVERIFY(cropped.model->pipeline.getPreprocessor().detectsFaces());
        QVERIFY(!whole.model->pipeline.getPreprocessor().detectsFaces());
        const auto sweep = runSweep(planSweep({.methods = {{{"pca"}}}}, yale), Monitor::silent());
        QCOMPARE(sweep.results[0]->summary.accuracy.mean, cropped.summary.accuracy.mean);
        QVERIFY(cropped.summary.accuracy.mean > 0.85);
    }

    void cropModelIdentifiesFacesInRotatedPhoto() {
        const auto orl = loadRealFaces("orl");
        const Run run = evaluate(orl, {.method = "none", .preprocess = Strings{"gradients"}},
                                 {{.type = SplitType::FirstPerPerson, .count = 7}}, Monitor::silent(), true);
        Image photo = Image::Constant(400, 600, 0.4F);
        photo.block(60, 60, 280, 230) = resizeImage(orl->samples[58].image->toFloatImage(), {230, 280});
        photo.block(150, 400, 112, 92) = orl->samples[118].image->toFloatImage();
        photo = cropImage(photo, makeFullImageBox(getImageSize(photo)).transform(0, 0, 1, 8), getImageSize(photo));
        const FaceIdentifier identifier(*run.model);
        std::multiset<std::string> names;
        for (const FaceBox& box : identifier.locateFaces({photo})) {
            const IdentificationResult result = identifier.identify(identifier.extractFace({photo}, box).image);
            QVERIFY(result.decision == Decision::Match);
            names.insert(run.model->gallery.getPeople()[result.candidates[0].person]);
        }
        QVERIFY(names == std::multiset<std::string>({"s6", "s12"}));
    }
};

FACEFACTOR_TEST(real_photos, RealPhotosTest);

} // namespace facefactor::test

#include "real_photos_test.moc"
