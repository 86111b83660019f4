#include "core/base/cancellation.h"
#include "core/data/attributes.h"
#include "core/io/datasets/image_collector.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

#include <QScopeGuard>

#include <clocale>

namespace facefactor::test {

/// Directories, and the same files in archives.
class DirectoryReaderTest : public QObject {
    Q_OBJECT

    static NamedFiles makeManyFaceFiles() {
        QStringList names;
        for (int i = 0; i < 120; ++i)
            names << QString("s%1/%2.pgm").arg(i / 10).arg(i % 10);
        return makeFaceFiles(names);
    }

private slots:
    void infersLabelsFromPaths_data() {
        QTest::addColumn<QString>("names");
        QTest::addColumn<QString>("people");
        QTest::addColumn<QString>("pattern");
        const auto addRow = [](const char* title, const char* names, const char* people, const char* pattern) {
            QTest::newRow(title) << names << people << pattern;
        };
        addRow("folders", "s10/1.pgm|s2/10.PGM|s2/9", "s2,s2,s10", "{person}/*");
        addRow("wrapped", "att/faces/s1/1.pgm|att/faces/s2/1.pgm|preview.png", "s1,s2", "*/*/{person}/*");
        addRow("numbered", "1/a.pgm|2/a.pgm", "1,2", "{person}/*");
        addRow("scripts", "José Ñ/é 1.pgm|山田/写真.pgm|Иван/1.pgm", "José Ñ,Иван,山田", "{person}/*");
        addRow("one person", "faces/alice/1.pgm|faces/alice/2.pgm", "alice,alice", "*/{person}/*");
        addRow("train and test", "train/a/1.pgm|train/b/1.pgm|test/a/1.pgm", "a,a,b", "*/{person}/*");
        addRow("sessions", "a/day/1.pgm|a/night/1.pgm|b/day/1.pgm", "a,a,b", "{person}/*");
        addRow("groups", "x/a/1|x/b/1|x/c/1|x/d/1|x/e/1|y/a/1|y/b/1|y/c/1", "a,b,c,d,e,a,b,c", "*/{person}/*");
        addRow("flat parts", "train/a_1.png|train/b_1.png|test/a_2.png|test/b_2.png", "a,b,a,b", "{person}_#");
        addRow("Yale", "subject01.gif|subject01.sad|subject02.sad|subject02.glasses.gif",
               "subject01,subject01,subject02,subject02", "{person}.*");
        addRow("JAFFE", "KA.AN1.39.tiff|KA.HA2.30.tiff|YM.AN1.61.tiff|YM.SA1.55.tiff", "KA,KA,YM,YM", "{person}.*");
        addRow("AR", "m-001-01.bmp|m-001-02.bmp|w-001-01.bmp|w-001-02.bmp", "m-001,m-001,w-001,w-001", "{person}-#");
        addRow("COIL", "obj1__0.png|obj1__5.png|obj10__0.png|obj2__0.png|obj2__5.png", "obj1,obj1,obj2,obj2,obj10",
               "{person}__*");
        addRow("LFW", "Al_Bo_0001.jpg|Al_Bo_0002.jpg|Al_Cy_0001.jpg|Di_Ed_0001.jpg", "Al_Bo,Al_Bo,Al_Cy,Di_Ed",
               "{person}_#");
        addRow("numbered word", "s1_sad_1.png|s1_sad_2.png|s1_wink_1.png|s2_sad_1.png|s2_sad_2.png", "s1,s1,s1,s2,s2",
               "{person}_*");
        addRow("OpenCV", "User.1.1.jpg|User.1.2.jpg|User.2.1.jpg|User.2.2.jpg", "1,1,2,2", "*.{person}.*");
        addRow("Windows", "Al B (1).jpg|Al B (2).jpg|Cy (1).jpg|Cy (2).jpg", "Al B,Al B,Cy,Cy", "{person} (#)");
        addRow("one each", "subject01.sad|subject02.sad|subject03.sad", "subject01,subject02,subject03", "{person}.*");
        addRow("first and last", "Ada_Moor.jpg|Ada_Stone.jpg|Ben_Ford.jpg|Ben_Hill.jpg|Cleo_Park.jpg",
               "Ada_Moor,Ada_Stone,Ben_Ford,Ben_Hill,Cleo_Park", "{person}");
        addRow("first, last and 1", "Ada_Moor_1.jpg|Ada_Stone_1.jpg|Ben_Ford_1.jpg|Ben_Hill_1.jpg",
               "Ada_Moor,Ada_Stone,Ben_Ford,Ben_Hill", "{person}_#");
        addRow("conditions", "ada_happy.jpg|ada_sad.jpg|ben_happy.jpg|ben_wink.jpg", "ada,ada,ben,ben", "{person}_*");
        addRow("one file each", "Ada Moor.jpg|Ada Stone.jpg|José Ñu.jpg", "Ada Moor,Ada Stone,José Ñu", "{person}");
        addRow("views of one person", "faces/ada/front.jpg|faces/ada/left.jpg", "ada,ada", "*/{person}/*");
        addRow("first unnumbered", "Ada.jpg|Ada_1.jpg|Ada_2.jpg|Ben.jpg|Ben_1.jpg|Cleo.jpg", "Ada,Ada,Ada,Ben,Ben,Cleo",
               "{person}_#|{person}");
        addRow("Windows, unnumbered", "Al B (2).jpg|Al B.jpg|Cy (2).jpg|Cy.jpg", "Al B,Al B,Cy,Cy",
               "{person} (#)|{person}");
        addRow("albums", "IMG_20.jpg|Photos from 2019/IMG_1.jpg|Photos from 2019/IMG_2.jpg|Rome/IMG_3.jpg", ",,,", "");
        addRow("demographics",
               "20_0_0_201701001200.jpg|20_1_1_201701011200.jpg|27_0_1_201701041200.jpg|27_1_0_201701031200.jpg", ",,,",
               "{age}_{sex}_{group}_*");
        addRow("no labels", "image_0001.jpg|image_0012.jpg|image_0023.jpg", ",,", "");
        addRow("camera", "IMG_20240101_1.jpg|IMG_20240101_2.jpg|IMG_20240302_1.jpg|IMG_20240302_2.jpg", ",,,", "");
    }
    void infersLabelsFromPaths() {
        QFETCH(QString, names);
        QFETCH(QString, people);
        QFETCH(QString, pattern);
        const NamedFiles files = makeFaceFiles(names.split('|'));
        const SampleDirectory directory(files);
        const LoadedDataset loaded = loadDataset(directory.getPath());
        QCOMPARE(joinPersonNames(loaded), people);
        QCOMPARE(QString::fromStdString(loaded.resolvedOptions.namePattern.value_or("none")), pattern);
        QCOMPARE(loaded.dataset.samples.size() + loaded.dataset.skipped.size(), files.size());
        QCOMPARE(computeFingerprint(loadDataset(directory.getPath(), loaded.resolvedOptions).dataset),
                 computeFingerprint(loaded.dataset));

        SampleDirectory archives;
        for (const char* name : {"a.zip", "a.tar", "a.tar.gz", "a.tar.bz2"}) {
            const LoadedDataset packed = loadDataset(archives.writeArchive(name, files));
            QCOMPARE(computeFingerprint(packed.dataset), computeFingerprint(loaded.dataset));
            QCOMPARE(packed.dataset.samples.back().name, loaded.dataset.samples.back().name);
        }
    }

