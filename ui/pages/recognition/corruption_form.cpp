#include "ui/pages/recognition/corruption_form.h"

#include "core/io/files/qt_text.h"
#include "ui/widgets/layouts.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QSlider>

namespace facefactor {

CorruptionForm::CorruptionForm(QWidget* parent)
    : QWidget(parent), open_(new QCheckBox(tr("Test it with noise or a cover"))), kind_(new QComboBox),
      occlusionKind_(new QComboBox), noise_(new QSlider(Qt::Horizontal)), occlusion_(new QSlider(Qt::Horizontal)) {
    for (const CorruptionType& kind : getCorruptionTypes()) {
        if (kind.isOcclusion)
            occlusionKind_->addItem(toQString(kind.title), toQString(kind.id));
        else if (!kind.removesPixels)
            kind_->addItem(tr("%1 noise").arg(toQString(kind.title)), toQString(kind.id));
    }
    kind_->setAccessibleName(tr("Kind of noise"));
    occlusionKind_->setObjectName("probe cover");
    occlusionKind_->setAccessibleName(tr("Kind of occlusion"));
    noise_->setObjectName("probe noise");
    noise_->setAccessibleName(tr("Noise on the face"));
    noise_->setToolTip(tr("The variance or density of noise added to the face"));
    noise_->setMaximum(80);
    occlusion_->setObjectName("probe occlusion");
    occlusion_->setAccessibleName(tr("Occlusion of the face"));
    occlusion_->setToolTip(tr("How much of the face is hidden. Find best, and any method with the robust "
                              "projection, finds the cover and leaves it out."));
    occlusion_->setMaximum(100);
    auto* level = new QLabel;
    auto* side = new QLabel;
    level->setMinimumWidth(fontMetrics().horizontalAdvance("100%0"));
    auto* sliders = new QWidget;
    open_->setObjectName("distort probe");
    open_->setChecked(true);
    makeColumnLayout(this, open_, sliders)->setContentsMargins({});
    auto* grid = new QGridLayout(sliders);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(2);
    grid->addWidget(kind_, 0, 0);
    grid->addWidget(noise_, 0, 1);
    grid->addWidget(level, 0, 2);
    grid->addWidget(occlusionKind_, 1, 0);
    grid->addWidget(occlusion_, 1, 1);
    grid->addWidget(side, 1, 2);

    const auto updateLabels = [=, this] {
        level->setText(QString::number(corruption().noise.level, 'f', 3));
        side->setText(tr("%1%").arg(occlusion_->value()));
        emit changed();
    };
    connect(kind_, &QComboBox::currentIndexChanged, this, updateLabels);
    connect(occlusionKind_, &QComboBox::currentIndexChanged, this, updateLabels);
    connect(noise_, &QSlider::valueChanged, this, updateLabels);
    connect(occlusion_, &QSlider::valueChanged, this, updateLabels);
    connect(open_, &QCheckBox::toggled, this, [this, sliders](bool isOpen) {
        sliders->setVisible(isOpen);
        // A hidden slider must not affect the result.
        noise_->setValue(0);
        occlusion_->setValue(0);
    });
    updateLabels();
}

bool CorruptionForm::isActive() const {
    return noise_->value() > 0 || occlusion_->value() > 0;
}

void CorruptionForm::setExpandedIfInactive(bool isOpen) {
    if (!isActive())
        open_->setChecked(isOpen);
}

ProbeCorruption CorruptionForm::corruption() const {
    // The level is squared, so that the slider is perceptually uniform.
    return {{kind_->currentData().toString().toStdString(), std::pow(noise_->value() / 100.0, 2)},
            occlusionKind_->currentData().toString().toStdString(),
            occlusion_->value() / 100.0};
}

} // namespace facefactor
