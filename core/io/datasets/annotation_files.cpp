#include "core/io/datasets/annotation_files.h"

#include "core/data/attributes.h"
#include "core/io/datasets/column_table.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/mat_file.h"
#include "core/io/datasets/matrix_labels.h"
#include "core/io/datasets/numpy_file.h"
#include "core/io/datasets/path_attributes.h"
#include "core/io/datasets/path_labels.h"
#include "core/io/datasets/sample_lookup.h"
#include "core/io/files/qt_text.h"

#include <algorithm>
#include <format>
#include <unordered_map>

namespace facefactor {
namespace {

[[noreturn]] void throwAnnotationError(std::string_view option, const std::filesystem::path& path,
                                       std::string_view problem) {
    throw Error(std::format("The file '{}' of --{} {}", escapeFileName(path.native()), option, problem),
                field::dataset);
}

/// Returns nullopt for a text file.
std::optional<MatVariables> listLabelVariables(const std::filesystem::path& path) {
    if (std::error_code ignored; !exists(path, ignored))
        throwAnnotationError("labels", path, describeMissingFile(path));
    const std::string extension = toLowerAscii(path.extension().native());
    if (extension == ".npy")
        return MatVariables{readNpyVariable(path)};
    if (extension == ".npz")
        return listNpzVariables(path);
    return extension == ".mat" ? std::optional(listMatVariables(path)) : std::nullopt;
}

LabelVector selectLabelVector(const MatVariables& variables, const std::filesystem::path& path,
                              const std::optional<std::string>& requested) {
    LabelVector result;
    std::vector<Strings> vectors;
    for (const MatVariable& variable : variables) {
        if (Strings labels = decodeLabels(variable); labels.size() > 1) {
            result.choices.push_back(variable.name);
            vectors.push_back(std::move(labels));
        }
    }
    if (vectors.empty())
        throwAnnotationError("labels", path,
                             "has no vector of integers or strings. Save an object array with "
                             "astype(str), and a MATLAB string array with cellstr.");
    if (requested == "")
        return result;
    const Strings& names = result.choices;
    auto chosen = requested ? std::ranges::find(names, *requested) : names.begin();
    if (!requested && names.size() > 1)
        chosen =
            std::ranges::count_if(names, isLabelName) == 1 ? std::ranges::find_if(names, isLabelName) : names.end();
    if (chosen == names.end())
        throwAnnotationError(
            "labels", path,
            std::format("has the label variables {}. Choose one with --label-variable.", joinText(names, ", ")));
    result.variable = *chosen;
    result.labels = std::move(vectors[chosen - names.begin()]);
    return result;
}

/// A table, and for each sample the index of its row, if it has one.
struct JoinedTable {
    ColumnTable table;
    std::vector<std::optional<std::size_t>> rowIndices{};

