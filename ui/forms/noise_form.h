#pragma once

#include "core/data/corruption.h"

#include <QWidget>

class QComboBox;

namespace facefactor {

class ParameterForm;

/// Editor for an optional noise kind and its level.
class NoiseForm : public QWidget {
    Q_OBJECT

public:
    NoiseForm(const QString& name, const QString& accessibleName, const QString& noneText);

    /// Throws an Error for `field` if the level is not valid.
    [[nodiscard]] std::optional<CorruptionSpec> noise(const std::string& field) const;
    void setNoise(const std::optional<CorruptionSpec>& noise);

signals:
    void changed();

private:
    [[nodiscard]] const CorruptionType* selectedKind() const;

    QComboBox* kind_;
    ParameterForm* level_;
};

} // namespace facefactor
