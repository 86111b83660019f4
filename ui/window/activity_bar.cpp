#include "ui/window/activity_bar.h"

#include "core/io/files/qt_text.h"
#include "ui/document/open_dataset.h"
#include "ui/models/summaries.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/theme.h"

#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QTabBar>

namespace facefactor {

ActivityBar::ActivityBar(const OpenDataset& opened) : tabs_(new QTabBar), open_(new QPushButton(tr("Open"))) {
    setObjectName("activities");
    open_->setMenu(new QMenu(open_));
    setStyleSheet(
        "#activities { background: palette(base); border-bottom: 1px solid palette(mid); }"
        "QTabBar::tab { padding: 9px 16px; border: none; border-bottom: 3px solid transparent; color: palette(text); }"
        "QTabBar::tab:hover { background: palette(midlight); }"
        "QTabBar::tab:selected { border-bottom-color: palette(highlight); color: palette(link); }"
        "QTabBar::tab:selected:focus { background: palette(alternate-base); }");
    QFont large = font();
    large.setPointSizeF(1.15 * large.pointSizeF());
    large.setBold(true);
    tabs_->setFont(large);
    tabs_->setAccessibleName(tr("Activities"));
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    tabs_->setUsesScrollButtons(false);
    tabs_->setIconSize({20, 20});
    const auto addTab = [this](const char* icon, const QString& title, const QString& toolTip) {
        tabs_->setTabToolTip(tabs_->addTab(loadActionIcon(icon), title), toolTip);
    };
    addTab("folder", tr("Explore"), tr("Look at a dataset, check it and correct it"));
    addTab("parts", tr("Train"), tr("Train one method, and understand what it learned"));
    addTab("compare", tr("Compare"), tr("Compare methods on the same splits, for tables and figures"));
    addTab("demo", tr("Recognise"), tr("Name the people in photos, compare two, or sort a heap"));

    QLabel* name = makeHeadingLabel();
    QLabel* counts = makeHintLabel();
    counts->setObjectName("dataset counts");
    for (QLabel* label : {name, counts})
        label->setWordWrap(false);
    makeRowLayout(this, tabs_, Spacer{1}, name, counts, open_)->setContentsMargins(0, 0, 9, 0);

    const auto showData = [&opened, name, counts] {
        const auto& dataset = opened.dataset();
        name->setText(dataset ? name->fontMetrics().elidedText(toQString(dataset->name), Qt::ElideMiddle, 260)
                              : QString());
        counts->setText(dataset ? formatDatasetCounts(*dataset) : tr("No dataset is open"));
    };
    connect(&opened, &OpenDataset::changed, this, showData);
    showData();
}

QMenu& ActivityBar::openMenu() const {
    return *open_->menu();
}

} // namespace facefactor
