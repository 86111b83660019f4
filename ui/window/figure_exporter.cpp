#include "ui/window/figure_exporter.h"

#include "core/io/files/qt_text.h"
#include "core/report/figures/run_figures.h"
#include "ui/document/document.h"
#include "ui/pages/experiments/experiments_page.h"
#include "ui/pages/explanation/explanation_page.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/window/page_switcher.h"

#include <QAction>

namespace facefactor {

FigureExporter::FigureExporter(PageSwitcher& pages, Document& document)
    : QObject(&pages), pages_(pages), document_(document), action_(new QAction(tr("Export a f&igure…"), this)) {
    action_->setObjectName("export figure");
    action_->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_E);
    action_->setToolTip(tr("Save what this page shows as PDF, SVG or PNG, fit to print"));
    connect(action_, &QAction::triggered, this, [this] { openExportDialog(choices()); });
    for (const FigureProvider* provider : pages.findChildren<FigureProvider*>()) {
        QWidget& widget = provider->widget();
        widget.setContextMenuPolicy(Qt::ActionsContextMenu);
        widget.addAction(tr("Export as a figure…"), this, [this, provider] {
            openExportDialog({{provider->widget().accessibleName(), provider->factory()}});
        });
    }
}

std::vector<FigureDialog::Choice> FigureExporter::choices() const {
    std::vector<FigureDialog::Choice> shown;
    for (const FigureProvider* provider : pages_.findChildren<FigureProvider*>()) {
        if (provider->widget().isVisible())
            shown.push_back({provider->widget().accessibleName(), provider->factory()});
    }
    return shown;
}

void FigureExporter::openExportDialog(std::vector<FigureDialog::Choice> choices) {
    if (choices.empty()) {
        emit errorOccurred(tr("This page shows no figure. Go to a plot or to pictures, such as the Bases page."));
        return;
    }
    FigureDialog dialog(std::move(choices), &pages_);
    if (dialog.exec() == QDialog::Accepted && dialog.figure())
        write(dialog.figure(), dialog.options(),
              askFileToSave(&pages_, dialog.windowTitle(), dialog.format().toUpper(), '.' + dialog.format(),
                            dialog.name().toLower().replace(' ', '-')));
}

void FigureExporter::write(const std::shared_ptr<const Figure>& figure, const PrintOptions& options,
                           const QString& path) {
    document_.getSaveQueue().add(path, [figure, options, path, record = provenance()](Monitor&) {
        exportFigure(*figure, options, record, toPath(path));
    });
}

QStringList FigureExporter::provenance() const {
    if (const ExperimentsPage& page = pages_.experimentsPage(); page.isVisible() && page.currentCell() >= 0)
        return describeProvenance(page.sweep(), page.currentCell());
    if (const auto* page = pages_.findChild<ExplanationPage*>(); page->isVisible() && !page->cellProvenance().empty())
        return page->cellProvenance();
    QStringList lines = describeProvenance(document_.runs().plottedRuns());
    if (const auto dataset = document_.data().dataset(); dataset && pages_.activity() != Activity::Train)
        lines.prepend(
            tr("Data %1, fingerprint %2").arg(toQString(dataset->name), toQString(computeFingerprint(*dataset))));
    return lines;
}

} // namespace facefactor
