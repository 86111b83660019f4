#include "core/io/datasets/pixel_table.h"

#include "core/io/datasets/table_text.h"
#include "core/io/images/image_formats.h"
#include "core/linalg/missing_values.h"

#include <QRegularExpression>

#include <algorithm>
#include <format>
#include <map>
#include <numeric>
#include <set>

namespace facefactor {
namespace {

QStringList splitNumericCell(const QString& cell) {
    static const QRegularExpression separators(R"([\s,;|"\[\]]+)");
    return cell.split(separators, Qt::SkipEmptyParts);
}

/// NumPy and MATLAB write a missing value as NaN, and R as NA.
std::optional<float> parsePixelCell(const QString& cell) {
    return cell == "NA" || cell.compare("nan", Qt::CaseInsensitive) == 0 ? missingValue : parseNumberCell(cell);
}

bool isNumberCell(const QString& cell) {
    return parsePixelCell(cell).has_value();
}

/// Pandas titles unnamed columns 0, 1, 2, ..., a sequence that no image has as its pixels.
bool isIndexHeader(const QStringList& cells) {
    constexpr qsizetype maxOtherTitles = 4;
    std::set<int> numbers;
    for (const QString& cell : cells)
        numbers.insert(cell.toInt());
    qsizetype last = 0;
    while (numbers.contains(static_cast<int>(last + 1)))
        ++last;
    return last >= std::max<qsizetype>(cells.size() - maxOtherTitles, 3);
}

/// Matches the titles of computed spreadsheet rows, such as "Total" and "Average".
bool hasSummaryTitle(const QStringList& cells) {
    static const QRegularExpression title(R"((^|\s)(sub)?totals?:?$|^average:?$)",
                                          QRegularExpression::CaseInsensitiveOption);
    const auto first = std::ranges::find_if_not(cells, &QString::isEmpty);
    return first != cells.end() && first->contains(title);
}

/// Whether the last column is the sum of the others.
bool endsWithSum(const MatrixView& samples) {
    const Index count = samples.cols() - 1;
    return count >= 2 && !samples.col(count).isZero() &&
           samples.leftCols(count).rowwise().sum().isApprox(samples.col(count), 1e-3F);
}

/// Whether the last column is the mean of the others, up to rounding.
bool endsWithMean(const MatrixView& samples) {
    const Index count = samples.cols() - 1;
    if (count < 3)
        return false;
    const Vector mean = samples.leftCols(count).rowwise().mean();
    return (samples.col(count) - mean).norm() < 0.03F * (samples.col(0) - mean).norm();
}

class PixelTable {
public:
    PixelTable(const std::filesystem::path& path, bool usesFirstGuessVersion)
        : path_(path), usesFirstGuessVersion_(usesFirstGuessVersion), text_(readTableText(path)),
          lines_(splitTableLines(text_)) {
        const QStringView typical = findTypicalLine(lines_);
        separator_ = findSeparator(typical);
        typicalRow_ = parseCells(typical);
        while (typicalRow_.size() > 1 && typicalRow_.constLast().isEmpty())
            typicalRow_.removeLast();
        packedColumn_ = std::ranges::find_if(typicalRow_, isPacked) - typicalRow_.begin();
        extractHeader();
        findPixelColumns();
    }

