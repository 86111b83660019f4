#include "core/data/attributes.h"
#include "core/data/predefined_splits.h"
#include "core/experiment/breakdown.h"
#include "core/io/datasets/split_variables.h"
#include "core/io/storage/mat_writer.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

using namespace facefactor;

class AttributesTest : public QObject {
    Q_OBJECT

    static std::string joinAttributeValues(const Dataset& dataset, const char* name) {
        Strings values;
        for (int i = 0; i < std::ssize(dataset.samples); ++i)
            values.push_back(getAttribute(dataset, i, name));
        return joinText(values, " ");
    }

    static void writeSplit(const std::filesystem::path& path, const std::vector<float>& train,
                           const std::vector<float>& tested) {
        MatWriter file;
        file.addMatrix("trainIdx", Vector::Map(train.data(), std::ssize(train)));
        if (!tested.empty())
            file.addMatrix("testIdx", Vector::Map(tested.data(), std::ssize(tested)).transpose());
        file.write(path);
    }

private slots:
    void attributesComeFromDirectoriesPatternsAndColumns() {
        test::SampleDirectory directory(test::makeFaceFiles(
            {"test/ada/left_1.pgm", "test/bob/front_1.pgm", "train/ada/front_2.pgm", "train/bob/left_2.pgm"}));
        const Dataset byDirectories = test::loadDataset(directory.getPath()).dataset;
        QCOMPARE(joinAttributeValues(byDirectories, "folder"), "test test train train");
        QCOMPARE(findEmbeddedSplit(byDirectories), (Split{{2, 3}, {0, 1}}));
        QCOMPARE(joinAttributeValues(test::loadDataset(directory.getPath(), {"*/{person}/{Pose}_#"}).dataset, "pose"),
                 "left front front left");

        const auto list = directory.writeFile(
            "list.csv",
            "file;age;person;is_train\r\ntest/ada/left_1.pgm;30;Ada;TRUE\r\ntest/bob/front_1.pgm;4;Bob;1\r\n"
            "train/ada/front_2.pgm;;Ada;0\r\ntrain/bob/left_2.pgm;30;Bob;false\r\n");
        const Dataset listed = test::loadDataset(list).dataset;
        QCOMPARE(listAttributeValues(listed, "age"), (Strings{"4", "30"}));
        // The list's column overrides the train and test directories.
        QCOMPARE(findEmbeddedSplit(listed), (Split{{0, 1}, {2, 3}}));
        VERIFY_CONTAINS(test::captureError([&] { findAttribute(listed, "pose", ""); }).what(),
                        "Choose from: age, is_train");
    }

    void extendedYaleBSubsetsMatchPublishedSizes() {
        QStringList names;
        for (const QString& light :
             QString("000E+00 000E+20 000E+45 000E+90 000E-20 000E-35 005E+10 005E-10 010E+00 010E-20 015E+20 020E+10 "
                     "020E-10 020E-40 025E+00 035E+15 035E+40 035E+65 035E-20 050E+00 050E-40 060E+20 060E-20 070E+00 "
                     "070E+45 070E-35 085E+20 085E-20 095E+00 110E+15 110E+40 110E+65 110E-20 120E+00 130E+20")
                 .split(' ')) {
            for (const QChar side : QString(light.startsWith("000") ? "+" : "+-"))
                names << QString("yaleB01/yaleB01_P00A%1%2.pgm").arg(side).arg(light);
        }
        const Dataset dataset = test::loadDataset(test::SampleDirectory(test::makeFaceFiles(names)).getPath()).dataset;
        std::vector<int> sizes;
        for (const ValueAccuracy& subset :
             computeAccuracyByAttribute(dataset, std::vector(64, ErrorCounts{1, 0}), "subset"))
            sizes.push_back(subset.testCount);
        QCOMPARE(sizes, (std::vector{7, 12, 12, 14, 19}));
        QCOMPARE(listAttributeValues(dataset, "azimuth").front(), "-130");
    }

    void splitFilesInferIndexBase() {
        const test::SampleDirectory directory(
            test::makeFaceFiles({"faces/a/1.pgm", "faces/a/2.pgm", "faces/a/3.pgm", "faces/b/1.pgm", "faces/b/2.pgm"}));
        const Dataset dataset = test::loadDataset(directory.getPath("faces")).dataset;
        const auto loadSplits = [&](const char* name) {
            return makeSplits(dataset, {.type = SplitType::Files, .listed = readSplitFiles(directory.getPath(name))},
                              1);
        };
        writeSplit(directory.getPath("2.mat"), {4, 1}, {2, 3, 5});
        writeSplit(directory.getPath("10.mat"), {0, 3}, {4});
        writeSplit(directory.getPath("11.mat"), {0, 1, 0, 0, 1}, {});
        QCOMPARE(loadSplits(""), (std::vector<Split>{{{0, 3}, {1, 2, 4}}, {{0, 3}, {4}}, {{1, 4}, {0, 2, 3}}}));
        writeSplit(directory.getPath("bad.mat"), {1, 4}, {4, 5});
        VERIFY_CONTAINS(test::captureError([&] { loadSplits("bad.mat"); }).what(), "image 4 twice");
        writeSplit(directory.getPath("bad.mat"), {1, 4}, {6});
        VERIFY_CONTAINS(test::captureError([&] { loadSplits("bad.mat"); }).what(), "another dataset");
    }

    void sideLightExplainsNmfErrorsOnYaleB() {
        if (test::getFaceDataDirectory().empty())
            QSKIP("Set FACEFACTOR_DATA to run the tests on real faces.");
        const auto faces = std::make_shared<const Dataset>(
            test::loadDataset(test::getFaceDataDirectory() / "mat/YaleB_32x32.mat").dataset);
        const auto tallies = countErrorsBySample(*faces, evaluate(faces, {"nmf"}, {}, Monitor::silent()).splits);
        QCOMPARE(findSignificantAttribute(*faces, tallies), attribute::sideLight);
        const auto rows = computeAccuracyByAttribute(*faces, tallies, attribute::sideLight);
        QCOMPARE_GT(rows.front().accuracy, rows.back().accuracy + 0.2);
    }
};

FACEFACTOR_TEST(attributes, AttributesTest);

#include "attributes_test.moc"
