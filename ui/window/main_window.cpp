#include "ui/window/main_window.h"

#include "core/io/experiments/experiment_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_formats.h"
#include "core/io/models/model_file.h"
#include "core/vision/embedding_model.h"
#include "ui/document/recent_paths.h"
#include "ui/forms/experiment_form.h"
#include "ui/forms/section.h"
#include "ui/forms/side_panel.h"
#include "ui/forms/split_form.h"
#include "ui/jobs/camera_feed.h"
#include "ui/pages/recognition/model_bar.h"
#include "ui/pages/recognition/recognition_page.h"
#include "ui/pages/start/start_page.h"
#include "ui/pages/verification/verification_page.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/message_bar.h"
#include "ui/widgets/tab_order.h"
#include "ui/widgets/theme.h"
#include "ui/window/experiment_menu.h"
#include "ui/window/network_download_bar.h"
#include "ui/window/page_switcher.h"
#include "ui/window/prompts.h"

#include <QDir>
#include <QDropEvent>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStatusBar>

namespace facefactor {
namespace {

constexpr int statusTimeoutMs = 8000;

QStringList listDroppedFiles(const QMimeData& mime) {
    QStringList paths;
    for (const auto& url : mime.urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    return paths;
}

bool isImageFile(const QString& path) {
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) &&
           detectImageFormat(file.read(signatureLength).toStdString()) != nullptr;
}

} // namespace

MainWindow::MainWindow(Document& document)
    : document_(document), pages_(new PageSwitcher(document)), experimentMenu_(new ExperimentMenu(document, this)),
      messageBar_(new MessageBar), missingDataBar_(new MessageBar), networkBar_(new NetworkDownloadBar(document_)) {
    setWindowIcon(loadApplicationIcon());
    setAcceptDrops(true);
    QList<QAction*> startActions = buildFileMenu();
    buildEditMenu();
    QAction* tutorialAction = buildRunMenu();
    startActions.insert(2, tutorialAction);
    pages_->bar().openMenu().insertAction(pages_->bar().openMenu().actions().at(1), tutorialAction);
    buildReproduceMenu();
    startActions.prepend(buildViewMenu());
    startActions << buildHelpMenu();
    startPage_ = new StartPage(startActions);
    pages_->setStartPage(startPage_);
    setCentralWidget(new QWidget);
    makeCompactColumn(centralWidget(), {&pages_->bar(), messageBar_, missingDataBar_, networkBar_, pages_}, 0)
        ->setStretch(4, 1);
    startPage_->setRecents(recentPaths());
    // Queued, since opening may rebuild the list that is still handling the click.
    connect(startPage_, &StartPage::recentPathActivated, this, &MainWindow::openPath, Qt::QueuedConnection);
    connect(&pages_->modelBar(), &ModelBar::openRequested, this, &MainWindow::askForModel);
    connect(&pages_->modelBar(), &ModelBar::saveRequested, this, [this] { askToSaveModel(this, document_); });
    connect(&pages_->recognitionPage(), &RecognitionPage::photosOpened, this,
            [this] { networkBar_->setHasPhotos(true); });
    connect(&pages_->verificationPage(), &VerificationPage::networkNeeded, this, [this] {
        if (!document_.getNetwork().isInstalled())
            networkBar_->downloadNetwork(false);
    });
    for (const SplitForm* split : pages_->findChildren<SplitForm*>()) {
        connect(split, &SplitForm::testDirectoryRequested, this,
                [this] { document_.data().openTestSet(askDirectoryToOpen(this, tr("Open a test set"))); });
        connect(split, &SplitForm::testFileRequested, this,
                [this] { document_.data().openTestSet(askDatasetFileToOpen(this, tr("Open a test set"))); });
    }
    connect(&pages_->experimentForm(), &ExperimentForm::sidePanelMethodRequested, this, [this] {
        const auto typed = tryInvoke([this] { return pages_->panel().request(); });
        typed ? pages_->experimentForm().addMethod(typed->pipeline) : messageBar_->showMessage(typed.error().what());
    });
    addJobBars();
    connectDocument();

    if (!restoreGeometry(QSettings().value("layout/window").toByteArray())) {
        const QSize preferredSize(1400, 880);
        resize(preferredSize.boundedTo(screen()->availableSize() * 0.9));
        if (size() != preferredSize)
            setWindowState(Qt::WindowMaximized);
    }
    refresh();
}

MainWindow::~MainWindow() {
    document_.data().setDiscardConfirmation({});
    // An editor emits editingFinished on losing focus, which must happen before any member is destroyed.
    if (QWidget* focused = focusWidget())
        focused->clearFocus();
}

void MainWindow::addJobBars() {
    OpenExperiment& experiment = document_.experiment();
    const std::pair<Job*, QString> jobs[] = {{&document_.data().readingJob(), tr("Opening the dataset")},
                                             {&document_.data().testSetJob(), tr("Opening the test set")},
                                             {&document_.runs().openingJob(), tr("Opening the model")},
                                             {&document_.projectJob(), tr("Opening the project")},
                                             {&experiment.runningJob(), tr("Running the experiment")},
                                             {&experiment.openingCellJob(), tr("Opening the cell")},
                                             {&experiment.exports().job(), tr("Exporting")},
                                             {&document_.featureJob(), tr("Computing the features")},
                                             {&document_.clustering().job(), tr("Finding groups")},
                                             {&document_.trainer().job(), tr("Training")}};
    for (const auto& [job, title] : jobs) {
        auto* bar = new JobBar(*job, title);
        statusBar()->addPermanentWidget(bar);
        statusBar()->setMinimumHeight(bar->sizeHint().height() + 6);
    }
}

void MainWindow::connectDocument() {
    connect(&document_, &Document::activityChanged, this, [this](bool hasBegun) {
        if (hasBegun) {
            messageBar_->showMessage({});
            statusBar()->clearMessage();
        }
        refresh();
    });
    connect(&document_, &Document::errorOccurred, messageBar_, &MessageBar::showMessage);
    connect(&document_, &Document::saveFailed, messageBar_, &MessageBar::addPersistentMessage);
    connect(&document_, &Document::saved, this, &MainWindow::showSaved);
    connect(&document_, &Document::fileUsed, this, &MainWindow::addRecentFile);
    connect(&document_.authorizer(), &CommandAuthorizer::authorizationRequested, this,
            [this](const std::vector<ExternalCommand>& commands) { confirmCommands(this, commands); });
    connect(&document_, &Document::projectRead, this, &MainWindow::restoreProject);
    connect(&document_, &Document::projectChanged, this, &MainWindow::refresh);
    connect(&document_, &Document::datasetMissing, missingDataBar_, &MessageBar::showMessage);
    document_.data().setDiscardConfirmation([this] { return confirmDiscardEdits(this); });
    connect(&document_.runs(), &RunStore::currentChanged, this, &MainWindow::refresh);
    connect(&document_.data(), &OpenDataset::replaced, this, &MainWindow::refresh);
    connect(&document_.data(), &OpenDataset::settingsSuggested, this,
            [this](const SuggestedSettings& suggestion) { networkBar_->setHasPhotos(suggestion.needsFaceDetection); });
    connect(&document_, &Document::networkChanged, this, [this] {
        const EmbeddingModel& network = document_.getNetwork();
        pages_->panel().setNetwork(network.getSpec().id);
        pages_->modelBar().refresh();
        pages_->recognitionPage().updateNetwork();
        networkBar_->setHasPhotos(true);
        statusBar()->showMessage(tr("%1 is chosen.").arg(toQString(network.getTitle())), statusTimeoutMs);
    });
    connect(networkBar_, &NetworkDownloadBar::installed, this, [this] {
        statusBar()->showMessage(tr("The face network is installed. Learn and Find best use it."), statusTimeoutMs);
        pages_->modelBar().refresh();
    });
    connect(&document_.data(), &OpenDataset::imageDirectoryNeeded, this,
            [this](const DatasetSource& source, const QString& reason, bool isTestSet) {
                askForImageDirectory(this, document_.data(), source, reason, isTestSet);
            });
    connect(&document_.data(), &OpenDataset::variableNeeded, this,
            [this](const DatasetSource& source, const QStringList& choices, bool isTestSet) {
                askForVariable(this, document_.data(), source, choices, isTestSet);
            });
}

void MainWindow::openPath(const QString& path) {
    if (path.isEmpty())
        return;
    const QString absolute = QDir::cleanPath(QFileInfo(path).absoluteFilePath());
    if (path == demoPath)
        document_.data().open({});
    else if (isModelFile(toPath(absolute)))
        document_.runs().openModel(absolute);
    else if (isProjectFile(toPath(absolute)))
        document_.readProject(absolute);
    else if (ExperimentMenu::canOpen(absolute))
        experimentMenu_->open(absolute);
    else
        document_.data().open({toPath(absolute)});
}

void MainWindow::askForModel() {
    document_.runs().openModel(
        askFileToOpen(this, tr("Open a model"), tr("Models (*%1);;All files (*)").arg(modelExtension)));
}

void MainWindow::restoreProject(const ProjectReadResult& read) {
    // Prompts after reading, so that an unreadable file discards nothing and changes made meanwhile are included.
    if (maybeSaveProject(this, document_, [this, read] { restoreProject(read); }))
        document_.restore(read);
}

void MainWindow::showSaved(const QString& path) {
    statusBar()->showMessage(tr("Saved %1").arg(path), statusTimeoutMs);
}

void MainWindow::addRecentFile(const QString& path) {
    addRecentPath(path);
    startPage_->setRecents(recentPaths());
}

void MainWindow::refresh() {
    const auto& dataset = document_.data().dataset();
    const bool hasRun = document_.runs().current() != nullptr;
    QStringList titleParts{document_.getProjectName(), dataset ? toQString(dataset->name) : QString(), "FaceFactor"};
    titleParts.removeAll(QString());
    setWindowTitle(titleParts.join(" – "));
    trainAction_->setEnabled(dataset && !document_.trainer().isTraining());
    cancelAction_->setEnabled(document_.isBusy());
    for (QAction* action : runActions_)
        action->setEnabled(hasRun);
}

bool MainWindow::focusNextPrevChild(bool isForward) {
    return moveFocusByLayout(*this, isForward);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    const auto closeAgain = [this] { close(); };
    // The window stays open until all pending writes have finished.
    const SaveQueue* writing = document_.findBusySaveQueue();
    if (writing != nullptr)
        writing->callWhenDrained(this, closeAgain);
    if (writing != nullptr || !maybeSaveProject(this, document_, closeAgain) || !experimentMenu_->maybeSave()) {
        event->ignore();
        return;
    }
    document_.cancel();
    QSettings().setValue("layout/window", saveGeometry());
    pages_->saveLayout();
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->hasImage() || !listDroppedFiles(*event->mimeData()).empty()) {
        // Never Qt::MoveAction, for which the drag source deletes its file.
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    const QStringList paths = listDroppedFiles(*event->mimeData());
    const bool isImage = !paths.empty() && isImageFile(paths.front());
    // Without a model, a directory opens as a dataset, and a photo is shown for naming its faces.
    const bool hasProbes =
        paths.empty() || isImage || isVideoFile(paths.front()) ||
        (document_.runs().current() && pages_->recognitionPage().isVisible() && QFileInfo(paths.front()).isDir());
    if (isImage && pages_->verificationPage().isVisible())
        QMetaObject::invokeMethod(
            this, [this, paths] { pages_->verificationPage().openPhotos(paths); }, Qt::QueuedConnection);
    else if (hasProbes)
        pages_->showRecognitionPage().openMimeData(event->mimeData());
    else if (paths.size() > 1)
        messageBar_->showMessage(tr("Drop one thing at a time. To open many images, drop the folder that holds them."));
    else
        QMetaObject::invokeMethod(this, [this, paths] { openPath(paths.front()); }, Qt::QueuedConnection);
}

} // namespace facefactor
