#include "ui/forms/noise_form.h"

#include "core/base/error.h"
#include "ui/forms/parameter_form.h"
#include "ui/forms/section.h"

#include <QComboBox>

namespace facefactor {

NoiseForm::NoiseForm(const QString& name, const QString& accessibleName, const QString& noneText)
    : kind_(makePanelComboBox(name, accessibleName)), level_(new ParameterForm(this)) {
    kind_->setToolTip(accessibleName);
    kind_->addItem(noneText);
    for (const auto& kind : getCorruptionTypes())
        addChoice(*kind_, kind.id, kind.title, kind.level.help);
    makeCompactColumn(this, {kind_, level_});
    level_->setSpecs({});
    connect(kind_, &QComboBox::currentIndexChanged, this, [this] {
        const CorruptionType* kind = selectedKind();
        level_->setSpecs(kind == nullptr ? ParameterSpecs{} : ParameterSpecs{kind->level});
        emit changed();
    });
    connect(level_, &ParameterForm::changed, this, &NoiseForm::changed);
}

const CorruptionType* NoiseForm::selectedKind() const {
    return kind_->currentIndex() < 1 ? nullptr : &getCorruptionTypes()[kind_->currentIndex() - 1];
}

std::optional<CorruptionSpec> NoiseForm::noise(const std::string& field) const {
    const CorruptionType* kind = selectedKind();
    if (kind == nullptr)
        return std::nullopt;
    try {
        return parseCorruption(kind->id + ":" + level_->parameters().getSettings().at(kind->level.key));
    } catch (const Error& error) {
        throw Error(error.what(), field);
    }
}

void NoiseForm::setNoise(const std::optional<CorruptionSpec>& noise) {
    kind_->setCurrentIndex(noise ? kind_->findData(QString::fromStdString(noise->type)) : 0);
    if (const CorruptionType* kind = selectedKind(); kind != nullptr && noise)
        level_->setSpecs({kind->level}, {{kind->level.key, toText(noise->level)}});
    emit changed();
}

} // namespace facefactor
