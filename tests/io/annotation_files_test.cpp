#include "core/data/attributes.h"
#include "core/io/experiments/experiment_file.h"
#include "core/io/projects/project_file.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

namespace facefactor::test {

/// --labels, --attributes and --image-dir, and how projects and experiment files keep the options of a dataset.
class AnnotationFilesTest : public QObject {
    Q_OBJECT

    SampleDirectory directory_{makeFaceFiles({"set/img/01.jpg", "set/img/02.jpg", "set/img/03.jpg"})};

    static std::string joinValues(const LoadedDataset& loaded, const char* attribute) {
        Strings values;
        for (int sample = 0; sample < std::ssize(loaded.dataset.samples); ++sample)
            values.push_back(getAttribute(loaded.dataset, sample, attribute));
        return joinText(values, ",");
    }

    [[nodiscard]] DatasetSource makeSource(const char* directory) const {
        const std::filesystem::path root = canonical(directory_.getPath()) / directory;
        return {root / "paths.txt",
                {.labelFile = root / "identity.txt",
                 .attributeFile = root / "attributes.txt",
                 .imageDirectory = root / "img",
                 .keepsUnlabeled = true,
                 .distinctSamples = Strings{"02.jpg"}}};
    }

private slots:
    void initTestCase() {
        directory_.writeFile("set/paths.txt", "03.jpg\nmissing.jpg\n01.jpg\n02.jpg\n");
        directory_.writeFile("set/identity.txt", "00.jpg 9\n01.jpg 101\n02.jpg 101\n03.jpg 102\n");
        directory_.writeFile("set/attributes.txt",
                             "4\nSmiling Eyeglasses \n00.jpg  1  1\n01.jpg -1 -1\n02.jpg  1 -1\n03.jpg  1  1\n");
    }

    void readsCelebALayout() {
        const auto identity = directory_.getPath("set/identity.txt");
        const auto attributes = directory_.getPath("set/attributes.txt");
        VERIFY_CONTAINS(getLoadError(identity), "--image-dir");
        for (const LoadedDataset& loaded :
             {loadDataset(identity, {.attributeFile = attributes, .imageDirectory = directory_.getPath("set/img")}),
              loadDataset(directory_.getPath("set/img"), {.labelFile = identity, .attributeFile = attributes}),
              loadDataset(directory_.getPath("set"), {.labelFile = identity, .attributeFile = attributes})}) {
            QCOMPARE(joinPersonNames(loaded), "101,101,102");
            QCOMPARE(joinValues(loaded, "Smiling"), "-1,1,1");
            QCOMPARE(joinValues(loaded, "Eyeglasses"), "-1,-1,1");
        }
    }

    void unkeyedLabelsFollowListOrder() {
        const auto labels = directory_.writeFile("labels.txt", "Al B\nCy\nDi\nAl B\n");
        QCOMPARE(joinPersonNames(loadDataset(directory_.getPath("set/paths.txt"),
                                             {.labelFile = labels, .imageDirectory = directory_.getPath("set/img")})),
                 "Al B,Di,Al B");
        VERIFY_CONTAINS(getLoadError(directory_.getPath("set/img"), {.labelFile = labels}), "4 rows for 3 samples");
        const SampleDirectory unpadded(makeFaceFiles({"1.pgm", "2.pgm", "9.pgm", "10.pgm"}));
        VERIFY_CONTAINS(getLoadError(unpadded.getPath(), {.labelFile = labels}), "Add a column with each image's path");
    }

    void keyedLabelsMayCoverSubset() {
        const auto labels = directory_.writeFile("labels.csv", "person;file\r\nAl;C:\\data\\img\\03.jpg\r\nCy;01\r\n");
        const LoadedDataset loaded = loadDataset(directory_.getPath("set/img"), {.labelFile = labels});
        QCOMPARE(joinPersonNames(loaded), "Cy,Al");
        VERIFY_CONTAINS(getSkipReason(loaded, "02.jpg"), "label file");
        VERIFY_CONTAINS(getLoadError(directory_.getPath("set/img"),
                                     {.labelFile = directory_.writeFile("labels.csv", "01.jpg,a\n01.jpg,b\n")}),
                        "Line 2");
    }