    [[nodiscard]] Index countMatches() const {
        return std::ranges::count_if(rowIndices, [](const auto& index) { return index.has_value(); });
    }
};

/// `findTarget` gives the sample or the person of a key, and `getTarget` that of a sample. None if no key matches, or
/// if the table has nothing but keys.
std::optional<JoinedTable> joinByKey(const Dataset& dataset, const std::filesystem::path& path, const QString& text,
                                     const std::function<std::optional<int>(const QString&)>& findTarget,
                                     const std::function<int(int)>& getTarget) {
    constexpr qsizetype firstSearchedLength = 1 << 16;
    const auto isKey = [&](const QString& cell) { return findTarget(cell).has_value(); };
    auto table = ColumnTable::parseWithKeys(path, text, isKey, firstSearchedLength);
    // The dataset may be a small part of what the table describes.
    if (!table && text.size() > firstSearchedLength)
        table = ColumnTable::parseWithKeys(path, text, isKey, text.size());
    if (!table || table->getValueTitles().empty())
        return std::nullopt;
    JoinedTable joined{std::move(*table)};
    const TableRows& rows = joined.table.getRows();
    std::unordered_map<int, std::size_t> rowByTarget;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const auto target = findTarget(joined.table.getKey(rows[index]));
        if (!target)
            continue;
        const TableRow& first = rows[rowByTarget.emplace(*target, index).first->second];
        if (first.cells != rows[index].cells)
            throwLineError(path, rows[index].line,
                           std::format("describes '{}' otherwise than line {} does",
                                       joined.table.getKey(first).toStdString(), first.line));
    }
    for (int sample = 0; sample < std::ssize(dataset.samples); ++sample) {
        const auto found = rowByTarget.find(getTarget(sample));
        joined.rowIndices.push_back(found == rowByTarget.end() ? std::nullopt : std::optional(found->second));
    }
    return joined;
}

std::optional<JoinedTable> joinByImage(const Dataset& dataset, const std::filesystem::path& path, const QString& text) {
    const SampleLookup lookup(dataset);
    return joinByKey(
        dataset, path, text, [&](const QString& cell) { return lookup.findSample(cell); }, std::identity());
}

std::optional<JoinedTable> joinByPerson(const Dataset& dataset, const std::filesystem::path& path,
                                        const QString& text) {
    if (dataset.people.empty())
        return std::nullopt;
    std::unordered_map<std::string, int> people;
    for (int person = 0; const std::string& name : dataset.people)
        people.emplace(normalizeValueCell(toQString(name)), person++);
    const auto findPerson = [&](const QString& cell) {
        const auto found = people.find(normalizeValueCell(cell));
        return found == people.end() ? std::nullopt : std::optional(found->second);
    };
    return joinByKey(dataset, path, text, findPerson, [&](int sample) { return dataset.samples[sample].person; });
}

/// For each sample, its row index in a file without keys. Returns nullopt unless the source has `rowCount` entries in
/// an unambiguous order.
std::optional<std::vector<std::optional<std::size_t>>> joinByOrder(const LoadedDataset& loaded, std::size_t rowCount) {
    const std::vector<Sample>& samples = loaded.dataset.samples;
    Strings names = loaded.listedNames;
    if (names.empty()) {
        // Lexicographic and natural order disagree on "2.png" and "10.png".
        if (!loaded.resolvedOptions.dataVariable && !std::ranges::is_sorted(samples, {}, &Sample::name))
            return std::nullopt;
        std::ranges::transform(samples, std::back_inserter(names), &Sample::name);
    }
    if (names.size() != rowCount)
        return std::nullopt;
    std::unordered_map<std::string_view, std::size_t> indexByName;
    for (std::size_t index = 0; index < names.size(); ++index)
        indexByName.emplace(names[index], index);
    std::vector<std::optional<std::size_t>> indices;
    indices.reserve(samples.size());
    for (const Sample& sample : samples)
        indices.emplace_back(indexByName.at(sample.name));
    return indices;
}

Index countSourceEntries(const LoadedDataset& loaded) {
    return loaded.listedNames.empty() ? std::ssize(loaded.dataset.samples) : std::ssize(loaded.listedNames);
}

std::string describeMismatch(const LoadedDataset& loaded, std::size_t rowCount, std::string_view keys) {
    const Index expectedCount = countSourceEntries(loaded);
    return std::format(
        "names no {} of the dataset, such as '{}', and {}.", keys, loaded.dataset.samples.front().name,
        std::cmp_equal(rowCount, expectedCount)
            ? "the file names have no one order for its rows to follow. Add a column with each image's path"
            : std::format("has {} rows for {} samples", rowCount, expectedCount));
}

} // namespace

LabelVector readLabelVector(const std::filesystem::path& path, const std::optional<std::string>& variable) {
    if (const auto variables = listLabelVariables(path))
        return selectLabelVector(*variables, path, variable);
    ColumnTable table = ColumnTable::parseInOrder(path, readTableText(path));
    LabelVector result{{}, table.selectLabelColumn(variable), table.getValueTitles()};
    for (const TableRow& row : table.getRows())
        result.labels.push_back(normalizeValueCell(toQString(table.getLabel(row))));
    if (result.variable.empty() && variable != "")
        throwAnnotationError("labels", path, "has no labels.");
    return result;
}

