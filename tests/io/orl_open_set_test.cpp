#include "core/biometrics/enrollment.h"
#include "core/biometrics/face_identifier.h"
#include "core/data/image_operations.h"
#include "core/experiment/training.h"
#include "core/io/dataset_reader.h"
#include "tests/support/test.h"

namespace facefactor::test {

class OrlOpenSetTest : public QObject {
    Q_OBJECT

    std::shared_ptr<const Dataset> orl_;

    /// ORL sample indices for the people in [`first`, `end`) and their images in [`loadFirstImage`, `endImage`).
    static Indices selectSamples(int first, int end, int firstImage, int endImage) {
        Indices samples;
        for (int person = first; person < end; ++person) {
            for (int imageIndex = firstImage; imageIndex < endImage; ++imageIndex)
                samples.push_back(10 * person + imageIndex);
        }
        return samples;
    }

    static Model trainCalibratedModel(const std::shared_ptr<const Dataset>& dataset, const Indices& samples,
                                      const PipelineConfig& pipeline = {"nmf"}) {
        PreprocessingCache cache(dataset);
        return planAndTrainModel(cache, samples, pipeline, Monitor::silent(), {.isCalibrated = true});
    }

    /// The fraction of `samples` that is identified: TPIR for enrolled people, FPIR for others.
    [[nodiscard]] double computeIdentificationRate(const Model& model, const Indices& samples,
                                                   const std::function<Image(Image)>& change = std::identity{}) const {
        const FaceIdentifier identifier(model);
        const auto isIdentified = [&](int i) {
            const IdentificationResult result = identifier.identify(change(orl_->samples[i].image->toFloatImage()));
            const std::string name = getPersonName(*orl_, i);
            return result.decision == Decision::Match &&
                   (!std::ranges::contains(model.gallery.getPeople(), name) ||
                    model.gallery.getPeople()[result.candidates[0].person] == name);
        };
        return static_cast<double>(std::ranges::count_if(samples, isIdentified)) / static_cast<double>(samples.size());
    }

    /// Pastes each ORL image on a larger uniform background.
    [[nodiscard]] Dataset makeUncroppedDataset(const Indices& samples) const {
        Dataset photos{"photos", {320, 240}, {}, orl_->people};
        for (const int i : samples) {
            Image photo = Image::Constant(240, 320, 0.35F);
            photo.block(60, 40, 112, 92) = orl_->samples[i].image->toFloatImage();
            photos.samples.push_back(
                {orl_->samples[i].name, std::make_shared<StoredImage>(photo), orl_->samples[i].person});
        }
        return photos;
    }

private slots:
    void initTestCase() {
        SKIP_WITHOUT_REAL_FACES();
        orl_ =
            std::make_shared<const Dataset>(readDataset({getFaceDataDirectory() / "orl"}, Monitor::silent()).dataset);
    }

    void smallGalleriesMeetTpirAndFpir() {
        for (const int size : {2, 5}) {
            double tpir = 0;
            double fpir = 0;
            for (int first = 0; first < 20; first += 5) {
                const Model model = trainCalibratedModel(orl_, selectSamples(first, first + size, 0, 5));
                QCOMPARE(computeIdentificationRate(model, selectSamples(first, first + size, 0, 5)), 1.0);
                tpir += computeIdentificationRate(model, selectSamples(first, first + size, 5, 10)) / 4;
                fpir += computeIdentificationRate(model, selectSamples(20, 40, 0, 5)) / 4;
            }
            QVERIFY2(tpir >= 0.6 && fpir <= 0.05, qPrintable(QString("%1 %2").arg(tpir).arg(fpir)));
        }
    }

    void thresholdAdaptsToEnrollment() {
        Model model = trainCalibratedModel(orl_, selectSamples(0, 5, 0, 5), {"auto"});
        for (int person = 5; person < 25; ++person) {
            std::vector<EnrollmentSample> faces;
            for (const int i : selectSamples(person, person + 1, 0, 5))
                faces.push_back({"", {orl_->samples[i].image->toFloatImage()}});
            model = enrollPerson(model, orl_->people[person], faces);
        }
        QCOMPARE(computeIdentificationRate(model, selectSamples(0, 25, 0, 5)), 1.0);
        QVERIFY(computeIdentificationRate(model, selectSamples(0, 25, 5, 10)) >= 0.6);
        QVERIFY(computeIdentificationRate(model, selectSamples(25, 40, 0, 10)) <= 0.05);
    }

    void identifyRejectsOutlierProbe() {
        const Model model = trainCalibratedModel(orl_, selectSamples(0, 30, 0, 5));
        const Indices nonMatedProbes = selectSamples(30, 40, 0, 10);
        QVERIFY(computeIdentificationRate(model, nonMatedProbes, [](const Image& face) -> Image { return face / 2; }) <=
                0.05);
        QVERIFY(computeIdentificationRate(model, nonMatedProbes, [](Image face) {
                    face.bottomRows(50).setZero();
                    return face;
                }) <= 0.05);
        QVERIFY(computeIdentificationRate(model, nonMatedProbes, [](const Image& face) {
                    return resizeImage(face.middleRows(10, 92), {92, 112});
                }) <= 0.05);
        QCOMPARE(computeIdentificationRate(model, nonMatedProbes,
                                           [](const Image& face) -> Image { return face.colwise().reverse(); }),
                 0.0);
    }

    void duplicateIdentityIsReportedAndIsolated() {
        Dataset doubled = *orl_;
        Indices samples = selectSamples(0, 2, 0, 5);
        samples.append_range(selectSamples(2, 3, 0, 10));
        samples.append_range(selectSamples(3, 6, 0, 5));
        for (int imageIndex = 0; imageIndex < 10; imageIndex += 2)
            doubled.samples[20 + imageIndex].person = 39;
        const Model model = trainCalibratedModel(std::make_shared<Dataset>(doubled), samples);
        VERIFY_CONTAINS(joinText(model.record.warnings, " "), "'s3' and 's40' have the same face");
        QVERIFY(computeIdentificationRate(model, selectSamples(3, 6, 5, 10)) >= 0.6);
        QVERIFY(trainCalibratedModel(orl_, selectSamples(0, 40, 0, 5)).record.warnings.empty());
    }

    void warnsAboutPhotosWithZeroOrTwoFaces() {
        Dataset photos = makeUncroppedDataset(selectSamples(0, 3, 0, 3));
        Image pair = photos.samples[0].image->toFloatImage();
        pair.block(60, 190, 112, 92) = orl_->samples[50].image->toFloatImage();
        photos.samples.push_back({"pair.png", std::make_shared<StoredImage>(pair), 0});
        photos.samples.push_back(
            {"wall.png", std::make_shared<StoredImage>(blurImage(Random(1).drawUniformMatrix(240, 320), 9)), 1});
        const Model model = trainCalibratedModel(std::make_shared<Dataset>(photos), listIncludedSamples(photos));
        VERIFY_CONTAINS(joinText(model.record.warnings, " "), "pair.png of 's1' shows 2 faces");
        VERIFY_CONTAINS(joinText(model.record.warnings, " "), "No face was found in wall.png");
        QVERIFY(!std::ranges::contains(model.gallery.getImages(), "wall.png", &GalleryImage::name));
        QVERIFY(!joinText(removePerson(model, "s2").record.warnings, " ").contains("wall.png"));
    }
};

FACEFACTOR_TEST(orl_open_set, OrlOpenSetTest);

} // namespace facefactor::test

#include "orl_open_set_test.moc"
