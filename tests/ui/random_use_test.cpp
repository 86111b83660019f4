#include "tests/ui/window_driver.h"
#include "ui/forms/experiment_form.h"
#include "ui/forms/side_panel.h"
#include "ui/widgets/tab_order.h"
#include "ui/window/page_switcher.h"
#include <tuple>

#include <QAbstractScrollArea>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QRandomGenerator>
#include <QTabWidget>
#include <QTemporaryDir>

using namespace facefactor;
using test::WindowDriver;

namespace {

/// Performs random actions on the window, mostly without waiting for the previous one to finish.
class RandomUser {
public:
    RandomUser(quint32 seed, const QDir& files) : random_(seed), dialogRandom_(seed), files_(files) {
        QObject::connect(&dialogTimer_, &QTimer::timeout, [this] { dismissDialog(); });
        dialogTimer_.start(5);
        countFinishedTrainings();
    }

    void performRandomAction() {
        const std::pair<int, std::function<void()>> weighted[] = {
            {3,
             [&] {
                 app->window->openPath(files_.filePath(pick<QString>({"few", "more", "few", "more", "unlabelled"})));
             }},
            {2,
             [&] { app->window->openPath(files_.filePath(pick<QString>({"a.ffmodel", "a.ffproject", "missing"}))); }},
            {6, [&] { train(); }},
            {1, [&] { trainToCompletion(); }},
            {2, [&] { trigger("cancel"); }},
            {2, [&] { trigger("remove run"); }},
            {8, [&] { pages().showPage(pick(pages().pages()).widget); }},
            {2, [&] { startExperiment(); }},
            {2, [&] { save(); }},
            {2, [&] { app->drop(files_.filePath("few/s1/0.png")); }},
            {1, [&] { trigger("undo"); }},
            {1, [&] { close(); }},
            {24, [&] { activateRandomControl(); }}};
        std::vector<const std::function<void()>*> actionPool;
        for (const auto& [weight, action] : weighted)
            actionPool.insert(actionPool.end(), weight, &action);
        (*pick(actionPool))();
        QTest::qWait(pick<int>({0, 0, 0, 2, 20}));
    }

    void trigger(const QString& name) const { app->find<QAction>(name).trigger(); }

    std::unique_ptr<WindowDriver> app = std::make_unique<WindowDriver>();
    int finishedTrainingCount = 0;

private:
    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[random_.bounded(static_cast<int>(choices.size()))];
    }

    [[nodiscard]] PageSwitcher& pages() const { return app->find<PageSwitcher>(); }

    void train() {
        const int before = app->runCount();
        if (!app->document->data().dataset()) {
            app->window->openPath(files_.filePath("few"));
            QTest::qWait(30);
        }
        app->selectItem("method", pick<QString>({"pca", "pca", "lda", "nmf", "gkbnnmf", "regnmf", "none", "auto"}));
        app->click("train");
        std::ignore = QTest::qWaitFor([&] { return app->runCount() > before; }, pick<int>({0, 30, 200}));
    }

