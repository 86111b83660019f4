#include "ui/forms/external_method_form.h"

#include "core/base/try_invoke.h"
#include "core/experiment/external/external_method.h"
#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"
#include "ui/document/command_authorizer.h"
#include "ui/forms/parameter_form.h"
#include "ui/forms/section.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/layouts.h"

#include <QFileInfo>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>

#include <format>

namespace facefactor {

ExternalMethodForm::ExternalMethodForm() : settings_(new QLineEdit) {
    settings_->setObjectName("own settings");
    settings_->setAccessibleName(tr("Its settings"));
    settings_->setPlaceholderText("rank=20, weight=0.1");
    settings_->setToolTip(tr("Each reaches your script under its name, and an experiment can vary it"));
    auto* choose = new QPushButton(tr("Choose a script…"));
    choose->setObjectName("choose script");
    auto* example = new QPushButton(tr("Example"));
    example->setToolTip(tr("Save a short script to start from, and use it"));
    example->setMenu(new QMenu(example));
    example->menu()->addAction(tr("Python…"), this, [this] { startFromExample(".py"); });
    example->menu()->addAction(tr("Octave…"), this, [this] { startFromExample(".m"); });
    QVBoxLayout* layout = makeCompactColumn(this, {});
    layout->addLayout(makeRowLayout(nullptr, Stretched{choose}, example));
    layout->addLayout(
        makeRowLayout(nullptr, ParameterForm::makeFieldLabel(settings_->accessibleName()), Stretched{settings_}));

    connect(settings_, &QLineEdit::textChanged, this, &ExternalMethodForm::changed);
    connect(choose, &QPushButton::clicked, this, [this] {
        useScript(askFileToOpen(this, tr("Choose your method"), tr("Scripts (*.py *.m);;All files (*)")));
    });
}

Settings ExternalMethodForm::values() const {
    Settings settings;
    for (const std::string& assignment : splitText(settings_->text().toStdString(), ',')) {
        const auto equals = assignment.find('=');
        if (equals != std::string::npos)
            settings[std::string(trimWhitespace(assignment.substr(0, equals)))] =
                trimWhitespace(assignment.substr(equals + 1));
        else if (!assignment.empty())
            throw Error(tr("The setting '%1' must have the form name=value. Separate settings with commas and use "
                           "decimal points, such as rank=20, weight=0.1.")
                            .arg(toQString(assignment))
                            .toStdString(),
                        field::method);
    }
    return settings;
}

void ExternalMethodForm::setValues(const Settings& settings) {
    Strings assignments;
    for (const auto& [key, value] : settings) {
        if (key != setting::command.key && key != setting::commandDirectory.key && !key.starts_with("classifier."))
            assignments.push_back(std::format("{}={}", key, value));
    }
    settings_->setText(toQString(joinText(assignments, ", ")));
}

void ExternalMethodForm::useScript(const QString& path) {
    if (path.isEmpty())
        return;
    const QFileInfo file(path);
    const QString program = file.suffix() == "py" ? "python3 " : file.suffix() == "m" ? "octave --no-gui " : "";
    QString word = (program.isEmpty() || file.fileName().startsWith('-') ? "./" : "") + file.fileName();
    if (word.contains(' ') || word.contains('\'') || word.contains('"'))
        word = '"' + word.replace('"', R"("'"'")") + '"';
    const ExternalCommand command{(program + word).toStdString(), file.path().toStdString()};
    // Selecting the script counts as authorizing it.
    CommandAuthorizer::allow(command);
    emit scriptSelected({{std::string(setting::command.key), command.line},
                         {std::string(setting::commandDirectory.key), command.directory}});
}

void ExternalMethodForm::startFromExample(const QString& extension) {
    const QString path = askFileToSave(this, tr("Save the example"), tr("Scripts"), extension, "my_method");
    QFile example(":/examples/external/my_method" + extension);
    if (path.isEmpty() || !example.open(QIODevice::ReadOnly))
        return;
    if (const auto written = tryInvoke([&] { writeText(toPath(path), example.readAll().toStdString()); }); !written) {
        QMessageBox::warning(this, tr("Save the example"), "<p>" + toQString(written.error().what()).toHtmlEscaped());
        return;
    }
    settings_->setText(settings_->placeholderText());
    useScript(path);
}

} // namespace facefactor