void joinLabelFile(LoadedDataset& loaded, const ReadOptions& options) {
    const std::filesystem::path& path = options.labelFile.value();
    Dataset& dataset = loaded.dataset;
    auto joined = listLabelVariables(path) ? std::nullopt : joinByImage(dataset, path, readTableText(path));
    LabelVector source;
    std::optional<std::vector<std::optional<std::size_t>>> indices;
    if (joined) {
        source = {{}, joined->table.selectLabelColumn(options.labelVariable), joined->table.getValueTitles()};
        for (const TableRow& row : joined->table.getRows())
            source.labels.push_back(joined->table.getLabel(row));
        indices = joined->rowIndices;
    } else {
        source = readLabelVector(path, options.labelVariable);
        indices = joinByOrder(loaded, source.labels.size());
    }
    if (source.choices.size() > 1 || options.labelVariable) {
        loaded.resolvedOptions.labelVariable = source.variable;
        loaded.labelVariables = source.choices;
    }
    if (options.labelVariable == "")
        return;
    if (!indices)
        throwAnnotationError("labels", path, describeMismatch(loaded, source.labels.size(), "image"));
    Strings people;
    for (Sample& sample : dataset.samples) {
        const auto index = (*indices)[people.size()];
        people.push_back(index ? source.labels[*index] : "");
        if (joined && index)
            addAttributes(sample, joined->table.getAttributes(joined->table.getRows()[*index]));
    }
    if (std::ranges::all_of(people, &std::string::empty))
        throwAnnotationError("labels", path, "gives no image a label.");
    assignLabels(loaded, people, options, "The label file gives it no person.");
    if (loaded.listedNames.empty())
        addPathAttributes(dataset);
}

void joinAttributeFile(LoadedDataset& loaded, const std::filesystem::path& path) {
    Dataset& dataset = loaded.dataset;
    const QString text = readTableText(path);
    // The samples of a matrix have no paths.
    const bool isMatrix = loaded.resolvedOptions.dataVariable.has_value();
    auto joined = isMatrix ? std::nullopt : joinByImage(dataset, path, text);
    if (!joined || 2 * joined->countMatches() < std::ssize(dataset.samples)) {
        // Numeric keys can match by chance, so prefer a table with one row per sample, then the join with more matches.
        ColumnTable table = ColumnTable::parseInOrder(path, text, countSourceEntries(loaded));
        const std::size_t rowCount = table.getRows().size();
        auto indices = joinByOrder(loaded, rowCount);
        const bool isInOrder = !joined && indices && (isMatrix || !loaded.listedNames.empty());
        auto byPerson =
            isInOrder && rowCount != dataset.people.size() ? std::nullopt : joinByPerson(dataset, path, text);
        if (byPerson && (!joined || byPerson->countMatches() > joined->countMatches()))
            joined = std::move(byPerson);
        else if (isInOrder)
            joined = JoinedTable{std::move(table), std::move(indices.value())};
        else if (!joined)
            throwAnnotationError("attributes", path, describeMismatch(loaded, rowCount, "person or image"));
    }
    for (std::size_t sample = 0; sample < dataset.samples.size(); ++sample) {
        if (const auto index = joined->rowIndices[sample]) {
            // The file's values take precedence over those from paths.
            const auto earlier = std::exchange(dataset.samples[sample].attributes, nullptr);
            addAttributes(dataset.samples[sample], joined->table.getAttributes(joined->table.getRows()[*index]));
            addAttributes(dataset.samples[sample], earlier ? *earlier : Attributes{});
        }
    }
    if (const auto missing = std::ranges::find(joined->rowIndices, std::optional<std::size_t>());
        missing != joined->rowIndices.end())
        dataset.warnings.push_back(
            std::format("'{}' has no attributes for {}, such as '{}'.", escapeFileName(path.filename().native()),
                        formatCount(std::ssize(dataset.samples) - joined->countMatches(), "image", "images"),
                        dataset.samples[missing - joined->rowIndices.begin()].name));
}

} // namespace facefactor
