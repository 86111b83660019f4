#include "core/io/datasets/pair_list.h"

#include "core/base/error.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/sample_lookup.h"
#include "core/io/datasets/table_text.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_formats.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <unordered_map>

namespace facefactor {
namespace {

struct PairImage {
    std::string name;
    /// None if the dataset lacks it.
    std::optional<int> sample;
};

struct PairRow {
    std::array<PairImage, 2> images;
    bool isMated;
    qsizetype line;
    /// The cell of the column "fold", if there is one.
    QString fold{};
};

std::optional<int> parseCountCell(const QString& cell) {
    bool isInteger = false;
    const int count = toQString(normalizeValueCell(cell)).toInt(&isInteger);
    return isInteger && count >= 0 ? std::optional(count) : std::nullopt;
}

std::optional<bool> parseMatedFlag(const QString& cell) {
    static const QRegularExpression expression(
        "^(?:([+]?1([.,]0+)?|yes|y|true|t|same|mated|match(ed)?|genuine|positive)|"
        "(?:0|-1)([.,]0+)?|no|n|false|f|diff(erent)?|non-?mated|mismatch(ed)?|non-?match|impost[eo]r|negative)$",
        QRegularExpression::CaseInsensitiveOption);
    const auto match = expression.match(cell);
    return match.hasMatch() ? std::optional(!match.captured(1).isEmpty()) : std::nullopt;
}

/// The number of pairs in a fold if the rows are equal blocks of n mated and then n non-mated pairs, as in LFW.
Index inferFoldSize(const std::vector<PairRow>& rows) {
    const Index runLength = std::ranges::find(rows, false, &PairRow::isMated) - rows.begin();
    bool isRegular = runLength > 1 && std::ssize(rows) % (2 * runLength) == 0;
    for (Index index = 0; isRegular && index < std::ssize(rows); ++index)
        isRegular = rows[index].isMated == (index / runLength % 2 == 0);
    return isRegular ? 2 * runLength : std::ssize(rows);
}

/// Every reading of a cell's text. A long list repeats few texts, and parsing each anew would take most of its time.
struct PairCell {
    std::optional<int> count;
    std::string person;
    std::optional<bool> matedFlag;
    /// None unless the text refers to an image.
    std::optional<PairImage> image;
};

class PairListParser {
public:
    PairListParser(const std::filesystem::path& path, const Dataset& dataset)
        : path_(path), dataset_(dataset), lookup_(dataset) {
        static const QRegularExpression lastNumber(R"((\d+)\D*$)");
        for (int sample = 0; sample < std::ssize(dataset.samples); ++sample) {
            const auto match = lastNumber.match(QFileInfo(toQString(dataset.samples[sample].name)).completeBaseName());
            if (match.hasMatch())
                numberedImages_.emplace(std::pair(getPersonName(dataset, sample), match.captured(1).toInt()), sample);
        }
    }

    PairList parse() {
        const QString text = readTableText(path_);
        const std::vector<TableLine> lines = splitTableLines(text);
        rows_.reserve(lines.size());
        for (const TableLine& line : lines) {
            TableRow row = parseTableLine(line, findSeparator(line.text));
            if (!row.cells.empty() && row.cells != header_ && !row.cells.front().startsWith(u'#'))
                addRow(std::move(row));
        }
        if (rows_.empty())
            throwListError(std::format("has no pair. A row is {}.", rowForms));
        return assignFolds();
    }

private:
    static constexpr std::string_view rowForms = "'NAME 1 2', 'NAME 1 OTHER 2', or two paths with 1 or 0";

    [[noreturn]] void throwListError(std::string_view problem) const {
        throw Error(std::format("The pair list '{}' {}", escapeFileName(path_.native()), problem));
    }

    [[nodiscard]] const PairCell& parseCell(const QString& text) const {
        if (const auto found = cells_.find(text); found != cells_.end())
            return found->second;
        const bool hasExtension = hasImageExtension(text.toStdString());
        const auto sample = hasExtension || !parseNumberCell(text) ? lookup_.findSample(text) : std::nullopt;
        return cells_[text] = {parseCountCell(text), parsePersonCell(text), parseMatedFlag(text),
                               hasExtension || sample ? std::optional(PairImage{text.toStdString(), sample})
                                                      : std::nullopt};
    }

