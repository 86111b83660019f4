#include "core/biometrics/enrollment.h"
#include "core/biometrics/face_identifier.h"
#include "core/data/demo_faces.h"
#include "core/experiment/training.h"
#include "core/io/models/fields.h"
#include "tests/support/test.h"

namespace facefactor::test {

class EnrollmentTest : public QObject {
    Q_OBJECT

    const Dataset faces_ = generateDemoFaces({6, 4, {32, 40}});

    static Model trainOn(const Dataset& dataset, const PipelineConfig& config) {
        PreprocessingCache cache(std::make_shared<const Dataset>(dataset));
        return planAndTrainModel(cache, listIncludedSamples(dataset), config, Monitor::silent(),
                                 {.isCalibrated = true});
    }

    /// All that a file would hold, without the timings.
    static std::pair<QJsonObject, ZipMembers> serialize(const Model& model) {
        ZipMembers arrays;
        QJsonObject manifest = stored::toManifest(model, arrays);
        manifest.remove("fit_seconds");
        manifest.remove("stages");
        return {manifest, arrays};
    }

private slots:
    void removalErasesAllPersonData_data() {
        QTest::addColumn<PipelineConfig>("config");
        QTest::newRow("gkbnnmf") << PipelineConfig{};
        QTest::newRow("pixels") << PipelineConfig{.method = "none", .augment = {"mirror"}};
        QTest::newRow("lda") << PipelineConfig{.method = "lda", .classifier = "svm"};
        QTest::newRow("descriptors") << PipelineConfig{"nmf", {{"projection", "robust"}, {"descriptor", "gradients"}}};
        QTest::newRow("reduced") << PipelineConfig{
            "nmf", {{"projection", "robust"}, {"descriptor", "gradients+lda:4"}}, {}, {"shift"}};
    }

    /// Two models that differ only in one person's images must be identical once that person is removed.
    void removalErasesAllPersonData() {
        QFETCH(PipelineConfig, config);
        constexpr int removed = 2;
        Dataset replaced = faces_;
        const Dataset others = generateDemoFaces({6, 4, {32, 40}, 99});
        for (std::size_t i = 0; i < replaced.samples.size(); ++i) {
            if (replaced.samples[i].person == removed)
                replaced.samples[i].image = others.samples[i].image;
        }
        const Model first = trainOn(faces_, config);
        const Model second = trainOn(replaced, config);
        QVERIFY(serialize(first) != serialize(second));

        const Model remaining = removePerson(first, faces_.people[removed]);
        QVERIFY(serialize(remaining) == serialize(removePerson(second, faces_.people[removed])));
        QCOMPARE(remaining.gallery.getImages().size(), 20U);
        for (const Sample& sample : faces_.samples) {
            const IdentificationResult result = FaceIdentifier(remaining).identify(sample.image->toFloatImage());
            const bool isIdentified =
                result.decision == Decision::Match &&
                remaining.gallery.getPeople()[result.getNearestPerson()] == faces_.people[sample.person];
            QCOMPARE(isIdentified, sample.person != removed);
        }
    }

    void removalLowersInfeasibleRank() {
        const Model model = trainOn(faces_, {"lda", {{"rank", "5"}}});
        QCOMPARE(removePerson(model, faces_.people[0]).gallery.getClassifierInput().features.rows(), 4);
    }

    /// One principal component ranks most probes wrongly, however well the comparator verifies them.
    void tpirEstimateAccountsForTheClassifier() {
        const Dataset all = generateDemoFaces({20, 10, {32, 40}});
        Dataset training = all;
        for (std::size_t i = 0; i < training.samples.size(); ++i)
            training.samples[i].isExcluded = i % 2 == 0;
        for (const char* rank : {"1", "4", "40"}) {
            const Model model = trainOn(training, {"pca", {{"rank", rank}}});
            double tpir = 0;
            for (std::size_t i = 0; i < all.samples.size(); i += 2) {
                const IdentificationResult result =
                    FaceIdentifier(model).identify(all.samples[i].image->toFloatImage());
                tpir +=
                    result.decision == Decision::Match && result.getNearestPerson() == all.samples[i].person ? 0.01 : 0;
            }
            const double estimate = model.threshold.estimateTpir().value();
            QVERIFY2(std::abs(estimate - tpir) < 0.15, qPrintable(QString("%1 for %2").arg(estimate).arg(tpir)));
        }
    }
};

FACEFACTOR_TEST(enrollment, EnrollmentTest);

} // namespace facefactor::test

#include "enrollment_test.moc"
