#include "ui/forms/preset_box.h"

#include "core/base/error.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "ui/forms/parameter_form.h"

#include <QComboBox>
#include <QCoreApplication>

namespace facefactor {
namespace {

struct PresetText {
    Q_DECLARE_TR_FUNCTIONS(PresetText)
};

} // namespace

QComboBox* makePresetComboBox() {
    QComboBox* box = makePanelComboBox(field::preset, PresetText::tr("Preset"));
    addChoice(*box, preset::shared, PresetText::tr("Same steps and classifier for all").toStdString());
    addChoice(*box, preset::paper, PresetText::tr("As in its paper").toStdString());
    box->setToolTip(PresetText::tr("The preset fills in the preprocessing, solver and classifier. What you change "
                                   "yourself wins over it."));
    return box;
}

PipelineConfig makePresetConfig(const QComboBox& box, const Method& method) {
    PipelineConfig pipeline{method.id};
    if (method.paperPreset && getSelectedId(box) == preset::paper)
        pipeline.preset = preset::paper;
    return pipeline;
}

ParameterSpecs makePresetSpecs(const PipelineConfig& pipeline) {
    return withDefaults(findMethod(pipeline.method).parameters, getPreset(pipeline).settings);
}

} // namespace facefactor
