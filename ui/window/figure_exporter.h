#pragma once

#include "ui/window/figure_dialog.h"

class QAction;

namespace facefactor {

class Document;
class PageSwitcher;

/// Exports the figure of any FigureProvider with provenance metadata, from a global action or a context menu.
class FigureExporter : public QObject {
    Q_OBJECT

public:
    FigureExporter(PageSwitcher& pages, Document& document);

    [[nodiscard]] QAction* action() const { return action_; }
    /// The figures of the visible widgets.
    [[nodiscard]] std::vector<FigureDialog::Choice> choices() const;
    void write(const std::shared_ptr<const Figure>& figure, const PrintOptions& options, const QString& path);

signals:
    void errorOccurred(const QString& message);

private:
    void openExportDialog(std::vector<FigureDialog::Choice> choices);
    [[nodiscard]] QStringList provenance() const;

    PageSwitcher& pages_;
    Document& document_;
    QAction* action_;
};

} // namespace facefactor
