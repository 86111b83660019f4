#include "core/base/cancellation.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_reader.h"
#include "core/vision/color_image.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

#include <QPainter>
#include <QProcess>
#include <QtEndian>
#include <opencv2/core.hpp>

namespace facefactor::test {

class ImageReaderTest : public QObject {
    Q_OBJECT

    static DecodedImage decodeBytes(const QByteArray& bytes, Index maxPixels = 1 << 20) {
        return decodeImage(bytes.toStdString(), maxPixels);
    }

    static std::string getDecodeError(const QByteArray& bytes) {
        return captureError([&] { decodeBytes(bytes); }).what();
    }

    static int computeMaxDifference(const ByteImage& a, const ByteImage& b) {
        return getImageSize(a) == getImageSize(b) ? (a.cast<int>() - b.cast<int>()).cwiseAbs().maxCoeff() : 255;
    }

    static QByteArray insertExifOrientation(QByteArray jpeg, int orientation) {
        QByteArray exif = QByteArray::fromHex("ffe10022 457869660000 4d4d002a00000008 0001 011200030000000100");
        return jpeg.insert(2, exif.append(static_cast<char>(orientation)).append(6, '\0'));
    }

    static void addFormatRows() {
        QTest::addColumn<QByteArray>("file");
        QTest::addColumn<int>("tolerance");
        const ByteImage pixels = makeFacePixels(1);
        const QImage gray = toGrayQImage(pixels);
        const QImage color = gray.convertToFormat(QImage::Format_RGB32);
        for (const char* format : {"png", "pgm", "bmp", "tiff"})
            QTest::newRow(format) << encodeImage(gray, format) << 0;
        for (const char* format : {"png", "ppm", "bmp", "tiff", "webp"})
            QTest::addRow("colour %s", format) << encodeImage(color, format) << 0;
        QTest::newRow("gif") << encodeGif(pixels) << 0;
        QTest::newRow("jpeg") << encodeImage(gray, "jpeg") << 2;
        QTest::newRow("colour jpeg") << encodeImage(color, "jpeg") << 2;
        QTest::newRow("palette") << encodeImage(gray.convertToFormat(QImage::Format_Indexed8), "png") << 0;
        QTest::newRow("16-bit colour") << encodeImage(color.convertToFormat(QImage::Format_RGBX64), "png") << 0;

        QImage clear(gray.size(), QImage::Format_ARGB32);
        QImage deep(gray.size(), QImage::Format_Grayscale16);
        QByteArray text = "P2\n# a comment\n24 30\n255\n";
        QByteArray deepPgm = "P5 24 30 65535\n";
        for (int y = 0; y < gray.height(); ++y) {
            for (int x = 0; x < gray.width(); ++x) {
                const int value = pixels(y, x);
                clear.setPixel(x, y, qRgba(value, value, value, 10 * x));
                reinterpret_cast<quint16*>(deep.scanLine(y))[x] = value * 257;
                text += QByteArray::number(value) + ' ';
                deepPgm.append(2, static_cast<char>(value));
            }
        }
        QTest::newRow("alpha") << encodeImage(clear, "png") << 0;
        QTest::newRow("16-bit png") << encodeImage(deep, "png") << 0;
        QTest::newRow("16-bit tiff") << encodeImage(deep, "tiff") << 0;
        QTest::newRow("16-bit pgm") << deepPgm << 0;
        QTest::newRow("text pgm") << text.trimmed() << 0;
    }

private slots:
    void allFormatsDecodeToSameGrayValues_data() { addFormatRows(); }
    void allFormatsDecodeToSameGrayValues() {
        QFETCH(QByteArray, file);
        QFETCH(int, tolerance);
        QCOMPARE_LE(computeMaxDifference(decodeBytes(file).image.toByteImage(), makeFacePixels(1)), tolerance);
    }

    void rejectsTruncatedFiles_data() { addFormatRows(); }
    void rejectsTruncatedFiles() {
        QFETCH(QByteArray, file);
        for (const int percent : {3, 30, 60, 85})
            VERIFY_CONTAINS(getDecodeError(file.left(std::max<qsizetype>(16, file.size() * percent / 100))), "cut off");
    }

    void jpegIgnoresThumbnailsAndTrailers() {
        const QByteArray whole = makeFaceFile(1, {200, 200}, "jpeg");
        const QByteArray withThumbnail = QByteArray(whole).insert(2, QByteArray::fromHex("ffe20008ffd8ffdaffd9"));
        QCOMPARE(getDecodeError(withThumbnail + "a camera's trailer"), "");
        VERIFY_CONTAINS(getDecodeError(withThumbnail.chopped(100)), "cut off");
    }