    void setHeader(const QStringList& titles) {
        static const QRegularExpression foldTitle("fold|split", QRegularExpression::CaseInsensitiveOption);
        static const QRegularExpression flagTitle(
            "(is[ _-]?)?(same|mated|match|genuine)([ _-]?person)?|label|decision|target",
            QRegularExpression::CaseInsensitiveOption);
        header_ = titles;
        foldColumn_ = titles.indexOf(foldTitle);
        flagColumn_ = titles.indexOf(flagTitle);
    }

    void addRow(TableRow row) {
        checkQuotes(row, path_);
        const QStringList allCells = row.cells;
        const QString fold = row.cells.value(foldColumn_);
        if (!fold.isEmpty())
            row.cells[foldColumn_].clear();
        // Pandas leaves the title of its index empty.
        if (!header_.empty() && header_.front().isEmpty())
            row.cells.front().clear();
        QStringList cells = row.cells;
        cells.removeAll(QString());
        if (auto pair = parseNumberedPair(cells, row.line).or_else([&] { return parsePathPair(row); })) {
            pair->fold = fold;
            rows_.push_back(std::move(*pair));
        } else {
            addPreambleRow(cells, allCells, row.line);
        }
    }

    /// Above the pairs there may be titles, a header and LFW's counts. `values` are the cells that are not empty.
    void addPreambleRow(const QStringList& values, const QStringList& cells, qsizetype line) {
        const auto numberCount =
            std::ranges::count_if(values, [](const QString& cell) { return parseCountCell(cell).has_value(); });
        const auto refersToDataset = [&](const QString& cell) {
            return parseCell(cell).image ||
                   (numberCount > 0 && std::ranges::contains(dataset_.people, parsePersonCell(cell)));
        };
        if (rows_.empty() && numberCount == values.size() && (numberCount == 1 || numberCount == 2))
            declaredCounts_ = {numberCount == 2 ? parseCountCell(values.front()).value_or(0) : 1,
                               parseCountCell(values.back()).value_or(0)};
        else if (rows_.empty() && std::ranges::none_of(values, refersToDataset))
            setHeader(cells);
        else
            throwLineError(path_, line, std::format("is no pair. A row is {}", rowForms));
    }

    [[nodiscard]] std::optional<PairRow> parseNumberedPair(const QStringList& cells, qsizetype line) const {
        if (cells.size() != 3 && cells.size() != 4)
            return std::nullopt;
        const auto firstNumber = parseCell(cells[1]).count;
        const auto secondNumber = firstNumber ? parseCell(cells.back()).count : std::nullopt;
        const std::string& first = parseCell(cells[0]).person;
        const std::string& second = cells.size() == 4 ? parseCell(cells[2]).person : first;
        if (!firstNumber || !secondNumber || hasImageExtension(first) || hasImageExtension(second))
            return std::nullopt;
        const auto findImage = [&](const std::string& person, int number) {
            const auto [begin, end] = numberedImages_.equal_range({person, number});
            if (std::distance(begin, end) > 1)
                throwLineError(path_, line,
                               std::format("names image {} of '{}', and the dataset has several", number, person));
            return PairImage{std::format("{} {}", person, number),
                             begin == end ? std::nullopt : std::optional(begin->second)};
        };
        return PairRow{{findImage(first, *firstNumber), findImage(second, *secondNumber)}, first == second, line};
    }

