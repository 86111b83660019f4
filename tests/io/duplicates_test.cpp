#include "core/data/demo_faces.h"
#include "core/data/split.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

#include <QBuffer>

#include <set>

namespace facefactor::test {

class DuplicatesTest : public QObject {
    Q_OBJECT

    const Dataset faces_ = generateDemoFaces({4, 5});

    [[nodiscard]] NamedFiles makeFiles(const QString& extension,
                                       const std::function<QByteArray(const QImage&)>& save) const {
        NamedFiles files;
        for (const Sample& sample : faces_.samples)
            files.emplace_back(QString("p%1/%2_%3").arg(sample.person).arg(files.size()).arg(extension),
                               save(toGrayQImage(sample.image->toByteImage())));
        return files;
    }

    [[nodiscard]] NamedFiles makeOriginals() const {
        return makeFiles("original.png", [](const QImage& image) { return encodeImage(image, "png"); });
    }

    [[nodiscard]] NamedFiles makeCopies(int width, const char* format) const {
        return makeFiles(QString("%1.%2").arg(width).arg(format), [=](const QImage& image) {
            QBuffer file;
            image.scaledToWidth(width, Qt::SmoothTransformation).save(&file, format, 70);
            return file.data();
        });
    }

private slots:
    void resizedCopiesJoinDuplicateGroup() {
        NamedFiles files = makeOriginals();
        for (const NamedFiles& more :
             {makeCopies(64, "jpeg"), makeCopies(32, "png"), makeCopies(45, "jpeg"), makeCopies(100, "png")})
            files.append_range(more);
        const Dataset dataset = loadDataset(SampleDirectory(files).getPath()).dataset;
        const auto getPhotoName = [&](int i) { return splitText(dataset.samples[i].name, '_').front(); };
        const auto groups = findDuplicateGroups(dataset);
        QCOMPARE(groups.size(), faces_.samples.size());
        for (const Indices& group : groups)
            QCOMPARE(std::ranges::count(group, getPhotoName(group.front()), getPhotoName), 5);
        for (const Split& split : makeSplits(dataset, {.count = 3, .repeatCount = 5}, 1)) {
            for (const int tested : split.test)
                QCOMPARE(std::ranges::count(split.train, getPhotoName(tested), getPhotoName), 0);
        }
    }

    void smallCopiesDoNotJoinDifferentPhotos() {
        NamedFiles files;
        for (const Sample& sample : generateDemoFaces({4, 1, {256, 240}}).samples) {
            for (const int expression : {0, 1, 2}) {
                // A dark line for the mouth, at another height in each photo.
                ByteImage pixels = sample.image->toByteImage();
                pixels.block(162 + 6 * expression, 104, 4, 48) /= 4;
                for (const int width : {256, 64, 32})
                    files.emplace_back(
                        QString("p%1/%2_%3.jpg").arg(sample.person).arg(expression).arg(width),
                        encodeImage(toGrayQImage(pixels).scaledToWidth(width, Qt::SmoothTransformation), "jpeg"));
            }
        }
        const Dataset dataset = loadDataset(SampleDirectory(files).getPath()).dataset;
        const auto getPhotoName = [&](int i) { return splitText(dataset.samples[i].name, '_').front(); };
        const auto groups = findDuplicateGroups(dataset);
        QCOMPARE(groups.size(), 12U);
        for (const Indices& group : groups)
            QCOMPARE(std::ranges::count(group, getPhotoName(group.front()), getPhotoName), 3);
    }

    void distinctSampleLeavesDuplicateGroup() {
        const SampleDirectory directory(
            {{"a/1.pgm", makeFaceFile(1)}, {"a/2.pgm", makeFaceFile(1)}, {"a/3.pgm", makeFaceFile(1)}});
        QCOMPARE(findDuplicateGroups(loadDataset(directory.getPath(), {.distinctSamples = Strings{"a/1.pgm"}}).dataset),
                 (std::vector<Indices>{{1, 2}}));
        VERIFY_CONTAINS(getLoadError(directory.getPath(), {.distinctSamples = Strings{"1.pgm"}}), "no such image");
    }

    void duplicatesAreDetectedInTestSet() {
        const Dataset both = appendTestSet(loadDataset(SampleDirectory(makeOriginals()).getPath()).dataset,
                                           loadDataset(SampleDirectory(makeCopies(40, "jpeg")).getPath()).dataset);
        VERIFY_CONTAINS(captureError([&] { makeSplits(both, {.type = SplitType::TestSet}, 1); }).what(),
                        "Every test image is a copy");
    }

    void similarFramesAreNotDuplicates() {
        if (getFaceDataDirectory().empty())
            QSKIP("Set FACEFACTOR_DATA to run the tests on real faces.");
        for (const char* name : {"orl", "yale", "mat/ORL_32x32.mat", "mat/YaleB_32x32.mat", "mat/COIL20.mat"}) {
            std::set<std::uint64_t> groupIds;
            std::set<std::uint64_t> hashes;
            for (const Sample& sample : loadDataset(getFaceDataDirectory() / name).dataset.samples) {
                groupIds.insert(sample.getDuplicateGroupId());
                hashes.insert(sample.image->getHash());
            }
            QCOMPARE(groupIds.size(), hashes.size());
        }
    }
};

FACEFACTOR_TEST(duplicates, DuplicatesTest);

} // namespace facefactor::test

#include "duplicates_test.moc"
