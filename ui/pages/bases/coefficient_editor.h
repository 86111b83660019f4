#pragma once

#include "core/biometrics/model.h"
#include "core/report/inspection/reconstruction.h"

#include <QWidget>

class QLabel;
class QScrollBar;
class QSlider;

namespace facefactor {

class ScaledImageView;

/// A face's weighted bases in descending order of contribution, each with a slider for its coefficient. A fixed pool of
/// cards is reused while scrolling, so the widget count is independent of the basis count.
class CoefficientEditor : public QWidget {
    Q_OBJECT

public:
    CoefficientEditor();

    void setParts(std::shared_ptr<const Model> model, const BasisEncoding& parts);
    /// Disables the parts after the first `count`.
    void setActivePartCount(int count);
    [[nodiscard]] const Vector& coefficients() const { return coefficients_; }

signals:
    void coefficientsChanged();

private:
    struct Card {
        QWidget* frame;
        ScaledImageView* image;
        QLabel* label;
        QSlider* slider;
    };

    void showCards();
    void showCard(int card);
    void moveSlider(int card, int position);
    [[nodiscard]] float coefficientPerTick(int basis) const;

    std::vector<Card> cards_;
    QScrollBar* scroll_;
    std::shared_ptr<const Model> model_;
    BasisEncoding parts_;
    Vector coefficients_;
    /// The maximum absolute pixel value of all weighted bases as fitted; the limit of their shared color scale.
    float peak_ = 0;
    int activePartCount_ = 0;
};

} // namespace facefactor