    void grayConversionUsesLumaWeights() {
        QImage image(2, 2, QImage::Format_RGB32);
        image.fill(qRgb(200, 100, 50));
        QCOMPARE(decodeBytes(encodeImage(image, "png")).image.toByteImage()(0),
                 std::lround(0.299 * 200 + 0.587 * 100 + 0.114 * 50));
    }

    void pngPreserves16BitPrecision() {
        QImage image(2, 2, QImage::Format_Grayscale16);
        std::fill_n(reinterpret_cast<quint16*>(image.bits()), 4, 1000);
        QCOMPARE(decodeBytes(encodeImage(image, "png")).image.toFloatImage()(0), 1000 / 65535.0F);
    }

    void jpegAppliesExifOrientation() {
        const ByteImage upright = makeFacePixels(1, {160, 240});
        const ByteImage side = upright.transpose();
        const std::array<ByteImage, 8> stored{
            upright, upright.rowwise().reverse(), upright.reverse(), upright.colwise().reverse(),
            side,    side.colwise().reverse(),    side.reverse(),    side.rowwise().reverse()};
        for (int orientation = 1; orientation <= 8; ++orientation) {
            const QByteArray file =
                insertExifOrientation(encodeImage(toGrayQImage(stored.at(orientation - 1)), "jpeg"), orientation);
            QCOMPARE_LE(computeMaxDifference(decodeBytes(file).image.toByteImage(), upright), 2);
            QCOMPARE_LE(computeMaxDifference(toBytes(toGrayImage(*decodeColors(file.toStdString()))), upright), 2);
            const DecodedImage small = decodeBytes(file, 30 * 45);
            QCOMPARE(small.originalSize, (ImageSize{160, 240}));
            QCOMPARE_LE(computeMaxDifference(small.image.toByteImage(), makeFacePixels(1, {30, 45})), 3);
        }
    }

    void readsHeicAndAvif() {
        QImage upright(64, 96, QImage::Format_RGB32);
        upright.fill(qRgb(200, 100, 0));
        QPainter(&upright).fillRect(0, 0, 32, 48, Qt::white);
        const SampleDirectory directory(
            {{"photo.png", encodeImage(upright, "png")},
             {"turned.png", encodeImage(upright.transformed(QTransform().rotate(90)), "png")}});
        const auto getFilePath = [&](const char* name) { return fromPath(directory.getPath(name)); };
        if (QProcess::execute("heif-enc", {"-q", "90", getFilePath("photo.png"), "-o", getFilePath("photo.heic")}) !=
                0 ||
            QProcess::execute("avifenc",
                              {"-s", "10", "--irot", "1", getFilePath("turned.png"), getFilePath("photo.avif")}) != 0)
            QSKIP("This needs heif-enc and avifenc.");
        for (const char* name : {"photo.heic", "photo.avif"}) {
            const Photo photo = readPhoto(directory.getPath(name), PhotoDetail::FullColor).photo;
            QCOMPARE(getImageSize(photo.gray), (ImageSize{64, 96}));
            QCOMPARE_GT(photo.gray(20, 10), 0.95F);
            QCOMPARE_LT(cv::norm(cv::Vec3i(photo.colors->at<cv::Vec3b>(80, 50)) - cv::Vec3i(0, 100, 200)), 8);
            QFile whole(getFilePath(name));
            QVERIFY(whole.open(QIODevice::ReadOnly));
            VERIFY_CONTAINS(getDecodeError(whole.readAll().chopped(20)), "cut off");
        }
    }

    void readsHeicWithMultiTargetReferences() {
        const SampleDirectory directory(
            {{"photo.png", encodeImage(toGrayQImage(makeFacePixels(1, {128, 160})), "png")}});
        const QString path = fromPath(directory.getPath("photo.heic"));
        if (QProcess::execute("heif-enc", {"-t", "64", fromPath(directory.getPath("photo.png")), "-o", path}) != 0)
            QSKIP("This needs heif-enc.");
        QFile file(path);
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArray original = file.readAll();
        const ByteImage expected = decodeBytes(original).image.toByteImage();
        QVERIFY(decodeBytes(QByteArray(original).replace(8, 4, "msf1")).image.toByteImage() == expected);

        // The thumbnail gets a reference to the primary image and to an unknown item, as iOS 18's gain map has.
        for (const char* type : {"auxl", "cdsc", "thmb"}) {
            const qsizetype metaOffset = original.indexOf("meta") - 4;
            QByteArray meta = original.mid(metaOffset, qFromBigEndian<quint32>(original.constData() + metaOffset));
            const qsizetype reference = meta.indexOf("thmb");
            QCOMPARE(meta.mid(reference + 6, 4).toHex(), "00010001");
            meta.replace(reference, 4, type).replace(reference + 6, 4, QByteArray::fromHex("0002 0001 0009"));
            for (const qsizetype box : {meta.indexOf("meta"), meta.indexOf("iref"), reference})
                qToBigEndian(qFromBigEndian<quint32>(meta.constData() + box - 4) + 2, meta.data() + box - 4);
            // The longer box goes to the end of the file, so that the offsets of the pixel data stay valid.
            const QByteArray heic = QByteArray(original).replace(metaOffset + 4, 4, "free") + meta;
            QVERIFY2(decodeBytes(heic).image.toByteImage() == expected, type);
        }
    }

