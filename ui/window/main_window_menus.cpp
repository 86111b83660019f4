#include "ui/window/main_window.h"

#include "core/base/version.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "ui/document/recent_paths.h"
#include "ui/forms/experiment_form.h"
#include "ui/forms/side_panel.h"
#include "ui/pages/experiments/experiments_page.h"
#include "ui/pages/recognition/recognition_page.h"
#include "ui/pages/start/start_page.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/message_bar.h"
#include "ui/widgets/theme.h"
#include "ui/window/download_dialog.h"
#include "ui/window/experiment_menu.h"
#include "ui/window/feature_export_menu.h"
#include "ui/window/figure_exporter.h"
#include "ui/window/help_window.h"
#include "ui/window/network_download_bar.h"
#include "ui/window/network_menu.h"
#include "ui/window/page_switcher.h"
#include "ui/window/prompts.h"
#include "ui/window/reproduce_menu.h"
#include "ui/window/run_list.h"
#include "ui/window/stage_launcher.h"

#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QMessageBox>
#include <QTabBar>
#include <QUndoStack>

namespace facefactor {

QList<QAction*> MainWindow::buildFileMenu() {
    QMenu* file = menuBar()->addMenu(tr("&File"));
    const auto addStartAction = [&](const char* name, const QString& text, const QKeySequence& keys, const QIcon& icon,
                                    const QString& toolTip, const std::function<void()>& operation) {
        QAction* action = file->addAction(icon, text, keys, this, operation);
        action->setObjectName(name);
        action->setStatusTip(toolTip);
        return action;
    };
    QList<QAction*> startActions{
        addStartAction("demo", tr("Try the &demo set"), Qt::CTRL | Qt::Key_D, loadActionIcon("demo"),
                       tr("Train and compare methods on synthetic faces. They are not real people."),
                       [this] { document_.data().open({}); }),
        addStartAction("open folder", tr("Open a &folder…"), QKeySequence::Open, loadActionIcon("folder"),
                       tr("One folder for each person, or images with the person in the file name."),
                       [this] { openPath(askDirectoryToOpen(this, tr("Open a dataset"))); }),
        addStartAction("open file", tr("&Open a file…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O, loadActionIcon("file"),
                       tr("An archive, a CSV list, or a MATLAB or NumPy file."),
                       [this] { openPath(askDatasetFileToOpen(this, tr("Open a dataset"))); }),
        addStartAction("get orl", tr("&Get ORL…"), {}, loadActionIcon("download"),
                       tr("Download 400 images of 40 people, by AT&T Laboratories Cambridge."),
                       [this] {
                           if (const auto path = findOrDownloadOrl(this))
                               document_.data().open({*path});
                       }),
        addStartAction("open model", tr("Open a &model…"), Qt::CTRL | Qt::Key_M, loadActionIcon("model"),
                       tr("Recognise faces with a model that you saved."), [this] { askForModel(); }),
        addStartAction("open project", tr("Open a &project…"), Qt::CTRL | Qt::Key_P, loadActionIcon("project"),
                       tr("Go on with a dataset, its edits and your runs."), [this] {
                           document_.readProject(
                               askFileToOpen(this, tr("Open a project"), tr("Projects (*%1)").arg(projectExtension)));
                       })};
    pages_->setOpenDirectoryAction(startActions.at(1));
    auto* photos = new QAction(loadActionIcon("demo"), tr("Name the people in photos"), this);
    photos->setObjectName("name people");
    photos->setStatusTip(tr("Take attendance, compare two photos, or sort a heap of them by person."));
    connect(photos, &QAction::triggered, this, [this] { pages_->showActivity(Activity::Recognize); });
    startActions.insert(1, photos);
    QMenu* recent = file->addMenu(tr("Open &recent"));
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { buildRecentMenu(*recent); });
    pages_->bar().openMenu().addActions(file->actions());
    file->addMenu(new NetworkMenu(document_, this));
    file->addAction(tr("Get the face &network…"), this, [this] { networkBar_->downloadNetwork(false); });

    file->addSeparator();
    file->addAction(tr("Save pro&ject"), Qt::CTRL | Qt::SHIFT | Qt::Key_S, this,
                    [this] { askToSaveProject(this, document_, false); })
        ->setObjectName("save project");
    file->addAction(tr("Save project &as…"), this, [this] { askToSaveProject(this, document_, true); });
    buildLocateMenu(*file);
    file->addMenu(experimentMenu_);
    pages_->experimentForm().setFileMenu(experimentMenu_);
    connect(experimentMenu_, &ExperimentMenu::pageNeeded, this, [this] { pages_->showActivity(Activity::Compare); });
    connect(experimentMenu_, &ExperimentMenu::fileUsed, this, &MainWindow::addRecentFile);
    connect(experimentMenu_, &ExperimentMenu::errorOccurred, messageBar_, &MessageBar::showMessage);
    file->addSeparator();
    runActions_ << file->addAction(tr("&Save model…"), QKeySequence::Save, this,
                                   [this] { askToSaveModel(this, document_); });
    runActions_.back()->setObjectName("save model");
    runActions_ << file->addAction(tr("&Export factors…"), Qt::CTRL | Qt::Key_E, this, [this] {
        const QString method = toQString(document_.runs().current()->model->pipeline.getConfig().method);
        document_.runs().exportFactorsAs(
            askFileToSave(this, tr("Export the factors"), tr("MATLAB files"), ".mat", method));
    });
    pages_->runList().addActions(runActions_);
    runActions_ << file->addAction(tr("Export the sp&lits…"), this, [this] {
        document_.runs().exportSplitsTo(
            askDirectoryToOpen(this, tr("Choose a folder for the splits and their images")));
    });
    auto* featureMenu = new FeatureExportMenu(document_, this);
    file->addMenu(featureMenu);
    connect(featureMenu, &FeatureExportMenu::networkNeeded, this, [this] { networkBar_->downloadNetwork(false); });
    connect(featureMenu, &FeatureExportMenu::warningsReported, messageBar_, &MessageBar::showMessage);
    auto* exporter = new FigureExporter(*pages_, document_);
    file->addAction(exporter->action());
    pages_->setFigureAction(exporter->action());
    auto* results = new QMenu(this);
    results->addAction(exporter->action());
    pages_->experimentsPage().setExportMenu(results);
    connect(exporter, &FigureExporter::errorOccurred, messageBar_, &MessageBar::showMessage);
    file->addSeparator();
    file->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
    return startActions;
}

void MainWindow::buildRecentMenu(QMenu& menu) {
    menu.clear();
    const QStringList paths = recentPaths();
    for (const auto& path : paths)
        menu.addAction(QString(path).replace('&', "&&"), this, [this, path] { openPath(path); });
    menu.addSeparator();
    QAction* clear = menu.addAction(tr("Clear this list"), this, [this] {
        clearRecentPaths();
        startPage_->setRecents({});
    });
    clear->setEnabled(!paths.empty());
}

void MainWindow::buildLocateMenu(QMenu& fileMenu) {
    QMenu* menu = fileMenu.addMenu(tr("Lo&cate the data"));
    const QString title = tr("Locate the data");
    menu->addAction(tr("In a &folder…"), this, [=, this] { document_.locateDataset(askDirectoryToOpen(this, title)); })
        ->setObjectName("locate directory");
    menu->addAction(tr("In a f&ile…"), this, [=, this] { document_.locateDataset(askDatasetFileToOpen(this, title)); });
    menu->menuAction()->setVisible(false);
    missingDataBar_->setObjectName("missing data");
    missingDataBar_->addMenuButton(menu);
    connect(&document_, &Document::projectChanged, this, [this, menu] {
        menu->menuAction()->setVisible(document_.hasMissingDataset());
        if (!document_.hasMissingDataset())
            missingDataBar_->showMessage({});
    });
}

void MainWindow::buildEditMenu() {
    QMenu* edit = menuBar()->addMenu(tr("&Edit"));
    const QUndoStack* edits = document_.data().undoStack();
    QAction* undo = edits->createUndoAction(this);
    QAction* redo = edits->createRedoAction(this);
    undo->setObjectName("undo");
    undo->setShortcuts(QKeySequence::Undo);
    redo->setShortcuts(QKeySequence::Redo);
    edit->addActions({undo, redo});
    edit->addSeparator();
    runActions_ << edit->addAction(tr("&Paste an image to recognise"), QKeySequence::Paste, this, [this] {
        pages_->showRecognitionPage().openMimeData(QApplication::clipboard()->mimeData());
    });
}

QAction* MainWindow::buildRunMenu() {
    QMenu* run = menuBar()->addMenu(tr("&Run"));
    trainAction_ = run->addAction(tr("&Train, or run the experiment"), Qt::CTRL | Qt::Key_Return, this, [this] {
        if (pages_->activity() != Activity::Compare)
            pages_->showActivity(Activity::Train);
        pages_->activity() == Activity::Compare ? document_.experiment().run() : pages_->panel().requestTraining();
    });
    QAction* findBest = run->addAction(tr("Find &best"), Qt::CTRL | Qt::SHIFT | Qt::Key_Return, this, [this] {
        pages_->showActivity(Activity::Train);
        pages_->panel().requestSearch();
    });
    connect(trainAction_, &QAction::enabledChanged, findBest, &QAction::setEnabled);
    cancelAction_ = run->addAction(tr("&Cancel"), QKeySequence::Cancel, &document_, &Document::cancel);
    cancelAction_->setObjectName("cancel");
    run->addSeparator();
    runActions_ << run->addAction(tr("&Recognise an image…"), Qt::CTRL | Qt::Key_I, this,
                                  [this] { pages_->showRecognitionPage().chooseImage(); });
    QAction* remove = run->addAction(tr("Re&move the current run"), &document_.runs(), &RunStore::removeCurrent);
    remove->setObjectName("remove run");
    pages_->runList().addAction(remove);
    runActions_ << remove;
    run->addSeparator();
    QAction* tutorialAction = run->addAction(loadActionIcon("parts"), tr("&Parts or wholes?"), &document_.trainer(),
                                             &Trainer::startBasisDemo);
    tutorialAction->setObjectName("parts or wholes");
    tutorialAction->setStatusTip(tr("See what sparse NMF and PCA learn from the same faces, side by side."));
    connect(&document_.trainer().job(), &Job::runningChanged, tutorialAction, &QAction::setDisabled);
    return tutorialAction;
}

void MainWindow::buildReproduceMenu() {
    auto* menu = new ReproduceMenu(
        [&dataset = document_.data().dataset()] { return dataset ? toQString(dataset->name) : QString(); }, this);
    connect(menu, &ReproduceMenu::recipeSelected, this,
            [this](const ExperimentFile& file) { experimentMenu_->loadExperiment(file); });
    menuBar()->addMenu(menu);
}

QAction* MainWindow::buildViewMenu() {
    QMenu* view = menuBar()->addMenu(tr("&View"));
    QTabBar* tabs = &pages_->bar().tabs();
    for (int activity = 0; activity < tabs->count(); ++activity)
        view->addAction(tabs->tabText(activity), QKeySequence(QString("Ctrl+%1").arg(activity + 1)), tabs,
                        [tabs, activity] { tabs->setCurrentIndex(activity); });
    view->addSeparator();
    auto* launcher = new StageLauncher(*pages_, document_);
    view->addActions({launcher->stageAction(), launcher->rebuildAction()});
    pages_->setStageAction(launcher->stageAction());
    view->addSeparator();
    QAction* settings = view->addAction(tr("&Side panel"), Qt::Key_F9);
    settings->setObjectName("side panel");
    settings->setCheckable(true);
    settings->setChecked(true);
    connect(settings, &QAction::toggled, pages_, &PageSwitcher::setSettingsVisible);
    QAction* dark = view->addAction(tr("&Dark colours"));
    dark->setObjectName("dark");
    dark->setCheckable(true);
    dark->setChecked(isDarkThemePreferred());
    connect(dark, &QAction::triggered, this, [](bool isDark) {
        setDarkThemePreferred(isDark);
        applyTheme(isDark);
    });
    return launcher->rebuildAction();
}

QAction* MainWindow::buildHelpMenu() {
    QMenu* help = menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("&Help for this page"), QKeySequence::HelpContents, this,
                    [this] { showHelp(pages_->helpLink()); })
        ->setObjectName("help");
    QAction* walkthrough =
        help->addAction(loadActionIcon("help"), tr("&Walk-through"), this, [this] { showHelp("walkthrough.md"); });
    walkthrough->setObjectName("walkthrough");
    walkthrough->setStatusTip(tr("Each job, step by step. F1 explains any page."));
    help->addAction(tr("&Keyboard shortcuts"), this, [this] { showHelp("window.md#shortcuts"); });
    help->addSeparator();
    help->addAction(tr("&About FaceFactor"), this, [this] {
        QMessageBox::about(this, tr("About FaceFactor"),
                           tr("FaceFactor %1, a face-recognition workbench.\n\n"
                              "Free software under the GNU General Public License, version 3 or later.")
                               .arg(getVersion()));
    });
    help->addAction(tr("About &Qt"), this, [] { QApplication::aboutQt(); });
    return walkthrough;
}

void MainWindow::showHelp(const QString& link) {
    if (help_ == nullptr)
        help_ = new HelpWindow(this);
    help_->showPage(link);
}

} // namespace facefactor