    void attributesJoinByPerson() {
        ReadOptions options{.labelFile = directory_.getPath("set/identity.txt"),
                            .attributeFile = directory_.writeFile("people.csv", "Wer,sex\n100,f\n102,m\n101,f\n")};
        QCOMPARE(joinValues(loadDataset(directory_.getPath("set/img"), options), "sex"), "f,f,m");
        options.attributeFile = directory_.writeFile("people.csv", "person,sex\n102,m\n");
        VERIFY_CONTAINS(loadDataset(directory_.getPath("set/img"), options).dataset.warnings.at(0),
                        "no attributes for 2 images");
        options.attributeFile = directory_.writeFile("people.csv", "person,sex\nZoe,f\n");
        VERIFY_CONTAINS(getLoadError(directory_.getPath("set/img"), options), "names no person or image");
    }

    void experimentFilePreservesReadOptions() {
        ExperimentFile file{.dataset = makeSource("set"),
                            .testSet =
                                DatasetSource{canonical(directory_.getPath()) / "a.npy",
                                              {.hasFeatureVectors = false, .sampleAxis = "last", .divisor = 0.1F}}};
        const std::string text = toToml(file, directory_.getPath());
        VERIFY_CONTAINS(text, "labels = \"set/identity.txt\"");
        const ExperimentFile parsed = parseExperiment(text, directory_.getPath());
        QVERIFY(parsed.dataset == file.dataset && parsed.testSet == file.testSet);
    }

    void legacyExperimentFileUsesFirstGuessVersion() {
        const SampleDirectory directory(
            makeFaceFiles({"faces/Ada_Moor.jpg", "faces/Ada_Stone.jpg", "faces/Ben_Ford.jpg", "faces/Ben_Hill.jpg"}));
        const auto countPeople = [&](const std::string& text) {
            return loadExperimentDataset(parseExperiment(text, directory.getPath()), Monitor::silent())->people.size();
        };
        const std::string stored = "seed = 1\n\n[dataset]\npath = \"faces\"\n\n[protocol]\ntrain-per-person = "
                                   "1\nrepeats = 1\n\n[[method]]\nid = \"nmf\"\n";
        QCOMPARE(countPeople(stored), 2U);
        QCOMPARE(countPeople(toToml(parseExperiment(stored, directory.getPath()), directory.getPath())), 2U);
        QCOMPARE(countPeople("[dataset]\npath = \"faces\"\n"), 4U);
    }

    void movedProjectPreservesReadOptions() {
        copy(directory_.getPath("set"), directory_.getPath("before"), std::filesystem::copy_options::recursive);
        const DatasetSource source = makeSource("before");
        const Edits edits{{"01.jpg", {.isDistinct = true}}};
        const auto loaded = std::make_shared<const LoadedDataset>(loadDataset(source.path, source.options));
        QVERIFY(diffEdits(loaded->dataset, applySampleEdits(loaded->dataset, edits)) == edits);
        saveProject({.datasets = {{source, loaded}}, .openDataset = 0, .edits = edits},
                    directory_.getPath("before/a.ffproject"));
        rename(directory_.getPath("before"), directory_.getPath("after"));
        const auto [project, problems] = loadProject(directory_.getPath("after/a.ffproject"), Monitor::silent());
        QCOMPARE(problems, Strings{});
        QVERIFY(project.datasets.at(0).source == makeSource("after") && project.edits == edits);
        QCOMPARE(joinPersonNames(*project.datasets.at(0).loaded), "102,101,101");
    }
};

FACEFACTOR_TEST(annotation_files, AnnotationFilesTest);

} // namespace facefactor::test

#include "annotation_files_test.moc"
