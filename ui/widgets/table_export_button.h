#pragma once

#include "core/report/tables/text_table.h"
#include "ui/jobs/save_queue.h"

class QPushButton;

namespace facefactor {

/// A button that prompts for a path and exports a table. `prepare` runs on the GUI thread, and returns the function
/// that builds the table in a worker thread. `stem` is the suggested file name.
QPushButton* makeTableExportButton(const QString& text, const QString& stem, SaveQueue& saves,
                                   std::function<std::function<TextTable()>()> prepare);

} // namespace facefactor
