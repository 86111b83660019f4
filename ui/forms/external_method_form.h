#pragma once

#include "core/pipeline/pipeline.h"

#include <QWidget>

class QLineEdit;

namespace facefactor {

/// Additional controls for an external method: a script picker and free-form name=value settings.
class ExternalMethodForm : public QWidget {
    Q_OBJECT

public:
    ExternalMethodForm();

    /// Throws Error unless the text is a comma-separated list of name=value pairs.
    [[nodiscard]] Settings values() const;
    /// Ignores the command, its directory and the classifier's settings.
    void setValues(const Settings& settings);

signals:
    void changed();
    /// `command` holds the settings that run the script: the command line and its working directory.
    void scriptSelected(const facefactor::Settings& command);

private:
    void useScript(const QString& path);
    void startFromExample(const QString& extension);

    QLineEdit* settings_;
};

} // namespace facefactor