    [[nodiscard]] MatVariables listVariables() const {
        std::vector<float> pixels;
        std::map<qsizetype, Strings> others;
        std::vector<Index> summaryLines;
        Index rows = 0;
        Index lastLine = 0;
        for (const TableLine& line : lines_) {
            const TableRow row = parseTableLine(line, separator_);
            const QStringList& cells = row.cells;
            if (cells == header_ || (line.text.startsWith(u'#') && !isData(cells)))
                continue;
            checkQuotes(row, path_);
            if (!usesFirstGuessVersion_ && hasSummaryTitle(cells)) {
                summaryLines.push_back(line.number);
                continue;
            }
            const auto before = std::ssize(pixels);
            for (qsizetype column = 0; column < std::max(cells.size(), typicalRow_.size()); ++column) {
                if (column == packedColumn_ && hasPackedColumn())
                    addPixels(splitNumericCell(cells.value(column)), line, pixels);
                else if (column < typicalRow_.size() && !isPixel_[column])
                    others[column].push_back(normalizeValueCell(cells.value(column)));
                else if (column < cells.size() && (column < typicalRow_.size() || !cells[column].isEmpty()))
                    addPixels({cells[column]}, line, pixels);
            }
            if (rows > 0 && std::ssize(pixels) - before != before / rows)
                throwLineError(path_, line.number,
                               std::format("has {} pixels, but the rows before it have {}", std::ssize(pixels) - before,
                                           before / rows));
            ++rows;
            lastLine = line.number;
        }
        const Index length = std::ssize(pixels) / std::max<Index>(rows, 1);
        const Eigen::Map<const Matrix> samples(pixels.data(), length, rows);
        if (!usesFirstGuessVersion_ && (endsWithSum(samples) || endsWithMean(samples))) {
            summaryLines.push_back(lastLine);
            pixels.resize(--rows * length);
        }
        Eigen::Map<Matrix>(pixels.data(), rows, length) =
            Eigen::Map<Matrix>(pixels.data(), length, rows).transpose().eval();
        MatVariables found{makeNumericVariable("pixels", {rows, length}, std::move(pixels))};
        found.front().prefersRowMajor = true;
        found.front().summaryLines = std::move(summaryLines);
        found.front().pixelOrder = computePixelOrder();

        QStringList titles;
        for (auto& [column, labels] : others) {
            const std::string title = titles.emplace_back(header_.value(column)).toStdString();
            labels.resize(rows);
            found.push_back(
                makeStringVariable(title.empty() ? std::format("column {}", column + 1) : title, std::move(labels)));
        }
        if (const auto person = findPersonColumn(titles); person && !usesFirstGuessVersion_)
            found[1 + *person].isDefaultLabels = true;
        return found;
    }

private:
    static bool isPacked(const QString& cell) { return splitNumericCell(cell).size() >= 16; }

    [[nodiscard]] bool hasPackedColumn() const { return packedColumn_ < typicalRow_.size(); }

    [[nodiscard]] QStringList parseCells(QStringView line) const { return parseTableLine({line, 1}, separator_).cells; }

    [[nodiscard]] bool isData(const QStringList& cells) const {
        if (hasPackedColumn())
            return isPacked(cells.value(packedColumn_));
        return 2 * std::ranges::count_if(cells, isNumberCell) > typicalRow_.size() && !isIndexHeader(cells);
    }

    void extractHeader() {
        const auto firstData =
            std::ranges::find_if(lines_, [&](const TableLine& line) { return isData(parseCells(line.text)); });
        for (auto line = lines_.begin(); line != firstData; ++line) {
            if (const QStringList cells = parseCells(line->text.sliced(line->text.startsWith(u'#') ? 1 : 0));
                cells.size() >= typicalRow_.size())
                header_ = cells;
        }
        lines_.erase(lines_.begin(), firstData);
    }

    /// Pixel columns have titles that differ only in a number. Without such titles, they are the numeric columns.
    void findPixelColumns() {
        static const QRegularExpression digits(R"(\d+)");
        const auto getTitleStem = [&](qsizetype column) { return header_.value(column).replace(digits, "0"); };
        constexpr std::size_t examinedRows = 25;
        std::vector<int> votes(typicalRow_.size());
        for (std::size_t row = 0; row < lines_.size(); row += 1 + lines_.size() / examinedRows) {
            const QStringList cells = parseCells(lines_[row].text);
            for (qsizetype column = 0; column < typicalRow_.size(); ++column)
                votes[column] += isNumberCell(cells.value(column)) ? 1 : -1;
        }
        // Other titles, such as spreadsheet column letters, are uninformative.
        const QString typicalStem = getTitleStem(typicalRow_.size() / 2);
        const bool hasUniformTitles = typicalStem == getTitleStem(typicalRow_.size() / 2 + 1);
        for (qsizetype column = 0; column < typicalRow_.size(); ++column)
            isPixel_.push_back(!hasPackedColumn() &&
                               (votes[column] >= 0 || (hasUniformTitles && typicalStem.size() > 1)) &&
                               (!hasUniformTitles || getTitleStem(column) == typicalStem) && !hasNonPixelTitle(column));
    }

