#pragma once

#include "ui/window/activity_bar.h"

#include <QWidget>

class QAction;
class QSplitter;
class QStackedWidget;
class QTabWidget;

namespace facefactor {

class BasesPage;
class DatasetPage;
class Document;
class ExperimentForm;
class ExperimentsPage;
class ModelBar;
class OverviewPage;
class RecognitionPage;
class RunList;
class SidePanel;
class TuningPage;
class VerificationPage;
struct Dataset;

/// Lays out the controls and pages of each activity, and switches pages in response to document events.
class PageSwitcher : public QWidget {
    Q_OBJECT

public:
    struct Page {
        QWidget* widget;
        QString title;
        /// A link into the manual, relative to docs/.
        QString help;
    };

    explicit PageSwitcher(Document& document);
    ~PageSwitcher() override;

    /// `page` replaces the dataset page while no dataset is open.
    void setStartPage(QWidget* page);
    void setFigureAction(QAction* action);
    /// Shows `action` beside the tabs of the Recognise activity.
    void setStageAction(QAction* action);
    /// Sets the placeholder action of the recognition and clustering pages.
    void setOpenDirectoryAction(QAction* action);

    [[nodiscard]] ActivityBar& bar() const { return *bar_; }
    [[nodiscard]] SidePanel& panel() const { return *panel_; }
    [[nodiscard]] ExperimentForm& experimentForm() const { return *experimentForm_; }
    [[nodiscard]] ExperimentsPage& experimentsPage() const { return *experimentsPage_; }
    [[nodiscard]] RunList& runList() const { return *runList_; }
    [[nodiscard]] ModelBar& modelBar() const { return *modelBar_; }
    [[nodiscard]] RecognitionPage& recognitionPage() const { return *recognitionPage_; }
    [[nodiscard]] VerificationPage& verificationPage() const { return *verificationPage_; }
    [[nodiscard]] const std::vector<Page>& pages() const { return pages_; }
    [[nodiscard]] Activity activity() const;
    [[nodiscard]] QString helpLink() const;

    void showActivity(Activity activity);
    void showPage(QWidget* page);
    RecognitionPage& showRecognitionPage();
    void setSettingsVisible(bool areVisible);
    void saveLayout() const;

private:
    template <class Widget>
    Widget* addPage(QTabWidget* tabs, Widget* widget, const QString& title, const QString& help);
    QSplitter* makeSettingsSplitter(const char* name, QWidget* settings, QWidget* pages);
    QWidget* buildTraining();
    QWidget* buildRecognition();
    void connectExplanationPage();
    void connectDocument();
    void showRun();
    void showTraining();
    void showSample(const Dataset* dataset, int sample);

    Document& document_;
    std::vector<Page> pages_;
    ActivityBar* bar_;
    QStackedWidget* activities_;
    QStackedWidget* exploring_;
    QTabWidget* training_;
    DatasetPage* datasetPage_;
    SidePanel* panel_;
    RunList* runList_;
    ExperimentForm* experimentForm_;
    ExperimentsPage* experimentsPage_;
    ModelBar* modelBar_;
    RecognitionPage* recognitionPage_;
    VerificationPage* verificationPage_;
    OverviewPage* overviewPage_ = nullptr;
    BasesPage* basesPage_ = nullptr;
    TuningPage* tuningPage_ = nullptr;
    QWidget* previewPage_ = nullptr;
    /// Each splitter's state is saved in QSettings under its object name.
    QList<QSplitter*> splitters_;
};

} // namespace facefactor