    [[nodiscard]] std::optional<PairRow> parsePathPair(const TableRow& row) const {
        std::vector<PairImage> images;
        images.reserve(2);
        QStringList others;
        for (const QString& cell : row.cells) {
            // A column of scores would fill the cache with texts that occur once.
            if (flagColumn_ >= 0 && cell.size() > 1 && cell.back().isDigit() && parseNumberCell(cell))
                continue;
            if (const auto& image = parseCell(cell).image)
                images.push_back(*image);
            else if (!cell.isEmpty())
                others.append(cell);
        }
        // A missing image cannot be recognized as a path if the paths have no extensions.
        if (images.size() == 1 && !others.empty() && others.front().contains(u'/'))
            images.push_back({others.takeFirst().toStdString(), std::nullopt});
        if (images.size() != 2)
            return std::nullopt;
        if (flagColumn_ >= 0)
            others = QStringList{row.cells.value(flagColumn_)};
        if (others.size() > 1)
            throwLineError(path_, row.line,
                           "has several values beside its paths. Add a header row that calls one column 'mated'");
        const auto isMated =
            others.empty() ? comparePeople(images[0], images[1], row.line) : parseCell(others.front()).matedFlag;
        if (!isMated)
            throwLineError(
                path_, row.line,
                std::format("has '{}' where 1 (mated) or 0 (non-mated) should be", others.front().toStdString()));
        return PairRow{{std::move(images[0]), std::move(images[1])}, *isMated, row.line};
    }

    [[nodiscard]] std::optional<bool> comparePeople(const PairImage& first, const PairImage& second,
                                                    qsizetype line) const {
        if (!first.sample || !second.sample)
            return false;
        const int person = dataset_.samples[*first.sample].person;
        const int other = dataset_.samples[*second.sample].person;
        if (person == unlabeled || other == unlabeled)
            throwLineError(path_, line,
                           "does not say whether its pair is mated, and the images have no labels. Add a "
                           "column of 1 and 0, or give --labels");
        return person == other;
    }

    [[nodiscard]] Index computeFoldSize() const {
        if (!declaredCounts_)
            return inferFoldSize(rows_);
        const auto [foldCount, countPerKind] = *declaredCounts_;
        // A single number may also be the total.
        if (foldCount == 1 && countPerKind == std::ssize(rows_))
            return countPerKind;
        if (2 * foldCount * countPerKind != std::ssize(rows_))
            throwListError(std::format("has {} pairs, but its first line promises {}.", rows_.size(),
                                       2 * foldCount * countPerKind));
        return 2 * countPerKind;
    }

    [[nodiscard]] PairList assignFolds() const {
        constexpr std::size_t maxFoldCount = 1000;
        const Index foldSize = computeFoldSize();
        std::map<QString, int> folds;
        PairList list;
        list.pairs.reserve(rows_.size());
        for (Index index = 0; index < std::ssize(rows_); ++index) {
            const auto& [images, isMated, line, fold] = rows_[index];
            const auto& [first, second] = images;
            if (first.sample && second.sample) {
                const auto entry = folds
                                       .emplace(fold.isEmpty() ? QString::number(index / foldSize) : fold,
                                                static_cast<int>(folds.size()))
                                       .first;
                list.pairs.push_back({*first.sample, *second.sample, entry->second, isMated});
            } else {
                list.skipped.push_back({first.name, second.name,
                                        std::format("Line {} names the image '{}', which the dataset lacks.", line,
                                                    first.sample ? second.name : first.name)});
            }
        }
        if (list.pairs.empty())
            throwListError("has no pair of this dataset's images. " + list.skipped.front().reason);
        if (folds.size() > maxFoldCount)
            throwListError(std::format("has {} folds, and the limit is {}.", folds.size(), maxFoldCount));
        return list;
    }

    const std::filesystem::path& path_;
    const Dataset& dataset_;
    SampleLookup lookup_;
    std::multimap<std::pair<std::string, int>, int> numberedImages_;
    mutable std::unordered_map<QString, PairCell> cells_;
    QStringList header_;
    /// -1 if the header has no such column.
    qsizetype foldColumn_ = -1;
    qsizetype flagColumn_ = -1;
    /// LFW's first line: the number of folds, and of pairs of each kind in a fold.
    std::optional<std::pair<Index, Index>> declaredCounts_;
    std::vector<PairRow> rows_;
};

} // namespace

PairList readPairList(const std::filesystem::path& path, const Dataset& dataset) {
    return PairListParser(path, dataset).parse();
}

void setPairListPath(VerificationTask& task, const std::filesystem::path& path) {
    if (path.empty())
        throw Error("'pairs' is empty, but must be the path of a pair list.", "pairs");
    task.pairListPath = path.string();
    task.readPairList = [path](const Dataset& dataset) {
        return std::make_shared<const PairList>(readPairList(path, dataset));
    };
}

} // namespace facefactor