    void appliesExplicitNamePattern() {
        const SampleDirectory directory(
            makeFaceFiles({"a_sad_1.png", "a_sad_2.png", "b_sad_1.png", "b_wink_1.png", "logo.png"}));
        const LoadedDataset loaded = loadDataset(directory.getPath(), {.namePattern = " *_{person}_# "});
        QCOMPARE(joinPersonNames(loaded), "sad,sad,sad,wink");
        VERIFY_CONTAINS(getSkipReason(loaded, "logo.png"), "does not match");
        QCOMPARE(std::ranges::count(loaded.namePatterns, "{person}_*"), 1);
        QVERIFY(loadDataset(directory.getPath(), {.namePattern = ""}).dataset.people.empty());
        VERIFY_CONTAINS(getLoadError(directory.getPath(), {.namePattern = "(.*)_"}), "must have {person} once");
        VERIFY_CONTAINS(getLoadError(directory.getPath(), {.namePattern = "{person}-#"}), "a_sad_1.png");
    }

    void patternMayHoldAttributesAlone() {
        const Dataset dataset =
            loadDataset(SampleDirectory(makeFaceFiles({"20_a.png", "31_b.png", "logo.png"})).getPath(),
                        {.namePattern = "{age}_*"})
                .dataset;
        QVERIFY(dataset.people.empty());
        QCOMPARE(dataset.samples.size(), 3U);
        QCOMPARE(listAttributeValues(dataset, "age"), (Strings{"20", "31"}));
    }

