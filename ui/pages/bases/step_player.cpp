#include "ui/pages/bases/step_player.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QSlider>
#include <QToolButton>

namespace facefactor {

StepPlayer::StepPlayer(const QString& sliderName, const QString& playName)
    : play_(new QToolButton), slider_(new QSlider(Qt::Horizontal)), label_(makePlainLabel()) {
    timer_.setInterval(160);
    play_->setText(tr("Play"));
    play_->setCheckable(true);
    play_->setAccessibleName(playName);
    play_->setToolTip(playName);
    play_->setMinimumWidth(8 * fontMetrics().averageCharWidth());
    slider_->setAccessibleName(sliderName);
    slider_->setToolTip(sliderName);
    label_->setWordWrap(false);
    // A label of varying width would move the slider under the pointer.
    label_->setMinimumWidth(24 * fontMetrics().averageCharWidth());

    auto* layout = makeRowLayout(this, play_, Stretched{slider_}, label_);
    layout->setContentsMargins({});

    connect(play_, &QToolButton::toggled, this, &StepPlayer::setPlaying);
    connect(slider_, &QSlider::valueChanged, this, &StepPlayer::moved);
    connect(slider_, &QSlider::sliderPressed, this, [this] { play_->setChecked(false); });
    connect(&timer_, &QTimer::timeout, this, &StepPlayer::advance);
}

void StepPlayer::reset(int lastStep) {
    const QSignalBlocker blocker(this);
    play_->setChecked(false);
    slider_->setRange(0, lastStep);
    slider_->setValue(lastStep);
    play_->setEnabled(lastStep > 0);
    slider_->setEnabled(lastStep > 0);
}

void StepPlayer::setText(const QString& text) {
    label_->setText(text);
}

void StepPlayer::setStep(int step) {
    slider_->setValue(step);
}

int StepPlayer::step() const {
    return slider_->value();
}

int StepPlayer::lastStep() const {
    return slider_->maximum();
}

void StepPlayer::hideEvent(QHideEvent* /*event*/) {
    play_->setChecked(false);
}

void StepPlayer::setPlaying(bool isPlaying) {
    play_->setText(isPlaying ? tr("Pause") : tr("Play"));
    timer_.stop();
    if (!isPlaying)
        return;
    if (step() == lastStep())
        setStep(0);
    timer_.start();
}

void StepPlayer::advance() {
    // Early steps change the most, so playback accelerates.
    constexpr int stepsPerSpeedUp = 12;
    setStep(step() + 1 + step() / stepsPerSpeedUp);
    if (step() == lastStep())
        play_->setChecked(false);
}

} // namespace facefactor