    /// Other actions cancel most training jobs or invalidate their settings, especially on a slow machine.
    void trainToCompletion() {
        trigger("cancel");
        auto& panel = app->find<SidePanel>();
        panel.restore({"pca"}, {{.count = 2}});
        panel.requestTraining();
        const auto jobs = panel.findChildren<Job*>();
        QVERIFY(QTest::qWaitFor([&] { return std::ranges::none_of(jobs, &Job::isRunning); }, 60'000));
        QVERIFY(app->waitForJobs());
    }

    void countFinishedTrainings() {
        QObject::connect(&app->document->trainer(), &Trainer::trainingFinished, [this] { ++finishedTrainingCount; });
    }

    void startExperiment() {
        pages().showActivity(Activity::Compare);
        app->find<ExperimentForm>().setExperiment({.methods = {{{"pca"}}, {{"nmf", {{"rank", "3"}}}}},
                                                   .axes = {{axis::trainPerPerson, {"1", "2"}}},
                                                   .protocol = {{.repeatCount = 2}},
                                                   .seed = random_.bounded(4U)});
        app->document->experiment().run();
    }

    void save() {
        app->document->runs().saveModelAs(files_.filePath("a.ffmodel"));
        app->document->saveProjectAs(files_.filePath("a.ffproject"));
    }

    void close() {
        if (app->window->close()) {
            app.reset();
            app = std::make_unique<WindowDriver>();
            countFinishedTrainings();
        }
    }

    void activateRandomControl() {
        QWidgetList controls = listTabStops(pages());
        // Skips controls that would open the real camera or start a download (menus and the start page).
        controls.removeIf([](const QWidget* control) {
            const auto* button = qobject_cast<const QPushButton*>(control);
            return button != nullptr && (button->menu() != nullptr || button->objectName() == "camera" ||
                                         button->inherits("QCommandLinkButton"));
        });
        if (controls.empty())
            return;
        QWidget* control = controls[random_.bounded(controls.size())];
        if (auto* box = qobject_cast<QComboBox*>(control)) {
            QTest::keyPress(box, pick<Qt::Key>({Qt::Key_Down, Qt::Key_Up, Qt::Key_PageDown}));
        } else if (auto* edit = qobject_cast<QLineEdit*>(control)) {
            edit->setText(pick<QString>({"", "", "1", "2", "3", "0", "-1", "x"}));
        } else if (auto* button = qobject_cast<QAbstractButton*>(control)) {
            button->click();
        } else if (random_.bounded(2) == 0) {
            QTest::keyPress(control, pick<Qt::Key>({Qt::Key_Right, Qt::Key_Left, Qt::Key_Down, Qt::Key_End,
                                                    Qt::Key_Space, Qt::Key_Delete}));
        } else {
            auto* view = qobject_cast<QAbstractScrollArea*>(control);
            QWidget* target = view != nullptr ? view->viewport() : control;
            const int x = random_.bounded(target->width() + 1);
            QTest::mouseClick(target, Qt::LeftButton, {}, {x, random_.bounded(target->height() + 1)});
        }
    }

    void dismissDialog() {
        QWidget* dialog = QApplication::activeModalWidget();
        auto* question = qobject_cast<QMessageBox*>(dialog);
        if (question != nullptr && question->button(QMessageBox::Discard) != nullptr && dialogRandom_.bounded(4) > 0)
            question->button(QMessageBox::Discard)->click();
        else if (dialog != nullptr)
            dialog->close();
    }

    QRandomGenerator random_;
    QRandomGenerator dialogRandom_;
    QDir files_;
    QTimer dialogTimer_;
};

} // namespace

class RandomUseTest : public QObject {
    Q_OBJECT

private slots:
    // A unique application name isolates the experiment directory from other tests.
    void initTestCase() { QCoreApplication::setApplicationName("random_use"); }
    void cleanup() { std::filesystem::remove_all(OpenExperiment::defaultDirectory().parent_path()); }

    void randomActionsLeaveWindowUsable() {
        const QTemporaryDir files;
        test::writeDemoDirectory(files.filePath("few"), 3, 4);
        test::writeDemoDirectory(files.filePath("more"), 5, 5);
        test::writeDemoDirectory(files.filePath("unlabelled"), 3, 3, false);
        RandomUser user(qEnvironmentVariableIntValue("FACEFACTOR_TEST_SEED"), files.path());
        for (int action = 0; action < 1000; ++action)
            user.performRandomAction();
        QCOMPARE_GT(user.finishedTrainingCount, 0);

        // After the random actions, the window must become idle and still train.
        WindowDriver& app = *user.app;
        user.trigger("cancel");
        QVERIFY(app.waitForJobs());
        const int runs = app.runCount();
        const auto faces = readDataset({files.filePath("more").toStdString()}, Monitor::silent()).dataset;
        app.document->trainer().train({std::make_shared<const Dataset>(faces), nullptr, {"pca"}, {{.count = 3}}});
        QVERIFY(app.waitForJobs());
        QCOMPARE(app.runCount(), runs + 1);
        QVERIFY(!app.run()->summary.cmc.empty());
    }
};

FACEFACTOR_TEST(random_use, RandomUseTest);
#include "random_use_test.moc"