    void onlyDirectoryLabelsAreConfirmed() {
        SampleDirectory directory(makeFaceFiles({"a/1.pgm", "a/2.pgm", "b/1.pgm"}));
        QVERIFY(!loadDataset(directory.getPath()).dataset.hasUnconfirmedLabels);
        directory.writeFile("loose.pgm", makeFaceFile(9));
        const LoadedDataset loaded = loadDataset(directory.getPath(), {.keepsUnlabeled = true});
        QCOMPARE(joinPersonNames(loaded), "a,a,b,");
        QVERIFY(loaded.dataset.hasUnconfirmedLabels);
        QVERIFY(!loadDataset(directory.getPath(), loaded.resolvedOptions).dataset.hasUnconfirmedLabels);
    }

    void reportsSkippedFiles() {
        const QByteArray face = makeFaceFile(7);
        const std::vector<std::tuple<QString, QByteArray, const char*>> extras{
            {".DS_Store", "Bud1", "hidden"},
            {"s1/._1.pgm", face, "hidden"},
            {"s1/Thumbs.db", face, "system"},
            {"README", "Faces", "not an image"},
            {"logs/WS_FTP.LOG", "sent", "not an image"},
            {"s1/yaleB01_P00_Ambient.pgm", makeFaceFile(1, {64, 48}), "ambient"},
            {"s2/3.pgm.bad", face, "bad"},
            {"s2/empty.pgm", "", "empty"},
            {"s2/short.pgm", face.chopped(1), "cut off"},
            {"cover.pgm", face, "person's folder"}};
        NamedFiles files = makeFaceFiles({"s1/1.pgm", "s2/1.pgm", "__MACOSX/s1/1.pgm"});
        for (const auto& [name, bytes, reason] : extras)
            files.emplace_back(name, bytes);
        const SampleDirectory directory(files);
        SampleDirectory archives;
        for (const auto& path : {directory.getPath(), archives.writeArchive("faces.zip", files)}) {
            const LoadedDataset loaded = loadDataset(path);
            QCOMPARE(joinPersonNames(loaded), "s1,s2");
            QCOMPARE(loaded.dataset.skipped.size(), extras.size() + 1);
            for (const auto& [name, bytes, reason] : extras)
                VERIFY_CONTAINS(getSkipReason(loaded, name.toStdString()), reason);
        }
    }

    void followsLinksButNotLoops() {
        const SampleDirectory directory(makeFaceFiles({"set/a/1.pgm", "elsewhere/1.pgm"}));
        create_directory_symlink(directory.getPath("elsewhere"), directory.getPath("set/b"));
        create_directory_symlink(directory.getPath(), directory.getPath("set/a/up"));
        create_symlink(directory.getPath("gone.pgm"), directory.getPath("set/a/2.pgm"));
        const LoadedDataset loaded = loadDataset(directory.getPath("set/"));
        QCOMPARE(joinPersonNames(loaded), "a,b");
        QCOMPARE(loaded.dataset.name, "set");
        VERIFY_CONTAINS(getSkipReason(loaded, "a/up"), "link");
        VERIFY_CONTAINS(getSkipReason(loaded, "a/2.pgm"), "does not exist");
    }

    void nonUtf8DirectoryNamesStayDistinct() {
        const SampleDirectory directory(makeFaceFiles({"a/1.pgm", "b/1.pgm"}));
        rename(directory.getPath("a"), directory.getPath() / "Jos\xE9");
        rename(directory.getPath("b"), directory.getPath() / "Jos\xE8");
        QCOMPARE(joinPersonNames(loadDataset(directory.getPath())), "Jos%E8,Jos%E9");
    }

    void readsZipNamesInAnyLocale() {
        const std::string outer = std::setlocale(LC_ALL, nullptr);
        const auto restore = qScopeGuard([&] { std::setlocale(LC_ALL, outer.c_str()); });
        SampleDirectory directory;
        QVERIFY(std::setlocale(LC_ALL, "C.UTF-8") != nullptr);
        const auto path = directory.writeArchive("a.zip", makeFaceFiles({"Zoë/1.pgm", "山田/1.pgm"}));
        std::setlocale(LC_ALL, "C");
        QCOMPARE(joinPersonNames(loadDataset(path)), "Zoë,山田");
    }

    void workingSizeDefaultsToMostCommonSize() {
        const SampleDirectory directory({{"a/1", makeFaceFile(1, {1024, 512})},
                                         {"a/2", makeFaceFile(2, {20, 30})},
                                         {"b/1", makeFaceFile(3, {20, 30})},
                                         {"b/2", makeFaceFile(4, {8, 8})}});
        const Dataset dataset = loadDataset(directory.getPath()).dataset;
        QCOMPARE(dataset.workingSize, (ImageSize{20, 30}));
        QCOMPARE(dataset.samples[0].originalSize, (ImageSize{1024, 512}));
        QCOMPARE(dataset.samples[0].image->getSize(), (ImageSize{512, 256}));
        QCOMPARE(loadDataset(directory.getPath(), {.workingSize = ImageSize{9, 7}}).dataset.workingSize,
                 (ImageSize{9, 7}));
        VERIFY_CONTAINS(getLoadError(directory.getPath(), {.workingSize = ImageSize{9000, 7000}}), "working size");
        QCOMPARE_LE(computePixelBudget(20000) * 20000, 1 << 29);
    }

