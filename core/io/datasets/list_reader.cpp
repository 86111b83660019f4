#include "core/base/cancellation.h"
#include "core/data/attributes.h"
#include "core/io/datasets/column_table.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/image_collector.h"
#include "core/io/datasets/path_attributes.h"
#include "core/io/datasets/path_labels.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_formats.h"

#include <QRegularExpression>

#include <algorithm>
#include <format>
#include <unordered_map>

namespace facefactor {
namespace {

/// A text file with an image's path, and usually its person, in each row. Relative paths start at `root`.
ColumnTable readListTable(const std::filesystem::path& path, const std::filesystem::path& root) {
    constexpr qsizetype searchedLength = 1 << 16;
    const QString text = readTableText(path);
    const auto isExistingFile = [&](const QString& cell) {
        std::error_code ignored;
        return std::filesystem::is_regular_file(root / normalizeListedPath(cell), ignored);
    };
    if (auto table = ColumnTable::parseWithKeys(path, text, isExistingFile, searchedLength))
        return std::move(*table);

    static const QRegularExpression separators(R"([,;|\t\r\n"]|(?<=\.\w{3}|\.\w{4}) )");
    for (const QString& cell : text.left(searchedLength).split(separators, Qt::SkipEmptyParts)) {
        if (hasImageExtension(cell.trimmed().toStdString()))
            throw ImagesNotFoundError(std::format(
                "'{}' names images that are not there, such as '{}'. Give the directory at which its paths start with "
                "--image-dir.",
                escapeFileName(path.native()), escapeFileName((root / normalizeListedPath(cell.trimmed())).native())));
    }
    throw Error(std::format("'{}' names no image files. A list has an image's path and its person in each row. For a "
                            "table of feature vectors, add --features.",
                            escapeFileName(path.native())),
                field::dataset);
}

} // namespace

LoadedDataset readImageList(const ReadRequest& request) {
    request.monitor.onProgress("Looking for images", 0);
    const ReadOptions& options = request.options;
    const std::filesystem::path root = options.imageDirectory.value_or(request.path.parent_path());
    ColumnTable table = readListTable(request.path, root);
    const std::string labelTitle = table.selectLabelColumn(options.labelFile ? "" : options.labelVariable);

    std::vector<ImageFile> files;
    std::vector<SkippedFile> skipped;
    Strings listedNames;
    std::unordered_map<std::string, const TableRow*> rowByName;
    bool hasUnlabeled = false;
    for (const TableRow& row : table.getRows()) {
        throwIfCanceled();
        const std::string& name = listedNames.emplace_back(normalizeListedPath(table.getKey(row)));
        const std::string person = table.getLabel(row);
        const bool isUnlabeled = person.empty() && !labelTitle.empty();
        hasUnlabeled = hasUnlabeled || isUnlabeled;
        if (name.empty())
            skipped.push_back({row.cells.join(", ").toStdString(), "The row has no path."});
        else if (isUnlabeled && !options.keepsUnlabeled.value_or(false))
            skipped.push_back({name, "The row has no person."});
        else if (const auto [earlier, isNew] = rowByName.emplace(name, &row); isNew)
            files.push_back(ImageFile::fromDisk(name, root / name));
        else if (const std::string other = table.getLabel(*earlier->second); other == person)
            skipped.push_back({name, "An earlier row lists the same file."});
        else
            skipped.push_back({name, std::format("An earlier row lists the same file as '{}'.", other)});
    }

    ImageCollector collector(std::ssize(files), request.monitor, request.onPreview);
    collector.addSkippedFiles(std::move(skipped));
    collector.addFiles(files);
    LoadedDataset loaded{collector.finish(request.path)};
    Strings people;
    for (Sample& sample : loaded.dataset.samples) {
        const TableRow& row = *rowByName.at(sample.name);
        people.push_back(table.getLabel(row));
        addAttributes(sample, table.getAttributes(row));
    }
    assignPeople(loaded.dataset, people);
    loaded.listedNames = std::move(listedNames);
    loaded.resolvedOptions.imageDirectory = options.imageDirectory;
    if (hasUnlabeled)
        loaded.resolvedOptions.keepsUnlabeled = options.keepsUnlabeled.value_or(false);
    if (Strings titles = table.getValueTitles(); !options.labelFile && (titles.size() > 1 || options.labelVariable)) {
        loaded.resolvedOptions.labelVariable = labelTitle;
        loaded.labelVariables = std::move(titles);
    }
    // Attributes from the list take precedence over those from its paths.
    const bool hasAttributes = !std::ranges::all_of(loaded.dataset.samples, std::logical_not{}, &Sample::attributes);
    if (labelTitle.empty() && !options.labelFile)
        labelListByPath(loaded, options);
    if (!hasAttributes && !options.labelFile)
        addPathAttributes(loaded.dataset);
    return loaded;
}

} // namespace facefactor
