#include "core/io/datasets/mat_variable.h"

#include "core/base/error.h"
#include "core/io/files/qt_text.h"
#include "core/io/files/read_limits.h"

#include <algorithm>
#include <format>
#include <memory>

namespace facefactor {
namespace {

/// The sample axis of the parts, which is the first or the last; nullopt if their shapes are incompatible.
std::optional<std::size_t> findConcatenationAxis(const MatVariables& parts, const MatVariables& all) {
    const std::vector<Index>& shape = parts.front().shape;
    const auto isCompatibleAlong = [&](std::size_t axis) {
        return std::ranges::all_of(parts, [&](const MatVariable& part) {
            std::vector<Index> other = part.shape;
            other.at(std::min(axis, other.size() - 1)) = shape[axis];
            return part.kind == parts.front().kind && other == shape;
        });
    };
    // Parts of equal shape can be concatenated along either axis, so the label count decides.
    const auto isLabelCount = [&](Index count) {
        return std::ranges::contains(all, count, &MatVariable::getValueCount);
    };
    const std::size_t last = shape.size() - 1;
    const bool prefersLast =
        shape.front() == 1 || (shape.back() > 1 && isLabelCount(shape.back()) && !isLabelCount(shape.front()));
    for (const std::size_t axis : {prefersLast ? last : 0, prefersLast ? 0 : last}) {
        if (isCompatibleAlong(axis))
            return axis;
    }
    return std::nullopt;
}

template <typename Values>
Values concatenateValues(const MatVariables& parts, std::function<Values()> MatVariable::* read, bool addsRows) {
    Values all = (parts.front().*read)();
    for (std::size_t i = 1; i < parts.size(); ++i) {
        const Values more = (parts[i].*read)();
        all.conservativeResize(all.rows() + (addsRows ? more.rows() : 0), all.cols() + (addsRows ? 0 : more.cols()));
        all.bottomRightCorner(more.rows(), more.cols()) = more;
    }
    return all;
}

MatVariable concatenateParts(const MatVariables& parts, std::size_t axis) {
    MatVariable joined{.name = "",
                       .kind = parts.front().kind,
                       .shape = parts.front().shape,
                       .prefersRowMajor = parts.front().prefersRowMajor};
    joined.shape[axis] = 0;
    for (const MatVariable& part : parts) {
        joined.name += (joined.name.empty() ? "" : "+") + part.name;
        joined.shape[axis] += part.shape[axis];
        joined.parts.emplace_back(part.name, part.shape[axis]);
    }
    joined.readFloats = [=] { return concatenateValues(parts, &MatVariable::readFloats, axis == 0); };
    joined.readDoubles = [=] { return concatenateValues(parts, &MatVariable::readDoubles, axis == 0); };
    joined.readStrings = [=] {
        Strings texts;
        for (const MatVariable& part : parts)
            texts.append_range(part.readStrings());
        return texts;
    };
    return joined;
}

} // namespace

Index MatVariable::getValueCount() const {
    constexpr double maxCount = 1e18;
    double count = 1;
    for (const Index length : shape)
        count = std::min(count * static_cast<double>(static_cast<std::size_t>(length)), maxCount);
    return static_cast<Index>(count);
}

std::string MatVariable::describe() const {
    return std::format("'{}' ({})", name, joinNumbers(shape, "x"));
}

void MatVariable::checkSizeLimit() const {
    if (getValueCount() > limit::matrixValues)
        throw Error(std::format("Variable {} has more than {} million values, which is the limit.", describe(),
                                limit::matrixValues / 1'000'000),
                    field::dataset);
}

MatVariable makeNumericVariable(std::string name, std::vector<Index> shape, std::vector<float> values) {
    const auto floats = [kept = std::make_shared<const std::vector<float>>(std::move(values)), rows = shape.front()] {
        return Matrix(Eigen::Map<const Matrix>(kept->data(), rows, std::ssize(*kept) / std::max<Index>(rows, 1)));
    };
    return {std::move(name), MatVariable::Kind::Numeric, std::move(shape), floats,
            [floats] { return Eigen::MatrixXd(floats().cast<double>()); }};
}

MatVariable makeStringVariable(std::string name, Strings texts) {
    return {.name = std::move(name),
            .kind = MatVariable::Kind::String,
            .shape = {std::ssize(texts), 1},
            .readStrings = [kept = std::move(texts)] { return kept; }};
}

std::optional<MatVariable> joinVariables(const MatVariables& variables, const std::string& name) {
    MatVariables parts;
    for (const std::string& partName : splitText(name, '+')) {
        const auto part = std::ranges::find(variables, partName, &MatVariable::name);
        if (part == variables.end() || part->kind > MatVariable::Kind::String)
            return std::nullopt;
        parts.push_back(*part);
    }
    const auto axis = parts.size() > 1 ? findConcatenationAxis(parts, variables) : std::nullopt;
    return axis ? std::optional(concatenateParts(parts, *axis)) : std::nullopt;
}

MatVariables addJoinedVariables(MatVariables variables) {
    MatVariables joinedVariables;
    for (const MatVariable& first : variables) {
        const QString name = toQString(toLowerAscii(first.name)).replace("training", "train");
        if (!name.contains("train") || first.kind > MatVariable::Kind::String)
            continue;
        MatVariables parts{first};
        for (const char* word : {"val", "valid", "validation", "test", "testing"}) {
            std::ranges::copy_if(variables, std::back_inserter(parts), [&](const MatVariable& other) {
                return toQString(toLowerAscii(other.name)) == QString(name).replace("train", word);
            });
        }
        if (const auto axis = findConcatenationAxis(parts, variables); axis && parts.size() > 1)
            joinedVariables.push_back(concatenateParts(parts, *axis));
    }
    variables.append_range(joinedVariables);
    return variables;
}

} // namespace facefactor