    void rejectsNonDatasetPaths() {
        SampleDirectory directory;
        VERIFY_CONTAINS(getLoadError(directory.getPath()), "holds no images");
        VERIFY_CONTAINS(getLoadError(directory.getPath("none")), "does not exist");
        VERIFY_CONTAINS(getLoadError(directory.writeFile("in/a.mat", "MATLAB").parent_path()), "open that file itself");
        VERIFY_CONTAINS(getLoadError(directory.writeFile("a.png", makeFaceFile(1))), "single image");
        VERIFY_CONTAINS(getLoadError(directory.writeFile("a.csv", "")), "is empty");
        VERIFY_CONTAINS(getLoadError(directory.writeFile("a.xlsx", "PK\x03\x04")), "as CSV");
        VERIFY_CONTAINS(getLoadError(directory.writeFile("a.bin", QByteArray(99, '\0'))), "not a dataset");
        VERIFY_CONTAINS(getLoadError(directory.writeFile("page.zip", "<html>Not found</html>")), "not a zip");
        VERIFY_CONTAINS(captureError([] { checkFileCount(500'001); }).what(), "limit");
    }

    void rejectsTruncatedArchives() {
        SampleDirectory directory;
        for (const char* name : {"a.zip", "a.tar", "a.tar.gz"}) {
            const auto path = directory.writeArchive(name, makeManyFaceFiles());
            resize_file(path, file_size(path) / 2 + 1);
            VERIFY_CONTAINS(getLoadError(path), "cut off");
        }
    }

    void rejectsOversizedArchiveFromHeader() {
        SampleDirectory directory;
        QFile tar(directory.writeArchive("a.tar", makeFaceFiles({"a/1.pgm"})));
        QVERIFY(tar.open(QIODevice::ReadOnly));
        QByteArray bytes = tar.readAll();
        bytes.replace(124, 12, "777777777777").replace(148, 8, "        ");
        const int checksum = std::accumulate(bytes.begin(), bytes.begin() + 512, 0);
        bytes.replace(148, 7, QByteArray::number(checksum, 8).rightJustified(6, '0').append('\0'));
        VERIFY_CONTAINS(getLoadError(directory.writeFile("huge.tar", bytes)), "more than 50 GB");
    }

    void archiveEntriesAreNotExtractedToDisk() {
        SampleDirectory directory;
        create_directory(directory.getPath("in"));
        const auto path =
            directory.writeArchive("in/a.tar", makeFaceFiles({"./a/1.pgm", "b\\1.pgm", "../c/1.pgm", "a/1.pgm"}));
        const LoadedDataset loaded = loadDataset(path, {.namePattern = "{person}/#"});
        QCOMPARE(joinPersonNames(loaded), "a,b");
        VERIFY_CONTAINS(getSkipReason(loaded, "a/1.pgm"), "same name");
        QCOMPARE(std::distance(std::filesystem::recursive_directory_iterator(directory.getPath()), {}), 2);
    }

    void readerEmitsPreviewAndIsCancelable() {
        struct CancelingMonitor : Monitor {
            std::stop_source stop;
            std::atomic<int> reports{0};
            void onProgress(const std::string& /*activity*/, double fraction) override {
                ++reports;
                if (fraction > 0.4)
                    stop.request_stop();
            }
        };
        const SampleDirectory directory(makeManyFaceFiles());
        SampleDirectory archives;
        for (const auto& path : {directory.getPath(), archives.writeArchive("a.tar.gz", makeManyFaceFiles())}) {
            CancelingMonitor monitor;
            const CancellationScope scope(monitor.stop.get_token());
            std::vector<std::vector<Sample>> previews;
            bool wasCanceled = false;
            try {
                readDataset({path}, monitor, [&](std::vector<Sample> first) { previews.push_back(std::move(first)); });
            } catch (const OperationCanceled&) {
                wasCanceled = true;
            }
            QVERIFY(wasCanceled);
            QCOMPARE_GT(monitor.reports.load(), 40);
            QCOMPARE(previews.size(), 1U);
            QCOMPARE(std::ssize(previews[0]), previewSampleCount);
            QVERIFY(previews[0][0].image->toByteImage() == makeFacePixels(0));
        }
    }
};

FACEFACTOR_TEST(directory_reader, DirectoryReaderTest);

} // namespace facefactor::test

#include "directory_reader_test.moc"
