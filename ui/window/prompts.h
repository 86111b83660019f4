#pragma once

#include "ui/document/document.h"

#include <QMessageBox>

namespace facefactor {

/// Returns Save, Discard or Cancel.
QMessageBox::StandardButton askWhetherToSave(QWidget* parent, const QString& title, const QString& text);

/// True if the user agrees to discard the open dataset's unsaved edits.
bool confirmDiscardEdits(QWidget* parent);

/// Prompts for a path if the project has none or `asksForName` is true. Returns false on cancel.
bool askToSaveProject(QWidget* parent, Document& document, bool asksForName);

/// Returns true if there are no unsaved runs or edits, or the user discards them. If the user saves instead, returns
/// false and calls `retry` after the write finishes.
bool maybeSaveProject(QWidget* parent, Document& document, const std::function<void()>& retry);

/// Saves the current run's model, offering to retrain on all images if some were held out. Requires a current run.
void askToSaveModel(QWidget* parent, Document& document);

/// Prompts for one of `choices`, and reads `source` again with that data variable.
void askForVariable(QWidget* parent, OpenDataset& data, const DatasetSource& source, const QStringList& choices,
                    bool isTestSet);

/// Shows `reason`, and reads `source` again with the image directory that the user selects.
void askForImageDirectory(QWidget* parent, OpenDataset& data, DatasetSource source, const QString& reason,
                          bool isTestSet);

/// Shows `commands`, and authorizes them if the user confirms.
void confirmCommands(QWidget* parent, const std::vector<ExternalCommand>& commands);

} // namespace facefactor
