#include "ui/pages/dataset/noise_preview.h"

#include "core/io/files/qt_text.h"
#include "ui/pages/dataset/face_tile.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QSlider>
#include <QSpinBox>

namespace facefactor {

NoisePreview::NoisePreview(const DatasetViewModel& viewModel, const CorruptionType& kind)
    : viewModel_(viewModel), kind_(kind), noisy_(new FaceTile({124, 112})), processed_(new FaceTile({124, 112})),
      slider_(new QSlider(Qt::Horizontal)), level_(new QDoubleSpinBox) {
    setObjectName(toQString(kind.id));
    noisy_->setObjectName("noisyFace");
    const ParameterSpec& spec = kind.level;
    const double defaultLevel = parseNumber(spec.defaultValue).value_or(0);
    const bool isInteger = spec.type == ParameterType::Integer;
    const double step = isInteger ? 1 : 0.005;
    level_->setDecimals(isInteger ? 0 : 3);
    level_->setRange(spec.bounds.minimum, spec.bounds.maximum);
    level_->setSingleStep(step);
    level_->setPrefix(toQString(spec.label) + ' ');
    // The slider covers the levels at which a face stays visible; the spin box accepts the full range.
    slider_->setRange(qRound(spec.bounds.minimum / step),
                      qRound(std::min(spec.bounds.maximum, 6 * defaultLevel) / step));
    for (QWidget* control : std::initializer_list<QWidget*>{slider_, level_}) {
        control->setAccessibleName(toQString(kind.title + ": " + spec.label));
        control->setToolTip(makePlainToolTip(toQString(spec.help)));
    }

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    QLabel* title = makePlainLabel(toQString(kind.title));
    title->setAlignment(Qt::AlignCenter);
    layout->addWidget(title);
    layout->addWidget(noisy_);
    layout->addWidget(processed_);
    layout->addWidget(slider_);
    layout->addWidget(level_);
    setFixedWidth(124);

    connect(slider_, &QSlider::valueChanged, this, [this, step](int position) { level_->setValue(position * step); });
    connect(level_, &QDoubleSpinBox::valueChanged, this, [this, step](double level) {
        const QSignalBlocker blocker(slider_);
        slider_->setValue(qRound(level / step));
        redraw();
    });
    connect(&viewModel, &DatasetViewModel::previewChanged, this, [this] {
        syncWithProtocol();
        redraw();
    });
    level_->setValue(defaultLevel);
}

void NoisePreview::showEvent(QShowEvent* /*event*/) {
    redraw();
}

void NoisePreview::syncWithProtocol() {
    const Protocol& protocol = viewModel_.protocol();
    std::optional<CorruptionSpec> used;
    for (const auto& noise : {protocol.trainingNoise, protocol.testNoise}) {
        if (noise && noise->type == kind_.id)
            used = noise;
    }
    if (used && used != syncedNoise_)
        level_->setValue(used->level);
    syncedNoise_ = used;
}

void NoisePreview::redraw() {
    const SamplePreview& preview = viewModel_.preview();
    if (!isVisible() || !preview.preprocessor || preview.stages.empty()) {
        job_.cancel();
        noisy_->setFace({}, {});
        processed_->setFace({}, {});
        return;
    }
    job_.start(
        [chain = *preview.preprocessor, framed = preview.stages.front().image,
         noise = CorruptionSpec{kind_.id, level_->value()}](Monitor&) {
            const Image noisy = applyCorruption(framed, noise, Random(1));
            return std::pair(noisy, chain.transform(noisy));
        },
        [this](const std::pair<Image, Image>& images) {
            noisy_->setFace(images.first, {});
            processed_->setFace(images.second, {});
        });
}

} // namespace facefactor