    void convertsFramesLikeLosslessFiles() {
        QImage frame = toGrayQImage(makeFacePixels(1, {64, 48})).convertToFormat(QImage::Format_RGB32);
        QPainter(&frame).fillRect(0, 0, 20, 20, QColor(240, 120, 20));
        const Photo expected = decodePhoto(encodeImage(frame, "png").toStdString(), PhotoDetail::FullColor).photo;
        for (const auto format : {QImage::Format_RGB32, QImage::Format_RGB888, QImage::Format_RGBA8888_Premultiplied}) {
            const Photo photo = convertToPhoto(frame.convertToFormat(format), PhotoDetail::FullColor).photo;
            QVERIFY(photo.gray == expected.gray);
            QCOMPARE(cv::norm(*photo.colors, *expected.colors), 0.0);
        }
        VERIFY_CONTAINS(captureError([] { convertToPhoto({}, PhotoDetail::Gray); }).what(), "damaged");
    }

    void decodesColorInAllFormats() {
        QImage orange(16, 16, QImage::Format_RGB32);
        orange.fill(qRgb(240, 120, 20));
        for (const char* format : {"jpeg", "png", "ppm", "bmp", "tiff", "webp"}) {
            const cv::Vec3i pixel = decodeColors(encodeImage(orange, format).toStdString())->at<cv::Vec3b>(8, 8);
            QVERIFY2(cv::norm(pixel - cv::Vec3i(20, 120, 240)) < 4, format);
        }
    }

    void pngAndWebpApplyExifOrientation() {
        const QImage upsideDown = toGrayQImage(makeFacePixels(1).reverse());
        const QByteArray exif = QByteArray::fromHex("49492a0008000000 0100 120103000100000003000000 00000000");
        QByteArray png = encodeImage(upsideDown, "png");
        // After the header chunk. A wrong checksum in an optional chunk is only a warning.
        png.insert(33, QByteArray::fromHex("0000001a") + "eXIf" + exif + "none");
        QVERIFY(decodeBytes(png).image.toByteImage() == makeFacePixels(1));
        const QByteArray webp = encodeImage(upsideDown, "webp") + "EXIF" + QByteArray::fromHex("1a000000") + exif;
        QVERIFY(decodeBytes(webp).image.toByteImage() == makeFacePixels(1));
    }

    void downscalingIsConsistentAcrossFormats() {
        for (const char* format : {"png", "jpeg"})
            QCOMPARE_LE(computeMaxDifference(decodeBytes(makeFaceFile(2, {603, 402}, format), 2400).image.toByteImage(),
                                             makeFacePixels(2, {60, 40})),
                        4);
    }

    void decodeErrorReportsCause() {
        VERIFY_CONTAINS(getDecodeError(""), "empty");
        VERIFY_CONTAINS(getDecodeError("BMI of the subjects, by name"), "not an image");
        VERIFY_CONTAINS(getDecodeError(QByteArray(4, '\0') + "ftypheic"), "damaged");
        VERIFY_CONTAINS(getDecodeError(QByteArray::fromHex("ffd8ffda00020000ffd9")), "damaged");
        VERIFY_CONTAINS(getDecodeError("P5 20000 20000 255\n"), "limit is 250 megapixels");
        const SampleDirectory directory;
        VERIFY_CONTAINS(captureError([&] { readImage(directory.getPath("none.png"), 100); }).what(), "does not exist");
        VERIFY_CONTAINS(captureError([&] { readImage(directory.getPath(), 100); }).what(), "folder");
    }

    void decodingIsCancelable() {
        std::stop_source stop;
        stop.request_stop();
        const CancellationScope scope(stop.get_token());
        for (const char* format : {"png", "jpeg"}) {
            bool wasCanceled = false;
            try {
                decodeBytes(makeFaceFile(1, {24, 30}, format));
            } catch (const OperationCanceled&) {
                wasCanceled = true;
            }
            QVERIFY(wasCanceled);
        }
    }
};

FACEFACTOR_TEST(image_reader, ImageReaderTest);

} // namespace facefactor::test

#include "image_reader_test.moc"
