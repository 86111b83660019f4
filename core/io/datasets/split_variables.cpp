#include "core/io/datasets/split_variables.h"

#include "core/base/try_invoke.h"
#include "core/io/datasets/mat_file.h"
#include "core/io/datasets/numpy_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/files/read_limits.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

/// Empty if there is no such variable.
Indices readPartitionIndices(const MatVariables& variables, const QString& part) {
    const QRegularExpression name(QString("^(%1(ing)?_?(idx|ind|index|indices)|(idx|ind)_?%1)$").arg(part),
                                  QRegularExpression::CaseInsensitiveOption);
    const auto found = std::ranges::find_if(variables, [&](const MatVariable& variable) {
        return variable.kind == MatVariable::Kind::Numeric && variable.getValueCount() > 0 &&
               toQString(variable.name).contains(name);
    });
    if (found == variables.end())
        return {};
    if (found->getValueCount() > limit::datasetFiles || !std::ranges::contains(found->shape, found->getValueCount()))
        throw Error(std::format("{} must be one list of image numbers. Save each split in a file of its own.",
                                found->describe()));
    const Matrix values = found->readFloats();
    Indices numbers;
    for (const float value : values.reshaped()) {
        if (!(value >= 0 && value <= limit::datasetFiles) || value != std::floor(value))
            throw Error(std::format("'{}' holds {}, but an image index must be an integer from 0 to {}.", found->name,
                                    value, limit::datasetFiles));
        numbers.push_back(static_cast<int>(value));
    }
    return numbers;
}

Indices findFlaggedIndices(const Indices& flags) {
    Indices indices;
    for (int i = 0; i < std::ssize(flags); ++i) {
        if (flags[i] == 1)
            indices.push_back(i);
    }
    return indices;
}

Split readSplitFile(const std::filesystem::path& path) {
    const std::string extension = toLowerAscii(path.extension().string());
    const bool isNumpy = extension == ".npz";
    if (!isNumpy && extension != ".mat")
        throw Error(std::format("'{}' is no split file, which is a .mat or .npz file with trainIdx.", path.string()),
                    field::split);
    const auto split = tryInvoke([&] {
        return parseSplitVariables(isNumpy ? listNpzVariables(path) : listMatVariables(path), isNumpy ? 0 : 1);
    });
    if (!split || !*split)
        throw Error(std::format("'{}' is no split file: {}", path.string(),
                                split ? "it has no variable trainIdx." : split.error().what()),
                    field::split);
    return split.value().value();
}

} // namespace

std::optional<Split> parseSplitVariables(const MatVariables& variables, int indexBase) {
    Split split{readPartitionIndices(variables, "train"), readPartitionIndices(variables, "test")};
    if (split.train.empty())
        return std::nullopt;
    if (split.train.size() > 2 && std::ranges::max(split.train) <= 1) {
        split = {findFlaggedIndices(split.train), findFlaggedIndices(split.test)};
    } else if (indexBase > 0 && !std::ranges::contains(split.train, 0) && !std::ranges::contains(split.test, 0)) {
        for (Indices* subset : {&split.train, &split.test})
            std::ranges::transform(*subset, subset->begin(), [](int number) { return number - 1; });
    }
    for (Indices* subset : {&split.train, &split.test})
        std::ranges::sort(*subset);
    Indices all;
    std::ranges::merge(split.train, split.test, std::back_inserter(all));
    if (const auto duplicate = std::ranges::adjacent_find(all); duplicate != all.end())
        throw Error(std::format("it lists image {} twice, and an image can only train or be tested.", *duplicate + 1));
    if (split.train.empty())
        throw Error("it has no training image.");
    return split;
}

ListedSplits readSplitFiles(const std::filesystem::path& path) {
    if (std::error_code ignored; !is_directory(path, ignored)) {
        if (!is_regular_file(path, ignored))
            throw Error(std::format("The split file '{}' {}", path.string(), describeMissingFile(path)), field::split);
        return {std::make_shared<const std::vector<Split>>(1, readSplitFile(path))};
    }
    Strings names;
    for (const QString& name : QDir(fromPath(path)).entryList({"*.mat", "*.npz"}, QDir::Files))
        names.push_back(name.toStdString());
    if (names.empty())
        throw Error(std::format("The folder '{}' holds no .mat or .npz file of a split.", path.string()), field::split);
    std::ranges::sort(names, naturalLess);
    std::vector<Split> splits;
    splits.reserve(names.size());
    for (const std::string& name : names)
        splits.push_back(readSplitFile(path / name));
    return {std::make_shared<const std::vector<Split>>(std::move(splits))};
}

} // namespace facefactor
