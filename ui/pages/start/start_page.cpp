#include "ui/pages/start/start_page.h"

#include "core/io/models/model_file.h"
#include "core/io/projects/project_file.h"
#include "ui/pages/start/start_card.h"
#include "ui/pages/start/start_illustrations.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/theme.h"

#include <QAction>
#include <QCommandLinkButton>
#include <QFileInfo>
#include <QGridLayout>
#include <QListWidget>

namespace facefactor {

namespace {

/// Uses only the file name, because a recent file may be on a slow drive.
QString selectIconName(const QFileInfo& file) {
    const QHash<QString, QString> names{{modelExtension, "model"}, {projectExtension, "project"}, {".", "folder"}};
    return names.value('.' + file.suffix(), "file");
}

} // namespace

StartPage::StartPage(const QList<QAction*>& startActions, QWidget* parent)
    : QWidget(parent),
      noRecents_(makeHintLabel(tr("The datasets, models and projects that you open will be listed here."))),
      recents_(new QListWidget) {
    auto* icon = new QLabel;
    icon->setPixmap(loadApplicationIcon().pixmap(64));
    auto* names =
        makeColumnLayout(nullptr, makeHeadingLabel("FaceFactor", 2.2),
                         makeHintLabel(tr("Learn the parts of faces, and measure how well they tell people apart.")));
    auto* header = makeRowLayout(nullptr, icon);
    header->addSpacing(10);
    header->addLayout(names, 1);

    const std::array cards{new StartCard(startActions.at(0)), new StartCard(startActions.at(1)),
                           new StartCard(startActions.at(2))};
    illustrationJob_.start([](Monitor&) { return renderStartIllustrations(); },
                           [cards](const StartIllustrations& images) {
                               cards[0]->setImage(images.reconstruction);
                               cards[1]->setImage(images.dataset);
                               cards[2]->setImage(images.identification);
                           });

    constexpr int buttonColumnCount = 2;
    auto* buttons = new QGridLayout;
    buttons->setSpacing(0);
    for (QAction* action : startActions.mid(std::ssize(cards))) {
        auto* button = new QCommandLinkButton(action->iconText());
        button->setObjectName(action->objectName());
        button->setToolTip(makePlainToolTip(action->statusTip()));
        button->setIcon(action->icon());
        button->setIconSize({20, 20});
        connect(button, &QAbstractButton::clicked, action, &QAction::trigger);
        buttons->addWidget(button, buttons->count() / buttonColumnCount, buttons->count() % buttonColumnCount);
    }

    recents_->setAccessibleName(tr("Recent datasets and models"));
    recents_->setTextElideMode(Qt::ElideMiddle);
    recents_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    recents_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    recents_->setSpacing(3);
    recents_->setIconSize({24, 24});
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated})
        connect(recents_, signal, this,
                [this](const QListWidgetItem* item) { emit recentPathActivated(item->data(Qt::UserRole).toString()); });
    noRecents_->setAlignment(Qt::AlignTop);
    auto* recent =
        makeColumnLayout(nullptr, makeHeadingLabel(tr("Recent"), 1.2), Stretched{noRecents_}, Stretched{recents_});

    auto* layout = new QGridLayout(this);
    layout->setSpacing(16);
    layout->addLayout(header, 1, 1, 1, 3);
    for (int index = 0; index < std::ssize(cards); ++index)
        layout->addWidget(cards[index], 2, 1 + index);
    layout->addLayout(buttons, 3, 1, 1, 2);
    layout->addLayout(recent, 3, 3);
    layout->addWidget(makeHintLabel(tr("You can also drop a folder, a file or a model on this window. "
                                       "Your faces never leave this computer.")),
                      4, 1, 1, 3);
    layout->setColumnStretch(0, 1);
    layout->setColumnStretch(4, 1);
    layout->setRowStretch(0, 2);
    layout->setRowStretch(5, 3);
}

void StartPage::setRecents(const QStringList& paths) {
    recents_->clear();
    for (const auto& path : paths) {
        const QFileInfo file(path);
        auto* item =
            new QListWidgetItem(loadActionIcon(selectIconName(file)), file.fileName() + '\n' + file.path(), recents_);
        item->setData(Qt::UserRole, path);
        item->setToolTip(makePlainToolTip(path));
    }
    recents_->setVisible(!paths.empty());
    noRecents_->setVisible(paths.empty());
}

} // namespace facefactor
