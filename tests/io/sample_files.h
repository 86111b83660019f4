#pragma once

#include "core/io/dataset_reader.h"

#include <QImage>
#include <QTemporaryDir>

namespace facefactor::test {

/// A smooth, roughly left-right symmetric image, different for each `seed`.
ByteImage makeFacePixels(int seed, ImageSize size = {24, 30});

QImage toGrayQImage(const ByteImage& pixels);
QByteArray encodeImage(const QImage& image, const char* format);
QByteArray makeFaceFile(int seed, ImageSize size = {24, 30}, const char* format = "pgm");

/// Qt cannot write GIF.
QByteArray encodeGif(const ByteImage& pixels);

using NamedFiles = std::vector<std::pair<QString, QByteArray>>;

/// A different face under each name.
NamedFiles makeFaceFiles(const QStringList& names);

/// A temporary directory.
class SampleDirectory {
public:
    explicit SampleDirectory(const NamedFiles& files = {});

    [[nodiscard]] std::filesystem::path getPath(const QString& name = {}) const;
    std::filesystem::path writeFile(const QString& name, const QByteArray& bytes);
    /// The extension of `name` sets the format.
    std::filesystem::path writeArchive(const QString& name, const NamedFiles& files);

private:
    QTemporaryDir directory_;
};

LoadedDataset loadDataset(const std::filesystem::path& path, const ReadOptions& options = {});

/// The message with which loading fails; empty if it does not.
std::string getLoadError(const std::filesystem::path& path, const ReadOptions& options = {});

/// The person of each sample, joined by commas.
QString joinPersonNames(const LoadedDataset& loaded);

/// Why `path` was skipped; empty if it was not.
std::string getSkipReason(const LoadedDataset& loaded, std::string_view path);

} // namespace facefactor::test