    /// A label's title, or the empty one of the index that Pandas writes.
    [[nodiscard]] bool hasNonPixelTitle(qsizetype column) const {
        return !usesFirstGuessVersion_ && !header_.empty() &&
               (findPersonColumn({header_.value(column)}) || (column == 0 && header_.front().isEmpty()));
    }

    /// The pixel columns by the numbers in their titles. Empty if they are in that order, or have no such titles.
    [[nodiscard]] std::vector<int> computePixelOrder() const {
        static const QRegularExpression oneNumber(R"(^\D*\d+\D*$)");
        static const QRegularExpression digits(R"(\d+)");
        Strings titles;
        std::set<QString> stems;
        for (qsizetype column = 0; column < typicalRow_.size(); ++column) {
            if (isPixel_[column]) {
                titles.push_back(header_.value(column).toStdString());
                stems.insert(header_.value(column).replace(digits, "0"));
            }
        }
        // Titles with two numbers may count either one fastest, so only an alphabetical order is undone.
        if (usesFirstGuessVersion_ || stems.size() != 1 || std::ranges::is_sorted(titles, naturalLess) ||
            !(stems.begin()->contains(oneNumber) || std::ranges::is_sorted(titles)))
            return {};
        std::vector<int> order(titles.size());
        std::ranges::iota(order, 0);
        std::ranges::stable_sort(order, naturalLess, [&](int column) -> std::string_view { return titles[column]; });
        return order;
    }

    void addPixels(const QStringList& cells, const TableLine& line, std::vector<float>& pixels) const {
        for (const QString& cell : cells) {
            const auto number = parsePixelCell(cell);
            if (!number)
                throwLineError(path_, line.number,
                               std::format("has '{}' where a pixel's number should be{}", cell.left(40).toStdString(),
                                           cell.isEmpty() ? "; write a missing value as NaN" : ""));
            pixels.push_back(*number);
        }
    }

    std::filesystem::path path_;
    bool usesFirstGuessVersion_;
    QString text_;
    std::vector<TableLine> lines_;
    QChar separator_;
    QStringList typicalRow_;
    QStringList header_;
    qsizetype packedColumn_ = 0;
    std::vector<bool> isPixel_;
};

} // namespace

bool isPixelTable(const std::filesystem::path& path, const std::filesystem::path& imageDirectory) {
    const QString text = readTableText(path);
    const QStringList words = splitNumericCell(findTypicalLine(splitTableLines(text)).toString());
    const auto numbers = std::ranges::count_if(words, isNumberCell);
    // A list may give each image dozens of attributes or landmarks.
    if (std::ranges::any_of(words, [](const QString& word) { return hasImageExtension(word.toStdString()); }))
        return numbers >= 256;
    const auto isExistingFile = [&](const QString& word) {
        std::error_code ignored;
        return word.contains(u'/') || word.contains(u'\\') ||
               is_regular_file(imageDirectory / word.toStdString(), ignored);
    };
    return numbers >= 64 || (numbers >= 4 && 2 * numbers > words.size() &&
                             (numbers == words.size() || std::ranges::none_of(words, isExistingFile)));
}

MatVariables listTableVariables(const std::filesystem::path& path, bool usesFirstGuessVersion) {
    return PixelTable(path, usesFirstGuessVersion).listVariables();
}

} // namespace facefactor
