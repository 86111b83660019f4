#include "ui/forms/axis_list.h"

#include "core/base/registry.h"
#include "core/io/files/qt_text.h"
#include "ui/forms/section.h"
#include "ui/widgets/labels.h"

#include <QGridLayout>
#include <QLineEdit>
#include <QToolButton>

#include <format>

namespace facefactor {
namespace {

bool hasListValues(const std::string& key) {
    return key == axis::preprocess || key == axis::augment;
}

bool hasNoiseValues(const std::string& key) {
    return key == axis::testNoise || key == axis::trainingNoise;
}

/// "gaussian:" for "gaussian:0.2"; empty without a colon.
std::string getNoisePrefix(const std::string& value) {
    return value.substr(0, value.find(':') + 1);
}

/// A level without a noise kind inherits the kind of the preceding value.
Strings expandNoisePrefixes(Strings values) {
    for (std::size_t i = 1; i < values.size(); ++i) {
        if (parseNumber(values[i].substr(0, values[i].find(':'))))
            values[i].insert(0, getNoisePrefix(values[i - 1]));
    }
    return values;
}

Strings stripRepeatedPrefixes(Strings values) {
    for (auto i = std::ssize(values) - 1; i > 0; --i) {
        if (const auto prefix = getNoisePrefix(values[i]); prefix == getNoisePrefix(values[i - 1]))
            values[i].erase(0, prefix.size());
    }
    return values;
}

Strings suggestNearbyValues(const ParameterSpec& spec, const std::string& current) {
    if (!spec.choices.empty())
        return spec.choices;
    if (spec.type == ParameterType::Flag)
        return {"false", "true"};
    const auto middle = parseNumber(current);
    if (!middle || *middle == 0)
        return {current};
    const double step = spec.type == ParameterType::Integer ? 2 : 10;
    Strings values;
    for (double value : {*middle / step, *middle, *middle * step}) {
        value = spec.type == ParameterType::Integer ? std::floor(value) : value;
        if (value >= spec.bounds.minimum && value <= spec.bounds.maximum)
            values.push_back(std::format("{:g}", value));
    }
    return values;
}

Strings suggestInitialValues(const std::string& key, const std::vector<SweepMethod>& methods) {
    const Strings noises{"none", "gaussian:0.05", "gaussian:0.1", "gaussian:0.2"};
    const std::map<std::string, Strings> defaults{{axis::trainPerPerson, {"2", "3", "4", "5"}},
                                                  {axis::testNoise, noises},
                                                  {axis::trainingNoise, noises},
                                                  {axis::preprocess, {"shrink:1600", "shrink:1600,normalize"}},
                                                  {axis::augment, {"none", "mirror", "mirror,shift"}},
                                                  {axis::classifier, listIds(getClassifiers())},
                                                  {axis::preset, {preset::shared, preset::paper}},
                                                  {axis::clusters, {"5", "10", "20"}},
                                                  {"init-seed", {"1:5"}},
                                                  {"rank", {"5", "10", "20", "40"}}};
    if (defaults.contains(key))
        return defaults.at(key);
    for (const auto& method : methods) {
        const PipelineSpec resolved = parsePipeline(method.pipeline);
        for (const auto& spec : resolved.method->parameters + resolved.classifier->parameters) {
            if (spec.key == key)
                return suggestNearbyValues(spec, resolved.parameters.getSettings().at(key));
        }
        if (const auto customSetting = method.pipeline.settings.find(key);
            customSetting != method.pipeline.settings.end())
            return suggestNearbyValues(
                {.key = key, .label = {}, .help = {}, .type = ParameterType::Real, .defaultValue = {}},
                customSetting->second);
    }
    return {};
}

} // namespace

AxisList::AxisList(QWidget* parent) : QWidget(parent), layout_(makeCompactColumn(this, {})) {}

std::vector<SweepAxis> AxisList::axes() const {
    std::vector<SweepAxis> axes;
    for (const auto& [key, field] : fields_) {
        const bool usesSemicolons = hasListValues(key) || field->text().contains(';');
        Strings values = splitText(field->text().toStdString(), usesSemicolons ? ';' : ',');
        std::erase(values, "");
        axes.push_back({key, hasNoiseValues(key) ? expandNoisePrefixes(values) : values});
    }
    return axes;
}

void AxisList::setAxes(const std::vector<SweepAxis>& axes) {
    for (const auto& entry : std::exchange(fields_, {}))
        delete entry.second->parent();
    for (const auto& sweptAxis : axes)
        addRow(sweptAxis);
}

void AxisList::addAxis(const std::string& key, const std::vector<SweepMethod>& methods) {
    addRow({key, suggestInitialValues(key, methods)});
    fields_.back().second->setFocus();
    emit changed();
}

void AxisList::addRow(const SweepAxis& sweptAxis) {
    const QString title = toQString(getAxisTitle(sweptAxis));
    const bool usesSemicolons =
        hasListValues(sweptAxis.key) || joinText(sweptAxis.values, "").find(',') != std::string::npos;
    const Strings shown = hasNoiseValues(sweptAxis.key) ? stripRepeatedPrefixes(sweptAxis.values) : sweptAxis.values;
    auto* field = new QLineEdit(toQString(joinText(shown, usesSemicolons ? "; " : ", ")));
    field->setObjectName("values of " + toQString(sweptAxis.key));
    field->setAccessibleName(title);
    field->setCursorPosition(0);
    field->setToolTip(usesSemicolons ? tr("The values to try, with semicolons between them")
                                     : tr("The values to try, with commas between them. 5:60:5 is a range."));
    if (hasNoiseValues(sweptAxis.key))
        field->setToolTip(tr("Such as none, gaussian:0.1, 0.2, speckle:0.1:0.5:0.1. The kinds are %1.")
                              .arg(toQString(joinText(listIds(getCorruptionTypes()), ", "))));
    auto* remove = new QToolButton;
    remove->setObjectName("remove " + toQString(sweptAxis.key));
    remove->setText("×");
    remove->setAutoRaise(true);
    remove->setAccessibleName(tr("Stop varying %1").arg(title));
    remove->setToolTip(makePlainToolTip(remove->accessibleName()));
    auto* row = new QWidget;
    auto* grid = new QGridLayout(row);
    grid->setContentsMargins({});
    grid->setSpacing(2);
    grid->addWidget(makePlainLabel(title), 0, 0);
    grid->addWidget(field, 1, 0);
    grid->addWidget(remove, 1, 1);
    layout_->addWidget(row);
    fields_.emplace_back(sweptAxis.key, field);
    connect(field, &QLineEdit::textChanged, this, &AxisList::changed);
    connect(remove, &QToolButton::clicked, this, [this, row, field] {
        std::erase_if(fields_, [field](const auto& entry) { return entry.second == field; });
        row->deleteLater();
        emit changed();
    });
}

} // namespace facefactor
