#include "ui/window/prompts.h"

#include "core/base/escaping.h"
#include "core/base/try_invoke.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "ui/models/summaries.h"
#include "ui/widgets/file_dialogs.h"

#include <QInputDialog>
#include <QPushButton>

namespace facefactor {
namespace {

struct PromptText {
    Q_DECLARE_TR_FUNCTIONS(PromptText)
};

} // namespace

QMessageBox::StandardButton askWhetherToSave(QWidget* parent, const QString& title, const QString& text) {
    return QMessageBox::question(parent, title, text, QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel,
                                 QMessageBox::Save);
}

bool confirmDiscardEdits(QWidget* parent) {
    return QMessageBox::question(
               parent, PromptText::tr("Discard your edits?"),
               PromptText::tr("Your unsaved exclusions, labels and weights for the open dataset will be lost."),
               QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Cancel) == QMessageBox::Discard;
}

bool askToSaveProject(QWidget* parent, Document& document, bool asksForName) {
    const auto& dataset = document.data().dataset();
    const QString stem = dataset ? toQString(dataset->name).section('.', 0, 0) : QString("faces");
    const QString path = asksForName || document.projectPath().isEmpty()
                             ? askFileToSave(parent, PromptText::tr("Save the project"), PromptText::tr("Projects"),
                                             projectExtension, stem)
                             : document.projectPath();
    document.saveProjectAs(path);
    return !path.isEmpty();
}

bool maybeSaveProject(QWidget* parent, Document& document, const std::function<void()>& retry) {
    if (!document.hasUnsavedChanges())
        return true;
    const auto answer = askWhetherToSave(
        parent, PromptText::tr("Save the project?"),
        PromptText::tr("Some of your models, runs or edits are not saved. A project keeps them all in one file."));
    if (answer == QMessageBox::Save && askToSaveProject(parent, document, false))
        document.getSaveQueue().callWhenDrained(parent, retry);
    return answer == QMessageBox::Discard;
}

void askToSaveModel(QWidget* parent, Document& document) {
    const auto run = document.runs().current();
    const QString title = PromptText::tr("Save the model");
    const auto askForPath = [&] {
        return askFileToSave(parent, title, PromptText::tr("Models"), modelExtension,
                             toQString(run->model->record.datasetName).section('.', 0, 0));
    };
    if (const auto checked = tryInvoke([&] { requireTransformer(*run->model->pipeline.getSpec().method); }); !checked) {
        emit document.errorOccurred(checked.error().what());
        return;
    }
    if (!run->dataset || run->splits.front().split.test.empty() || run->protocol.split.type == SplitType::TestSet) {
        document.runs().saveModelAs(askForPath());
        return;
    }
    const Split& split = run->splits.front().split;
    QMessageBox box(QMessageBox::Question, title,
                    PromptText::tr("This model learned from %1 images; %2 were kept back to test it.")
                        .arg(split.train.size())
                        .arg(split.test.size()),
                    QMessageBox::Cancel, parent);
    box.setInformativeText(describeExpectedTpir(*run) + ' ' +
                           PromptText::tr("The same settings on every image usually name more."));
    QPushButton* onAll = box.addButton(PromptText::tr("&Train on all and save"), QMessageBox::AcceptRole);
    const QPushButton* asTested = box.addButton(PromptText::tr("&Save as tested"), QMessageBox::AcceptRole);
    onAll->setEnabled(!document.trainer().isTraining());
    box.setDefaultButton(onAll);
    box.exec();
    if (box.clickedButton() == asTested) {
        document.runs().saveModelAs(askForPath());
    } else if (box.clickedButton() == onAll) {
        const Protocol everyImage{.split = {SplitType::TrainOnAll}, .trainingNoise = run->protocol.trainingNoise};
        if (const QString path = askForPath(); !path.isEmpty())
            document.trainer().trainAndSave({run->dataset, nullptr, run->pipeline, everyImage}, path);
    }
}

void askForVariable(QWidget* parent, OpenDataset& data, const DatasetSource& source, const QStringList& choices,
                    bool isTestSet) {
    auto* dialog = new QInputDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(PromptText::tr("Choose the images"));
    dialog->setLabelText(PromptText::tr("Several matrices in this file could hold the images. Which one is it?"));
    dialog->setOption(QInputDialog::UseListViewForComboBoxItems);
    dialog->setComboBoxItems(choices);
    QObject::connect(dialog, &QDialog::accepted, &data, [=, &data] {
        DatasetSource resolvedSource = source;
        resolvedSource.options.dataVariable = dialog->textValue().toStdString();
        isTestSet ? data.readTestSet(resolvedSource) : data.retryReading(resolvedSource);
    });
    dialog->open();
}

void askForImageDirectory(QWidget* parent, OpenDataset& data, DatasetSource source, const QString& reason,
                          bool isTestSet) {
    auto* box = new QMessageBox(QMessageBox::Warning, PromptText::tr("Where are the images?"), reason,
                                QMessageBox::Cancel, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    const QPushButton* choose = box->addButton(PromptText::tr("Choose the directory…"), QMessageBox::AcceptRole);
    QObject::connect(
        choose, &QPushButton::clicked, &data, [parent, &data, source = std::move(source), isTestSet]() mutable {
            const QString directory = askDirectoryToOpen(parent, PromptText::tr("Choose the image directory"));
            if (directory.isEmpty())
                return;
            source.options.imageDirectory = toPath(directory);
            isTestSet ? data.readTestSet(source) : data.retryReading(source);
        });
    box->open();
}

void confirmCommands(QWidget* parent, const std::vector<ExternalCommand>& commands) {
    QStringList lines{PromptText::tr(
        "This runs a program on your computer, with all your rights. Go on only if you wrote it or trust it.")};
    for (const auto& [line, directory] : commands)
        lines << toQString(toSingleLine(line)).simplified() +
                     (directory.empty() ? "" : '\n' + PromptText::tr("in %1").arg(toQString(toSingleLine(directory))));
    QMessageBox box(QMessageBox::Warning, PromptText::tr("Run this command?"), lines.join("\n\n"), QMessageBox::Cancel,
                    parent);
    box.setTextFormat(Qt::PlainText);
    const QPushButton* run = box.addButton(PromptText::tr("&Run it"), QMessageBox::AcceptRole);
    box.setDefaultButton(QMessageBox::Cancel);
    box.exec();
    if (box.clickedButton() == run)
        std::ranges::for_each(commands, CommandAuthorizer::allow);
}

} // namespace facefactor
