#pragma once

#include "ui/models/photo_identification.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QSlider;

namespace facefactor {

/// The sliders that add noise and an occlusion to the probe.
class CorruptionForm : public QWidget {
    Q_OBJECT

public:
    explicit CorruptionForm(QWidget* parent = nullptr);

    [[nodiscard]] ProbeCorruption corruption() const;
    /// Whether a slider is above zero.
    [[nodiscard]] bool isActive() const;
    /// Shows or hides the sliders, unless they are in use.
    void setExpandedIfInactive(bool isOpen);

signals:
    void changed();

private:
    QCheckBox* open_;
    QComboBox* kind_;
    QComboBox* occlusionKind_;
    QSlider* noise_;
    QSlider* occlusion_;
};

} // namespace facefactor
