#include "core/io/datasets/matrix_labels.h"

#include "core/io/files/qt_text.h"

#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace facefactor {
namespace {

/// The 1-based class of each row; empty unless each row has a single 1 among zeros or minus ones.
Strings decodeOneHotRows(const Eigen::MatrixXd& indicators) {
    const auto isMarked = indicators.array() == 1;
    if (!(isMarked || indicators.array() == 0 || indicators.array() == -1).all() ||
        (isMarked.rowwise().count() != 1).any())
        return {};
    Strings classes;
    for (const auto& row : indicators.rowwise())
        classes.push_back(std::to_string(std::find(row.begin(), row.end(), 1.0) - row.begin() + 1));
    return classes;
}

Strings decodeOneHot(const Eigen::MatrixXd& indicators) {
    Strings classes = decodeOneHotRows(indicators);
    return classes.empty() ? decodeOneHotRows(indicators.transpose()) : classes;
}

/// Whether the names agree in containing "train", "test" and "val".
bool isSamePartition(const std::string& a, const std::string& b) {
    return std::ranges::all_of(std::array{"train", "test", "val"}, [&](const char* part) {
        return (toLowerAscii(a).find(part) == std::string::npos) == (toLowerAscii(b).find(part) == std::string::npos);
    });
}

} // namespace

Strings decodeLabels(const MatVariable& variable) {
    if (variable.kind > MatVariable::Kind::String || variable.shape.size() != 2 || variable.getValueCount() == 0)
        return {};
    if (variable.kind != MatVariable::Kind::Numeric)
        return variable.readStrings();
    const Eigen::MatrixXd numbers = variable.readDoubles();
    if (numbers.rows() > 1 && numbers.cols() > 1)
        return decodeOneHot(numbers);
    Strings labels;
    for (const double number : numbers.reshaped()) {
        if (std::isfinite(number) && number != std::floor(number))
            return {};
        labels.push_back(std::isfinite(number) ? toText(number + 0.0) : "");
    }
    return labels;
}

bool isOneHot(const MatVariable& variable) {
    return variable.shape.size() == 2 && !decodeOneHot(variable.readDoubles()).empty();
}

bool isLabelName(const std::string& name) {
    static const QRegularExpression expression("gnd|label|person|people|subject|identit|class|target|truth|(^|[.])("
                                               "train|test)?_?(y|ids?|gt|names?)_?(train|test)?($|[+])",
                                               QRegularExpression::CaseInsensitiveOption);
    return expression.match(toQString(name)).hasMatch();
}

std::vector<MatrixLabels> findLabels(const std::vector<MatVariable>& variables, const MatVariable& data) {
    const auto isSampleCount = [&](Index count) { return count == data.shape.front() || count == data.shape.back(); };
    std::vector<MatrixLabels> found;
    for (const auto& variable : variables) {
        if (variable.getValueCount() == data.getValueCount() || std::ranges::none_of(variable.shape, isSampleCount))
            continue;
        Strings people = decodeLabels(variable);
        if (!isSampleCount(std::ssize(people)))
            continue;
        const bool hasLabelName = variable.isDefaultLabels || isLabelName(variable.name);
        const bool hasRepeats = std::set(people.begin(), people.end()).size() < people.size();
        found.push_back(
            {variable.name, std::move(people), hasLabelName, hasLabelName || hasRepeats, variable.isDefaultLabels});
    }
    std::ranges::stable_sort(found, std::greater(), [&](const MatrixLabels& labels) {
        return std::tuple(labels.isDefault, labels.hasLabelName, labels.isLikely,
                          isSamePartition(labels.variable, data.name));
    });
    return found;
}

} // namespace facefactor
