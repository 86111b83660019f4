#pragma once

#include "ui/document/document.h"

#include <QMainWindow>

namespace facefactor {

class ExperimentMenu;
class HelpWindow;
class NetworkDownloadBar;
class MessageBar;
class PageSwitcher;
class StartPage;

/// The main window: menus, status bar and message bars around the pages of a document.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// `document` must be newly constructed, and outlive the window.
    explicit MainWindow(Document& document);
    ~MainWindow() override;

    /// Opens a model, project, experiment or results directory according to its type, and any other path as a dataset.
    void openPath(const QString& path);

protected:
    bool focusNextPrevChild(bool isForward) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    // In main_window_menus.cpp.
    QList<QAction*> buildFileMenu();
    void buildRecentMenu(QMenu& menu);
    void buildLocateMenu(QMenu& fileMenu);
    void buildEditMenu();
    /// Returns the action that the start page also shows, as do buildViewMenu() and buildHelpMenu().
    QAction* buildRunMenu();
    void buildReproduceMenu();
    QAction* buildViewMenu();
    QAction* buildHelpMenu();
    void showHelp(const QString& link);

    void addJobBars();
    void connectDocument();
    void askForModel();
    void restoreProject(const ProjectReadResult& read);
    void showSaved(const QString& path);
    void addRecentFile(const QString& path);
    void refresh();

    Document& document_;
    PageSwitcher* pages_;
    ExperimentMenu* experimentMenu_;
    StartPage* startPage_ = nullptr;
    MessageBar* messageBar_;
    MessageBar* missingDataBar_;
    NetworkDownloadBar* networkBar_;
    HelpWindow* help_ = nullptr;
    QList<QAction*> runActions_;
    QAction* trainAction_ = nullptr;
    QAction* cancelAction_ = nullptr;
};

} // namespace facefactor
