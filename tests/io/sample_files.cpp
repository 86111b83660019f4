#include "tests/io/sample_files.h"

#include "core/io/files/qt_text.h"
#include "tests/support/test.h"

#include <QBuffer>
#include <archive.h>
#include <archive_entry.h>

namespace facefactor::test {

ByteImage makeFacePixels(int seed, ImageSize size) {
    ByteImage pixels(size.height, size.width);
    for (int x = 0; x < size.width; ++x) {
        for (int y = 0; y < size.height; ++y) {
            const double across = (x + 0.5) / size.width - 0.5;
            const double down = (y + 0.5) / size.height;
            pixels(y, x) = static_cast<std::uint8_t>(70 + 90 * down + 40 * std::cos(7 * across) +
                                                     25 * std::sin(5 * down + 4 * across + 2.4 * seed));
        }
    }
    return pixels;
}

QImage toGrayQImage(const ByteImage& pixels) {
    QImage image(getImageSize(pixels).width, getImageSize(pixels).height, QImage::Format_Grayscale8);
    for (int y = 0; y < image.height(); ++y)
        std::ranges::copy(pixels.row(y), image.scanLine(y));
    return image;
}

QByteArray encodeImage(const QImage& image, const char* format) {
    QBuffer buffer;
    if (!image.save(&buffer, format, 100))
        qFatal("Qt cannot write %s.", format);
    return buffer.data();
}

QByteArray makeFaceFile(int seed, ImageSize size, const char* format) {
    return encodeImage(toGrayQImage(makeFacePixels(seed, size)), format);
}

QByteArray encodeGif(const ByteImage& pixels) {
    const auto encodeWord = [](Index value) {
        return QByteArray(1, static_cast<char>(value)).append(static_cast<char>(value >> 8));
    };
    const QByteArray size = encodeWord(pixels.cols()) + encodeWord(pixels.rows());
    QByteArray file = "GIF89a" + size + QByteArray::fromHex("f70000");
    for (int gray = 0; gray < 256; ++gray)
        file.append(3, static_cast<char>(gray));
    file += QByteArray::fromHex("2c00000000") + size + QByteArray::fromHex("0008");

    // A clear code before every pixel keeps each code at nine bits.
    QByteArray codes;
    unsigned pending = 0;
    int pendingBits = 0;
    const auto writeCode = [&](unsigned code) {
        pending |= code << pendingBits;
        for (pendingBits += 9; pendingBits >= 8; pendingBits -= 8, pending >>= 8)
            codes.append(static_cast<char>(pending));
    };
    for (const std::uint8_t gray : pixels.reshaped<Eigen::RowMajor>()) {
        writeCode(256);
        writeCode(gray);
    }
    writeCode(257);
    writeCode(0);
    for (qsizetype at = 0; at < codes.size(); at += 255)
        file.append(static_cast<char>(codes.mid(at, 255).size())).append(codes.mid(at, 255));
    return file + QByteArray::fromHex("003b");
}

NamedFiles makeFaceFiles(const QStringList& names) {
    NamedFiles files;
    for (const auto& name : names)
        files.emplace_back(name, makeFaceFile(static_cast<int>(files.size())));
    return files;
}

SampleDirectory::SampleDirectory(const NamedFiles& files) {
    for (const auto& [name, bytes] : files)
        writeFile(name, bytes);
}

std::filesystem::path SampleDirectory::getPath(const QString& name) const {
    return toPath(directory_.filePath(name));
}

std::filesystem::path SampleDirectory::writeFile(const QString& name, const QByteArray& bytes) {
    create_directories(getPath(name).parent_path());
    QFile file(getPath(name));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size())
        qFatal("Cannot write %s.", qPrintable(name));
    return getPath(name);
}

std::filesystem::path SampleDirectory::writeArchive(const QString& name, const NamedFiles& files) {
    const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
    archive_write_set_format_filter_by_ext(writer.get(), getPath(name).c_str());
    if (archive_write_open_filename(writer.get(), getPath(name).c_str()) != ARCHIVE_OK)
        qFatal("Cannot write %s.", qPrintable(name));
    for (const auto& [inner, bytes] : files) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), inner.toUtf8().constData());
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_size(entry.get(), bytes.size());
        archive_write_header(writer.get(), entry.get());
        archive_write_data(writer.get(), bytes.constData(), bytes.size());
    }
    return getPath(name);
}

LoadedDataset loadDataset(const std::filesystem::path& path, const ReadOptions& options) {
    return readDataset({path, options}, Monitor::silent());
}

std::string getLoadError(const std::filesystem::path& path, const ReadOptions& options) {
    return captureError([&] { loadDataset(path, options); }).what();
}

QString joinPersonNames(const LoadedDataset& loaded) {
    Strings people;
    for (int i = 0; i < std::ssize(loaded.dataset.samples); ++i)
        people.push_back(getPersonName(loaded.dataset, i));
    return toQString(joinText(people, ","));
}

std::string getSkipReason(const LoadedDataset& loaded, std::string_view path) {
    const auto found = std::ranges::find(loaded.dataset.skipped, path, &SkippedFile::path);
    return found != loaded.dataset.skipped.end() ? found->reason : "";
}

} // namespace facefactor::test
