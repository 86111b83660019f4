#include "core/base/random.h"
#include "core/data/edits.h"
#include "core/io/dataset_reader.h"
#include "core/io/downloads/known_downloads.h"
#include "core/report/exploration/sample_flags.h"
#include "tests/support/test.h"

namespace facefactor {

class ExploreRealFacesTest : public QObject {
    Q_OBJECT

    static Dataset read(const char* name) {
        return readDataset({test::getFaceDataDirectory() / name}, Monitor::silent()).dataset;
    }

private slots:
    void initTestCase() { SKIP_WITHOUT_REAL_FACES(); }

    void orlMatchesExpectedDigest() {
        QVERIFY(makeOrlDownload().files.front().isValid(test::getFaceDataDirectory() / "orl"));
    }

    void yaleHasNineDuplicatePairs() {
        const auto flags = flagSamples(read("yale"), {});
        QCOMPARE(std::ranges::count_if(flags, [](const SampleFlags& each) { return each.duplicate.has_value(); }), 18);
    }

    void detectsInjectedLabelErrors_data() {
        QTest::addColumn<QByteArray>("name");
        QTest::addColumn<double>("minRecall");
        QTest::newRow("ORL") << QByteArray("orl") << 0.65;
        QTest::newRow("Extended Yale B") << QByteArray("mat/YaleB_32x32.mat") << 0.85;
    }

    void detectsInjectedLabelErrors() {
        QFETCH(QByteArray, name);
        QFETCH(double, minRecall);
        const Dataset clean = read(name.constData());
        const NeighborIndices lookalikes = findLabelCheckNeighbors(clean);
        const auto falsePositiveCount =
            std::ranges::count_if(flagSamples(clean, lookalikes),
                                  [](const SampleFlags& each) { return each.conflictingNeighbor.has_value(); });
        constexpr int trials = 150;
        const int people = static_cast<int>(clean.people.size());
        Random random(1);
        int found = 0;
        Indices selected = random.drawPermutation(std::ssize(clean.samples));
        selected.resize(trials);
        for (const int sample : selected) {
            const int wrong = (clean.samples[sample].person + 1 + random.uniformInt(people - 1)) % people;
            const Dataset planted =
                applySampleEdits(clean, {{clean.samples[sample].name, {.person = clean.people[wrong]}}});
            found += flagSamples(planted, lookalikes)[sample].conflictingNeighbor ? 1 : 0;
        }
        qInfo("%d of %d found; %td of %zu right labels doubted", found, trials, falsePositiveCount,
              clean.samples.size());
        QVERIFY(found >= minRecall * trials);
        QVERIFY(falsePositiveCount * 50 <= std::ssize(clean.samples));
    }
};

FACEFACTOR_TEST(explore_real_faces, ExploreRealFacesTest);

} // namespace facefactor

#include "explore_real_faces_test.moc"
