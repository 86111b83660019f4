#pragma once

#include "app/cli/arguments.h"
#include "app/cli/console_monitor.h"
#include "core/io/dataset_reader.h"

#include <QJsonObject>

namespace facefactor::cli {

Options makeDatasetOptions();
std::string getDatasetHelp();

DatasetSource parseDatasetSource(const QString& location, const Arguments& arguments);

/// Formats `value` as a command-line option, followed by its alternatives.
std::string describeOptionValue(const ReadOptionValue& value);
QJsonObject toJson(const std::vector<ReadOptionValue>& values);

/// Prints the inferred options, the warnings and the number of skipped files to standard error.
void printReadDiagnostics(const Dataset& dataset, const QString& location, ConsoleMonitor& progress);

/// Reads the dataset without printing diagnostics.
LoadedDataset readSource(const DatasetSource& source, ConsoleMonitor& progress);

/// Reads the dataset and calls printReadDiagnostics(). The matrix products warm up concurrently.
LoadedDataset openDataset(const DatasetSource& source, ConsoleMonitor& progress);

/// Opens the dataset at `location`, a path or ":demo", with the read options in `arguments`.
LoadedDataset openDataset(const QString& location, const Arguments& arguments, ConsoleMonitor& progress);
Dataset openForTraining(const QString& location, const Arguments& arguments, ConsoleMonitor& progress);

} // namespace facefactor::cli
