#include "core/report/tables/dataset_list.h"

#include "core/base/parallel.h"
#include "core/data/attributes.h"
#include "core/io/files/qt_text.h"
#include "core/report/figures/figure.h"
#include "core/report/tables/text_table.h"

#include <QRegularExpression>

#include <opencv2/core/mat.hpp>

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

/// In color and at full resolution if the source has that; otherwise gray, with 16 bits if 8 would round the values.
QImage renderSampleImage(const Sample& sample) {
    const Photo photo = loadSamplePhoto(sample);
    const ImageSize size = getImageSize(photo.gray);
    if (photo.colors) {
        const QImage colors(photo.colors->data, photo.colors->cols, photo.colors->rows,
                            static_cast<qsizetype>(photo.colors->step[0]), QImage::Format_BGR888);
        if (colors.size() != QSize(size.width, size.height) || !colors.allGray())
            return colors.copy();
    }
    if (StoredImage(sample.image->toByteImage()).toFloatImage() == photo.gray)
        return makeGrayscaleImage(photo.gray);
    const Eigen::MatrixX<std::uint16_t> rows =
        (photo.gray.transpose().array().min(1.0F) * 65535.0F + 0.5F).cast<std::uint16_t>();
    return QImage(reinterpret_cast<const uchar*>(rows.data()), size.width, size.height, qsizetype{2} * size.width,
                  QImage::Format_Grayscale16)
        .copy();
}

/// The directory at which the samples' names start; empty unless each of `samples` is an unchanged file below it.
std::filesystem::path findImageRoot(const LoadedDataset& loaded, const Indices& samples, const DatasetSource& source) {
    if (source.options.crop || (loaded.listedNames.empty() && !is_directory(source.path)))
        return {};
    const auto path = std::filesystem::absolute(source.path);
    const auto root = is_directory(path) ? path : source.options.imageDirectory.value_or(path.parent_path());
    const auto isFile = [&](int i) {
        std::error_code ignored;
        return is_regular_file(root / loaded.dataset.samples[i].name, ignored);
    };
    return std::ranges::all_of(samples, isFile) ? root : std::filesystem::path();
}

/// Never an existing directory, whose images an earlier list may refer to.
std::filesystem::path createImageDirectory(const std::filesystem::path& listPath) {
    for (int number = 1;; ++number) {
        auto directory = listPath.parent_path() /
                         (listPath.stem().string() + "-images" + (number == 1 ? "" : std::to_string(number)));
        std::error_code error;
        if (create_directory(directory, error))
            return directory;
        if (error && error != std::errc::file_exists)
            throw Error(std::format("Cannot make the directory '{}': {}.", directory.string(), error.message()));
    }
}

/// Returns the path of each of `samples`. The names are numbered, since those in an archive are not safe as paths.
std::vector<std::filesystem::path> writeSampleImages(const std::filesystem::path& directory, const Dataset& dataset,
                                                     const Indices& samples) {
    static const QRegularExpression unsafeCharacters("[^A-Za-z0-9._-]+");
    constexpr qsizetype maxNameLength = 100;
    std::vector<std::filesystem::path> paths(samples.size());
    parallelFor(std::ssize(samples), [&](Index row) {
        const Sample& sample = dataset.samples[samples[row]];
        const QString name = toQString(sample.name).replace(unsafeCharacters, "_").right(maxNameLength);
        paths[row] = directory / std::format("{:06}-{}.png", row + 1, name.toStdString());
        const auto writePng = [&](QIODevice& file) {
            if (!renderSampleImage(sample).save(&file, "PNG"))
                throw Error(
                    std::format("'{}' was not written: {}.", paths[row].string(), file.errorString().toStdString()));
        };
        writeAtomically(paths[row], writePng, FileContent::Faces);
    });
    return paths;
}

/// `files` has the absolute path of each of `samples`, which the table gives relative to `directory`.
TextTable makeDatasetListTable(const Dataset& dataset, const Indices& samples,
                               const std::vector<std::filesystem::path>& files,
                               const std::filesystem::path& directory) {
    Strings attributes = listAttributeNames(dataset);
    std::erase(attributes, attribute::person);
    std::erase(attributes, attribute::sideLight);
    const bool hasWeights = std::ranges::any_of(samples, [&](int i) { return dataset.samples[i].weight != 1; });
    TextTable table{dataset.name, {{"image_path", attribute::person}}};
    table.rows.front().append_range(attributes);
    if (hasWeights)
        table.rows.front().emplace_back("sample_weight");
    for (std::size_t index = 0; index < samples.size(); ++index) {
        const auto file = weakly_canonical(files[index].parent_path()) / files[index].filename();
        // The leading dot keeps a spreadsheet from taking a name that starts with "=" or "-" for a formula.
        const auto relativePath = file.lexically_relative(directory);
        Strings& row = table.rows.emplace_back(
            Strings{(*relativePath.begin() == ".." ? relativePath : "." / relativePath).string(),
                    getPersonName(dataset, samples[index])});
        for (const std::string& name : attributes)
            row.push_back(getAttribute(dataset, samples[index], name));
        if (hasWeights)
            row.push_back(toText(dataset.samples[samples[index]].weight));
    }
    return table;
}

} // namespace

const FileType datasetListFiles{"a cleaned list of images", [](const std::filesystem::path& path) {
                                    return fileStartsWith(path, "image_path,person");
                                }};

DatasetListExport exportDatasetList(const std::filesystem::path& path, const Dataset& dataset,
                                    const DatasetSource& source, const LoadedDataset& loaded) {
    const Indices samples = listIncludedSamples(dataset);
    if (samples.empty())
        throw Error("Every image is excluded, so the list would be empty.", field::dataset);
    const auto hasNonImageValues = [&](int i) {
        return dataset.samples[i].image->hasNegatives() || dataset.samples[i].image->hasMissingValues();
    };
    if (dataset.hasFeatureVectors || std::ranges::any_of(samples, hasNonImageValues))
        throw Error(std::format("A list names image files, but '{}' holds feature vectors, or negative or missing "
                                "values. An experiment file can carry its edits.",
                                dataset.name),
                    field::dataset);
    checkWritable(path);
    const auto listPath = std::filesystem::absolute(path);
    const auto root = findImageRoot(loaded, samples, source);
    DatasetListExport result{std::ssize(samples), root.empty() ? createImageDirectory(listPath) : ""};
    try {
        std::vector<std::filesystem::path> files(samples.size());
        if (root.empty())
            files = writeSampleImages(result.imageDirectory, dataset, samples);
        else
            std::ranges::transform(samples, files.begin(),
                                   [&](int i) { return absolute(root / dataset.samples[i].name); });
        writeText(path, toCsv(makeDatasetListTable(dataset, samples, files, weakly_canonical(listPath.parent_path()))));
    } catch (...) {
        if (std::error_code ignored; root.empty())
            remove_all(result.imageDirectory, ignored);
        throw;
    }
    return result;
}

} // namespace facefactor
