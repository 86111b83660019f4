#pragma once

#include "ui/models/photo_degradation.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QSlider;

namespace facefactor {

/// One row of controls for a PhotoDegradation.
class DegradationForm : public QWidget {
    Q_OBJECT

public:
    DegradationForm();

    [[nodiscard]] PhotoDegradation degradation() const;
    /// The width of the face in pixels, which the labels' amounts refer to.
    void setFaceWidth(double width);
    /// Centers the occlusion on `position`, unless it covers that position already. Both functions add sunglasses if
    /// there is no occlusion, and take the coordinates of computeOcclusionRect().
    void placeOcclusion(QPointF position);
    void moveOcclusion(QPointF offset);
    void reset();

signals:
    void changed();

private:
    struct LabeledSlider {
        QLabel* label;
        QSlider* slider;
    };

    LabeledSlider makeSlider(const char* name, const QString& accessibleName);
    void ensureOcclusion();
    void updateLabels();

    QComboBox* occlusionType_;
    LabeledSlider occlusionScale_;
    LabeledSlider blur_;
    LabeledSlider darkness_;
    LabeledSlider noise_;
    LabeledSlider downsampling_;
    QPointF occlusionOffset_;
    double faceWidth_ = 100;
};

} // namespace facefactor
