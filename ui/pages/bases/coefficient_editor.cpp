#include "ui/pages/bases/coefficient_editor.h"

#include "core/data/image_operations.h"
#include "ui/pages/bases/basis_rendering.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QScrollBar>
#include <QSlider>

namespace facefactor {
namespace {

constexpr int partCardCount = 7;
constexpr int partSliderTicks = 200;

} // namespace

CoefficientEditor::CoefficientEditor() : scroll_(new QScrollBar(Qt::Horizontal)) {
    auto* row = new QHBoxLayout;
    for (int i = 0; i < partCardCount; ++i) {
        const Card card{new QWidget, new ScaledImageView(tr("Weighted basis")), makePlainLabel(),
                        new QSlider(Qt::Horizontal)};
        card.label->setAlignment(Qt::AlignCenter);
        card.label->setWordWrap(false);
        card.label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        card.slider->setSingleStep(partSliderTicks / 50);
        card.slider->setPageStep(partSliderTicks / 10);
        auto* column = makeColumnLayout(card.frame, Stretched{card.image}, card.label, card.slider);
        column->setContentsMargins({});
        column->setSpacing(2);
        row->addWidget(card.frame, 1);
        cards_.push_back(card);
        connect(card.slider, &QSlider::valueChanged, this, [this, i](int position) { moveSlider(i, position); });
    }
    scroll_->setAccessibleName(tr("Scroll through the parts"));
    scroll_->setFocusPolicy(Qt::TabFocus);
    scroll_->setPageStep(partCardCount);
    auto* layout = makeColumnLayout(this, Stretched{row}, scroll_);
    layout->setContentsMargins({});
    connect(scroll_, &QScrollBar::valueChanged, this, &CoefficientEditor::showCards);
}

void CoefficientEditor::setParts(std::shared_ptr<const Model> model, const BasisEncoding& parts) {
    model_ = std::move(model);
    parts_ = parts;
    coefficients_ = parts.coefficients;
    activePartCount_ = static_cast<int>(parts.order.size());
    peak_ = 0;
    for (const int basis : parts.order)
        peak_ = std::max(peak_, std::abs(coefficients_(basis)) *
                                    model_->pipeline.getFitResult().bases.images.col(basis).lpNorm<Eigen::Infinity>());
    const QSignalBlocker blocker(scroll_);
    scroll_->setRange(0, std::max(0, activePartCount_ - partCardCount));
    scroll_->setValue(0);
    scroll_->setVisible(scroll_->maximum() > 0);
    showCards();
}

void CoefficientEditor::setActivePartCount(int count) {
    activePartCount_ = count;
    showCards();
}

void CoefficientEditor::showCards() {
    for (int card = 0; card < partCardCount; ++card) {
        const int rank = scroll_->value() + card;
        const bool exists = rank < std::ssize(parts_.order);
        cards_[card].frame->setVisible(exists);
        cards_[card].frame->setEnabled(rank < activePartCount_);
        if (!exists)
            continue;
        const int basis = parts_.order[rank];
        QSlider* slider = cards_[card].slider;
        const QSignalBlocker blocker(slider);
        const float perTick = coefficientPerTick(basis);
        slider->setRange(model_->pipeline.getFitResult().bases.isSigned ? -partSliderTicks : 0, partSliderTicks);
        slider->setValue(perTick > 0 ? qRound(coefficients_(basis) / perTick) : 0);
        slider->setAccessibleName(tr("Coefficient of basis %1").arg(basis + 1));
        cards_[card].frame->setToolTip(
            tr("Basis %1, fitted coefficient %2").arg(basis + 1).arg(parts_.coefficients(basis), 0, 'g', 3));
        showCard(card);
    }
}

void CoefficientEditor::showCard(int card) {
    const int basis = parts_.order[scroll_->value() + card];
    const BasisImages& bases = model_->pipeline.getFitResult().bases;
    const Image part = coefficients_(basis) * reshapeToImage(bases.images.col(basis), model_->pipeline.getInputSize());
    cards_[card].image->setImage(renderScaled(part, bases.isSigned, peak_));
    cards_[card].label->setText(tr("%1 × #%2").arg(coefficients_(basis), 0, 'g', 2).arg(basis + 1));
}

void CoefficientEditor::moveSlider(int card, int position) {
    const int basis = parts_.order[scroll_->value() + card];
    coefficients_(basis) = static_cast<float>(position) * coefficientPerTick(basis);
    showCard(card);
    emit coefficientsChanged();
}

/// At a slider's maximum, the part's norm is twice that of the largest fitted part, so that positions are comparable.
float CoefficientEditor::coefficientPerTick(int basis) const {
    const int strongest = parts_.order.front();
    const float maxMagnitude = 2 * std::abs(parts_.coefficients(strongest)) * parts_.basisNorms(strongest);
    return parts_.basisNorms(basis) > 0 ? maxMagnitude / parts_.basisNorms(basis) / partSliderTicks : 0;
}

} // namespace facefactor
