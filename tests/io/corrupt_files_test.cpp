#include "core/data/demo_faces.h"
#include "core/io/experiments/experiment_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/color_preview.h"
#include "core/io/images/image_directory.h"
#include "core/io/images/image_reader.h"
#include "core/io/projects/project_file.h"
#include "core/vision/embedding_model.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

#include <QBuffer>
#include <QImageWriter>
#include <QtEndian>
#include <opencv2/core.hpp>
#include <tiffio.h>
#include <zlib.h>

#include <fstream>

namespace facefactor::test {

/// Files that the decoders and libarchive would misread without an error.
class CorruptFilesTest : public QObject {
    Q_OBJECT

    SampleDirectory directory_;
    const ByteImage face_ = generateDemoFaces({1, 1}).samples.front().image->toByteImage();

    static std::string getDecodeError(const QByteArray& bytes) {
        return captureError([&] { decodeImage(bytes.toStdString(), 1 << 20); }).what();
    }

    static QByteArray readBytes(const std::filesystem::path& path) {
        QFile file(path);
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    /// The face divided by `white`, followed by an alpha of 0 if there are two channels.
    template <typename Value>
    std::filesystem::path writeTiff(int channels, float white) {
        auto path = directory_.getPath("face.tif");
        const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFOpen(path.c_str(), "w"), TIFFClose);
        const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
        for (const auto& [tag, value] : std::map<int, int>{
                 {TIFFTAG_IMAGEWIDTH, getImageSize(face_).width},
                 {TIFFTAG_IMAGELENGTH, getImageSize(face_).height},
                 {TIFFTAG_BITSPERSAMPLE, 8 * int{sizeof(Value)}},
                 {TIFFTAG_SAMPLESPERPIXEL, channels},
                 {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
                 {TIFFTAG_ROWSPERSTRIP, 7},
                 {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                 {TIFFTAG_SAMPLEFORMAT, std::is_floating_point_v<Value> ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT}})
            TIFFSetField(tiff.get(), tag, value);
        TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, channels - 1, &alpha);
        for (int y = 0; y < face_.rows(); ++y) {
            Eigen::MatrixX<Value> row = Eigen::MatrixX<Value>::Zero(channels, face_.cols());
            row.row(0) = (face_.row(y).cast<float>() / white).template cast<Value>();
            TIFFWriteScanline(tiff.get(), row.data(), y);
        }
        return path;
    }

    /// Three people whose names are in Big5, where the second byte of 許 and of 功 is a backslash.
    std::filesystem::path writeBig5Archive() {
        QByteArray zip = readBytes(
            directory_.writeArchive("big5.zip", makeFaceFiles({"f/AAAA/1.pgm", "f/BBBB/1.pgm", "f/CCCC/1.pgm"})));
        zip.replace("AAAA", "\xB3\\\xAE\x61").replace("BBBB", "\xB3\\\xA7\xD3").replace("CCCC", "\xA6\xA8\xA5\\");
        return directory_.writeFile("big5.zip", zip);
    }

    using TiffTags = std::map<quint16, quint32>;

    /// A little-endian 4x4 gray TIFF with `overrides`. A second directory with `childTags` is at offset 256.
    static QByteArray makeTiff(const TiffTags& overrides, const TiffTags& childTags = {}) {
        TiffTags tags = overrides;
        tags.insert({{TIFFTAG_IMAGEWIDTH, 4},
                     {TIFFTAG_IMAGELENGTH, 4},
                     {TIFFTAG_BITSPERSAMPLE, 8},
                     {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
                     {TIFFTAG_STRIPOFFSETS, 400},
                     {TIFFTAG_STRIPBYTECOUNTS, 16}});
        QByteArray bytes = QByteArray::fromHex("49492a0008000000").leftJustified(416, '\0');
        for (const auto& [offset, directory] : {std::pair{8, tags}, std::pair{256, childTags}}) {
            char* entry = bytes.data() + offset + 2;
            qToLittleEndian<quint16>(directory.size(), entry - 2);
            for (const auto& [tag, value] : directory) {
                qToLittleEndian(tag, entry);
                qToLittleEndian<quint16>(TIFF_LONG, entry + 2);
                qToLittleEndian<quint32>(1, entry + 4);
                qToLittleEndian(value, entry + 8);
                entry += 12;
            }
        }
        return bytes;
    }

    [[nodiscard]] QByteArray encodeJpeg(bool isProgressive) const {
        QBuffer buffer;
        QImageWriter writer(&buffer, "jpeg");
        writer.setQuality(95);
        writer.setProgressiveScanWrite(isProgressive);
        writer.write(toGrayQImage(face_).convertToFormat(QImage::Format_RGB32));
        return buffer.data();
    }

    static ColorImage readOriginal(const Dataset& dataset, int sample) {
        return loadSamplePhoto(dataset.samples[sample]).colors;
    }

private slots:
    void readsJpegsWithoutEndMarker() {
        for (const bool isProgressive : {false, true}) {
            const QByteArray whole = encodeJpeg(isProgressive);
            const ByteImage expected = decodeImage(whole.toStdString(), 1 << 20).image.toByteImage();
            const QByteArray samsungTrailer =
                QByteArray::fromHex("000001020e000000") + "Image_UTC_Data1500000000000SEFT";
            for (const QByteArray& trailer :
                 {QByteArray(), samsungTrailer, samsungTrailer + whole, QByteArray(99, '\0'),
                  samsungTrailer + QByteArray::fromHex("ff02 ffc4 ffda")})
                QCOMPARE(decodeImage((whole.chopped(2) + trailer).toStdString(), 1 << 20).image.toByteImage(),
                         expected);
        }
    }

    void rejectsJpegsTruncatedAtAnyOffset() {
        for (const bool isProgressive : {false, true}) {
            const QByteArray whole = encodeJpeg(isProgressive);
            for (qsizetype length = 3; length < whole.size() - 2; ++length)
                VERIFY_CONTAINS(getDecodeError(whole.left(length)), "cut off");
            for (const int percent : {40, 70, 90})
                VERIFY_CONTAINS(getDecodeError(whole.left(whole.size() * percent / 100) + QByteArray(20'000, '\0')),
                                "cut off");
        }
    }

    void rejectsRawFilesInsteadOfReadingPreviews() {
        QCOMPARE(getDecodeError(makeTiff({})), "");
        QCOMPARE(getDecodeError(makeTiff({{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}})), "");
        QCOMPARE(getDecodeError(makeTiff({{TIFFTAG_SUBIFD, 256}}, {{TIFFTAG_IMAGEWIDTH, 2}})), "");
        for (const QByteArray& raw :
             {makeTiff({{TIFFTAG_DNGVERSION, 0x0401}}), makeTiff({{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_CFA}}),
              makeTiff({{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}, {TIFFTAG_SUBIFD, 256}}),
              makeTiff({{TIFFTAG_SUBIFD, 256}}, {{TIFFTAG_IMAGEWIDTH, 6000}}),
              QByteArray::fromHex("49492a0010000000 4352020000000000"), QByteArray("FUJIFILMCCD-RAW 0201"),
              QByteArray(4, '\0') + "ftypcrx isom"})
            VERIFY_CONTAINS(getDecodeError(raw), "export a JPEG");
    }

    void rejectsTiffsWithOversizedDimensions() {
        for (const quint32 compression : {COMPRESSION_NONE, COMPRESSION_ADOBE_DEFLATE}) {
            const QByteArray tiff = makeTiff({{TIFFTAG_IMAGEWIDTH, 15'000},
                                              {TIFFTAG_IMAGELENGTH, 15'000},
                                              {TIFFTAG_BITSPERSAMPLE, 64},
                                              {TIFFTAG_COMPRESSION, compression},
                                              {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                              {TIFFTAG_SAMPLESPERPIXEL, 4},
                                              {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP}});
            const SampleDirectory directory({{"a/1.pgm", makeFaceFile(1)}, {"a/2.tif", tiff}});
            VERIFY_CONTAINS(getSkipReason(loadDataset(directory.getPath()), "a/2.tif"), "declares 15000x15000 pixels");
            VERIFY_CONTAINS(getDecodeError(tiff + QByteArray(300'000, '\0')),
                            compression == COMPRESSION_NONE ? "declares" : "the limit is 2000 MB");
        }
    }

    void rereadsOriginalsOrFails() {
        const NamedFiles files{{"a/1.png", makeFaceFile(1, {600, 500}, "png")},
                               {"a/2.png", makeFaceFile(2, {500, 600}, "png")}};
        SampleDirectory directory(files);
        const Dataset dataset = loadDataset(directory.getPath()).dataset;
        const ColorImage expected = readOriginal(dataset, 1);
        QCOMPARE(expected->rows, 600);

        const auto path = directory.getPath("a/2.png");
        const auto modificationTime = last_write_time(path);
        last_write_time(path, modificationTime + std::chrono::seconds(5));
        QCOMPARE(cv::norm(*readOriginal(dataset, 1), *expected), 0.0);
        last_write_time(directory.writeFile("a/2.png", files[0].second), modificationTime);
        VERIFY_CONTAINS(captureError([&] { readOriginal(dataset, 1); }).what(), "2.png' has changed");
        QVERIFY(makeColorPreview(dataset.samples[1], {}, 64).isNull());
        remove(path);
        VERIFY_CONTAINS(captureError([&] { readOriginal(dataset, 1); }).what(), "does not exist");

        // Without the face network no entry is cached, as for an archive above limit::cachedArchiveBytes.
        QVERIFY(!findEmbeddingModel().isInstalled());
        for (const char* name : {"faces.zip", "faces.tar.gz"}) {
            const Dataset archived = loadDataset(directory.writeArchive(name, files)).dataset;
            const Dataset replaced = loadDataset(directory.getPath(name)).dataset;
            QCOMPARE(cv::norm(*readOriginal(archived, 1), *expected), 0.0);
            QCOMPARE(readOriginal(archived, 0)->rows, 500);
            directory.writeArchive(name, {files[1], files[0]});
            VERIFY_CONTAINS(captureError([&] { readOriginal(replaced, 0); }).what(), "has changed");
        }
    }

    void rejectsJpegsWithCorruptData() {
        const QByteArray whole = encodeImage(toGrayQImage(face_), "jpeg");
        const qsizetype third = whole.size() / 3;
        const QByteArray end = whole.right(2);
        for (const QByteArray& damaged : {whole.left(2 * third) + end, QByteArray(whole).remove(third, third),
                                          QByteArray(whole).replace(third, third, QByteArray(third, '\0')),
                                          whole.left(third) + QByteArray(4 * third, '\0') + end})
            VERIFY_CONTAINS(getDecodeError(damaged), "damaged");
        QCOMPARE(getDecodeError(whole.chopped(2) + QByteArray(100, '\0') + end), "");
        QCOMPARE(getDecodeError(QByteArray(whole).insert(whole.indexOf("\xFF\xDB"), "spare")), "");
    }

    void rejectsPgmsWithWrongLength() {
        const QByteArray header = "P5\n4 2\n255\n";
        const QByteArray pixels = "\nabc\ndef";
        for (const QByteArray& valid : {header + pixels, header + pixels + '\n', header + pixels + header + pixels})
            QCOMPARE(getDecodeError(valid), "");
        for (const QByteArray& converted :
             {QByteArray(header + pixels).replace("\n", "\r\n"), QByteArray(header).replace("\n", "\r\n") + pixels,
              header + QByteArray(pixels).replace("\n", "\r\n")})
            VERIFY_CONTAINS(getDecodeError(converted), "line endings");
    }

    void pgmPreserves16BitPrecision() {
        QVERIFY(std::abs(decodeImage("P5 1 1 65535\n\x01\x07", 1).image.toFloatImage()(0) * 65535 - 263) < 0.01F);
    }

    void ignoresTransparency() {
        QCOMPARE(readImage(writeTiff<std::uint8_t>(2, 1), 1 << 20).image.toByteImage(), face_);
        QByteArray chunk = QByteArray::fromHex("00000002") + "tRNS" + '\0' + static_cast<char>(face_(0));
        const quint32 checksum =
            qToBigEndian<quint32>(crc32(0, reinterpret_cast<const Bytef*>(chunk.constData() + 4), 6));
        chunk.append(reinterpret_cast<const char*>(&checksum), 4);
        QByteArray png = encodeImage(toGrayQImage(face_), "png");
        QCOMPARE(decodeImage(png.insert(png.indexOf("IDAT") - 4, chunk).toStdString(), 1 << 20).image.toByteImage(),
                 face_);
    }

    void readsFloatTiffs() {
        for (const float white : {1.0F, 255.0F}) {
            QCOMPARE(readImage(writeTiff<float>(1, white), 1 << 20).image.toByteImage(), face_);
            QCOMPARE(readImage(writeTiff<double>(1, white), 1 << 20).image.toByteImage(), face_);
        }
        VERIFY_CONTAINS(getDecodeError(readBytes(writeTiff<float>(1, 1)).left(3000)), "cut off");
    }

    void rejectsArchivesWithBitFlip() {
        for (const char* name : {"a.tar.gz", "a.tar.bz2", "a.tar.xz"}) {
            const QByteArray whole =
                readBytes(directory_.writeArchive(name, makeFaceFiles({"a/1.pgm", "a/2.pgm", "b/1.pgm"})));
            const std::string valid = computeFingerprint(loadDataset(directory_.getPath(name)).dataset);
            for (qsizetype at = 40; at < whole.size(); at += 37) {
                QByteArray flipped = whole;
                flipped[at] = static_cast<char>(flipped.at(at) ^ 4);
                // Some bits are only padding.
                const auto path = directory_.writeFile(name, flipped);
                QVERIFY(getLoadError(path).contains("damaged") ||
                        computeFingerprint(loadDataset(path).dataset) == valid);
            }
        }
    }

    void rejectsTarTruncatedBetweenEntries() {
        const auto path = directory_.writeArchive("a.tar", makeFaceFiles({"a/1.pgm", "b/1.pgm", "c/1.pgm"}));
        resize_file(path, readBytes(path).indexOf("c/1.pgm"));
        VERIFY_CONTAINS(getLoadError(path), "cut off");
    }

    void reportsUnsupportedZipCompression() {
        QByteArray zip = readBytes(directory_.writeArchive("a.zip", makeFaceFiles({"a/1.pgm"})));
        zip[8] = zip[zip.indexOf("PK\1\2") + 10] = 9;
        VERIFY_CONTAINS(getLoadError(directory_.writeFile("a.zip", zip)), "Deflate64");
    }

    void nonUtf8ArchiveNamesStayDistinct() {
        const auto path = writeBig5Archive();
        const LoadedDataset withoutEncoding = loadDataset(path);
        QCOMPARE(withoutEncoding.dataset.people.size(), 3U);
        VERIFY_CONTAINS(withoutEncoding.dataset.warnings.at(0), "not UTF-8");
        QVERIFY(withoutEncoding.resolvedOptions.nameEncoding &&
                std::ranges::contains(withoutEncoding.nameEncodings, "BIG5"));
        const LoadedDataset chosen = loadDataset(path, {.nameEncoding = "BIG5"});
        QCOMPARE(joinPersonNames(chosen), "成功,許家,許志");
        QVERIFY(chosen.dataset.warnings.empty());
        VERIFY_CONTAINS(getLoadError(path, {.nameEncoding = "ASCII"}), "not in the encoding ASCII");
        VERIFY_CONTAINS(getLoadError(path, {.nameEncoding = "Klingon"}), "no encoding 'Klingon'");
    }

    void nameEncodingRoundTrips() {
        const DatasetSource source{writeBig5Archive(), {.nameEncoding = "BIG5"}};
        QVERIFY(parseExperiment(toToml({.dataset = source}, {}), {}).dataset.value().options == source.options);
        saveProject({.datasets = {{source}}}, directory_.getPath("a.ffproject"));
        const auto opened = loadProject(directory_.getPath("a.ffproject"), Monitor::silent());
        QCOMPARE(joinPersonNames(*opened.project.datasets.at(0).loaded), "成功,許家,許志");
    }

    void reportsNonUtf8Path() {
        const SampleDirectory photos;
        const auto latin1 = photos.getPath() / "Jos\xE9.pgm";
        std::ofstream(latin1) << makeFaceFile(1).toStdString();
        const QString found = expandImagePaths({fromPath(photos.getPath())}).at(0);
        VERIFY_CONTAINS(captureError([&] { readImage(toPath(found), 100); }).what(), "not UTF-8");
        remove(latin1);
    }
};

FACEFACTOR_TEST(corrupt_files, CorruptFilesTest);

} // namespace facefactor::test

#include "corrupt_files_test.moc"
