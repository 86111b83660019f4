#include "core/data/demo_faces.h"
#include "core/experiment/run.h"
#include "tests/support/test.h"

namespace facefactor {

class DemoFacesTest : public QObject {
    Q_OBJECT

private slots:
    void matchesOptionsAndIsMarkedSynthetic() {
        const Dataset faces = generateDemoFaces({.personCount = 11, .imagesPerPerson = 2, .size = {24, 30}});
        QVERIFY(faces.isSynthetic);
        QCOMPARE(faces.samples.size(), 22);
        QCOMPARE(faces.people.front(), "Synthetic 1");
        QCOMPARE(getPersonName(faces, 21), "Synthetic 11");
        QCOMPARE(toText(faces.samples.back().image->getSize()), "24x30");
        QVERIFY(findDuplicateGroups(faces).empty());
    }

    void isDeterministicForSeed() {
        QCOMPARE(computeFingerprint(generateDemoFaces({.personCount = 3})),
                 computeFingerprint(generateDemoFaces({.personCount = 3})));
        QVERIFY(computeFingerprint(generateDemoFaces({.personCount = 3})) !=
                computeFingerprint(generateDemoFaces({.personCount = 3, .seed = 2})));
    }

    void pcaAccuracyIsInExpectedRange() {
        const Run run = evaluate(std::make_shared<const Dataset>(generateDemoFaces()), {.method = "pca"},
                                 {.split = {.repeatCount = 5}}, Monitor::silent());
        const double accuracy = run.summary.cmc.front();
        QVERIFY2(accuracy > 0.8 && accuracy < 0.99, qPrintable(QString::number(accuracy)));
    }
};

FACEFACTOR_TEST(demo_faces, DemoFacesTest);

} // namespace facefactor

#include "demo_faces_test.moc"
