#include "ui/pages/stage/degradation_form.h"

#include "core/data/corruption.h"
#include "core/io/files/qt_text.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QSlider>

namespace facefactor {

DegradationForm::DegradationForm()
    : occlusionType_(new QComboBox), occlusionScale_(makeSlider("stage occlusion size", tr("Size of the occlusion"))),
      blur_(makeSlider("stage blur", tr("Blur"))), darkness_(makeSlider("stage darkness", tr("Darkness"))),
      noise_(makeSlider("stage noise", tr("Noise"))),
      downsampling_(makeSlider("stage downsampling", tr("Lower resolution"))) {
    occlusionType_->setObjectName("stage occlusion");
    occlusionType_->setAccessibleName(tr("Occlusion"));
    occlusionType_->addItem(tr("No occlusion"));
    for (const CorruptionType& type : getCorruptionTypes()) {
        if (type.isOcclusion)
            occlusionType_->addItem(type.id == "occlusion" ? tr("Black square") : toQString(type.title),
                                    toQString(type.id));
    }
    occlusionScale_.slider->setRange(40, 200);
    auto* resetButton = new QPushButton(tr("&Reset"));
    resetButton->setObjectName("stage reset");
    auto* row = makeRowLayout(this, occlusionType_);
    row->setContentsMargins({});
    row->setSpacing(18);
    for (const LabeledSlider& control : {occlusionScale_, blur_, darkness_, noise_, downsampling_}) {
        auto* column = makeColumnLayout(nullptr, control.label, control.slider);
        column->setSpacing(2);
        row->addLayout(column, 1);
        connect(control.slider, &QSlider::valueChanged, this, &DegradationForm::changed);
    }
    row->addWidget(resetButton);
    connect(occlusionType_, &QComboBox::currentIndexChanged, this, [this] {
        occlusionOffset_ = {};
        emit changed();
    });
    connect(resetButton, &QPushButton::clicked, this, &DegradationForm::reset);
    connect(this, &DegradationForm::changed, this, &DegradationForm::updateLabels);
    reset();
}

DegradationForm::LabeledSlider DegradationForm::makeSlider(const char* name, const QString& accessibleName) {
    const LabeledSlider control{new QLabel, new QSlider(Qt::Horizontal)};
    // The layout must not follow the label's text during a drag.
    control.label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    control.label->setBuddy(control.slider);
    control.slider->setObjectName(name);
    control.slider->setAccessibleName(accessibleName);
    control.slider->setMaximum(100);
    control.slider->setSingleStep(5);
    control.slider->setPageStep(20);
    return control;
}

PhotoDegradation DegradationForm::degradation() const {
    const auto getLevel = [](const LabeledSlider& control) { return control.slider->value() / 100.0; };
    return {.occlusionType = occlusionType_->currentData().toString().toStdString(),
            .occlusionOffset = occlusionOffset_,
            .occlusionScale = getLevel(occlusionScale_),
            .blur = getLevel(blur_),
            .darkness = getLevel(darkness_),
            .noise = getLevel(noise_),
            .downsampling = getLevel(downsampling_)};
}

void DegradationForm::setFaceWidth(double width) {
    faceWidth_ = width;
    updateLabels();
}

void DegradationForm::ensureOcclusion() {
    if (occlusionType_->currentIndex() == 0) {
        const QSignalBlocker blocker(this);
        occlusionType_->setCurrentIndex(occlusionType_->findData("sunglasses"));
    }
}

void DegradationForm::placeOcclusion(QPointF position) {
    ensureOcclusion();
    const QRectF rect = computeOcclusionRect(degradation());
    moveOcclusion(rect.contains(position) ? QPointF() : position - rect.center());
}

void DegradationForm::moveOcclusion(QPointF offset) {
    constexpr double maxOffset = 2;
    ensureOcclusion();
    occlusionOffset_ = {std::clamp(occlusionOffset_.x() + offset.x(), -maxOffset, maxOffset),
                        std::clamp(occlusionOffset_.y() + offset.y(), -maxOffset, maxOffset)};
    emit changed();
}

void DegradationForm::reset() {
    {
        const QSignalBlocker blocker(this);
        occlusionType_->setCurrentIndex(0);
        occlusionScale_.slider->setValue(100);
        for (const LabeledSlider& control : {blur_, darkness_, noise_, downsampling_})
            control.slider->setValue(0);
    }
    emit changed();
}

void DegradationForm::updateLabels() {
    const DegradationAmounts amounts = computeDegradationAmounts(degradation(), faceWidth_);
    occlusionScale_.slider->setEnabled(occlusionType_->currentIndex() > 0);
    occlusionScale_.label->setText(tr("&Size %1%").arg(occlusionScale_.slider->value()));
    blur_.label->setText(tr("&Blur %1 px").arg(amounts.blurSigma, 0, 'f', 1));
    darkness_.label->setText(tr("&Darkness %1%").arg(qRound(100 * (1 - amounts.gain))));
    noise_.label->setText(tr("&Noise %1%").arg(qRound(100 * amounts.noiseSigma)));
    downsampling_.label->setText(tr("Reso&lution %1 px").arg(qRound(amounts.resolutionScale * faceWidth_)));
}

} // namespace facefactor
