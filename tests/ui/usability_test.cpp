#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "core/report/inspection/basis_scores.h"
#include "tests/ui/window_driver.h"
#include "ui/document/recent_paths.h"
#include "ui/pages/bases/basis_pane.h"
#include "ui/widgets/tab_order.h"
#include "ui/widgets/theme.h"
#include "ui/window/experiment_menu.h"
#include "ui/window/help_window.h"
#include "ui/window/page_switcher.h"

#include <QAbstractButton>
#include <QAction>
#include <QFileDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMenuBar>
#include <QScrollBar>
#include <QTabWidget>
#include <QTemporaryDir>
#include <QTextBrowser>

using namespace facefactor;
using test::WindowDriver;

namespace {

/// Shows each page of `tabs`, including nested tabs, and calls `visit` for it.
void visitEveryPage(QTabWidget& tabs, const std::function<void()>& visit) {
    for (int page = 0; page < tabs.count(); ++page) {
        tabs.setCurrentIndex(page);
        QCoreApplication::processEvents();
        auto* inner = tabs.widget(page)->findChild<QTabWidget*>();
        inner != nullptr ? visitEveryPage(*inner, visit) : visit();
    }
}

/// Screen readers use the text of buttons and tabs, unless it is a single symbol.
bool hasAccessibleName(const QWidget& widget) {
    const auto* button = qobject_cast<const QAbstractButton*>(&widget);
    return !widget.accessibleName().isEmpty() || (button != nullptr && button->text().size() > 1) ||
           widget.inherits("QTabBar");
}

QString formatWidgetPath(const QObject* widget) {
    return widget == nullptr ? QString() : formatWidgetPath(widget->parent()) + '/' + widget->metaObject()->className();
}

} // namespace

class UsabilityTest : public QObject {
    Q_OBJECT

private slots:
    // A unique application name isolates the experiment directory from other tests.
    void initTestCase() { QCoreApplication::setApplicationName("usability"); }
    void cleanup() { std::filesystem::remove_all(OpenExperiment::defaultDirectory().parent_path()); }

    void tutorialComparesSparseNmfWithPca() {
        WindowDriver app;
        app.click("parts or wholes");
        QVERIFY(app.waitForJobs());
        const auto panes = app.window->findChildren<BasisPane*>();
        QCOMPARE(panes.size(), 2);
        std::map<std::string, float> sparseness;
        for (const BasisPane* pane : panes) {
            QVERIFY(pane->isVisible());
            const Model& model = *pane->entry().run->model;
            sparseness[model.pipeline.getConfig().method] = scoreBases(model).sparseness.mean();
        }
        QVERIFY(sparseness.at("sparse-nmf") > 0.75F);
        QVERIFY(sparseness.at("pca") < 0.35F);
        QVERIFY(recentPaths().empty());

        const QTemporaryDir directory;
        app.document->runs().saveModelAs(directory.filePath("parts.ffmodel"));
        QVERIFY(app.waitForJobs());
        QVERIFY(app.open(directory.filePath("parts.ffmodel")));
    }

    void everyControlHasANameAndATabStop() {
        const QTemporaryDir directory;
        test::writeDemoDirectory(directory.path(), 4, 6);
        WindowDriver app;
        QSet<QString> violations;
        QSet<const QWidget*> seen;
        const auto check = [&] {
            const QWidgetList stops = listTabStops(*app.window);
            QWidgetList reached;
            for (qsizetype press = 0; press < stops.size(); ++press) {
                QWidget* focused = app.window->focusWidget();
                QTest::keyClick(focused != nullptr ? focused : app.window.get(), Qt::Key_Tab);
                reached << app.window->focusWidget();
            }
            for (const QWidget* widget : app.window->findChildren<QWidget*>()) {
                const bool isControl = widget->inherits("QAbstractButton") || widget->inherits("QComboBox") ||
                                       widget->inherits("QSlider") || widget->inherits("QAbstractSpinBox");
                const bool isPartOfAnother =
                    widget->parent()->inherits("QLineEdit") || widget->parent()->inherits("QTableView");
                if (!widget->isVisible() || !widget->isEnabled() || isPartOfAnother ||
                    !(isControl || stops.contains(widget)))
                    continue;
                seen << widget;
                if (!hasAccessibleName(*widget))
                    violations << "no name: " + formatWidgetPath(widget);
                if (!reached.contains(widget))
                    violations << "not reached by Tab: " + formatWidgetPath(widget);
            }
            const QSize minSize = app.window->minimumSizeHint();
            if (minSize.width() > 1366 || minSize.height() > 700)
                violations << QString("needs %1 x %2").arg(minSize.width()).arg(minSize.height());
        };
        check();
        QVERIFY(app.open(directory.path()));
        app.selectItem("method", "gkbnnmf");
        QVERIFY(app.train());
        app.drop(directory.filePath("s1/0.png"));
        app.find<ExperimentMenu>().loadExperiment({{.methods = {{{"pca"}}, {{"none"}}},
                                                    .axes = {{axis::trainPerPerson, {"2", "3"}}},
                                                    .protocol = {{.repeatCount = 2}}}});
        app.document->experiment().run();
        QVERIFY(app.waitForJobs());
        for (const auto& page : app.find<PageSwitcher>().pages()) {
            app.showPage(*page.widget);
            QCoreApplication::processEvents();
            auto* inner = page.widget->findChild<QTabWidget*>();
            inner != nullptr ? visitEveryPage(*inner, check) : check();
        }
        QVERIFY2(violations.empty(), qPrintable(violations.values().join('\n')));
        QVERIFY(seen.size() > 80);
    }

    void tabOrderFollowsRebuiltForm() {
        WindowDriver app;
        QVERIFY(app.openDemo());
        app.find<PageSwitcher>().showActivity(Activity::Train);
        app.selectItem("method", "pca");
        QCoreApplication::processEvents();
        auto& preset = app.find<QWidget>("preset");
        preset.setFocus();
        QTest::keyClick(&preset, Qt::Key_Tab);
        QCOMPARE(app.window->focusWidget()->objectName(), "rank");
        QTest::keyClick(app.window->focusWidget(), Qt::Key_Backtab);
        QCOMPARE(app.window->focusWidget(), &preset);
    }

    void menuShortcutsAreUnique() {
        const WindowDriver app;
        QSet<QString> shortcuts;
        for (const QMenu* menu : app.window->menuBar()->findChildren<QMenu*>()) {
            QSet<QString> letters;
            for (const QAction* action : menu->actions()) {
                const QString letter = QKeySequence::mnemonic(action->text()).toString();
                const QString keys = action->shortcut().toString();
                QVERIFY2(letter.isEmpty() || !letters.contains(letter), qPrintable(action->text()));
                QVERIFY2(keys.isEmpty() || !shortcuts.contains(keys), qPrintable(action->text()));
                letters << letter;
                shortcuts << keys;
            }
        }
        QVERIFY(shortcuts.contains("F1"));
    }

    void helpExplainsTheCurrentPage() {
        WindowDriver app;
        QVERIFY(app.openDemo());
        for (const auto& [page, title, link] : app.find<PageSwitcher>().pages()) {
            app.showPage(*page);
            app.find<QAction>("help").trigger();
            const auto& text = WindowDriver::requireChild<QTextBrowser>(app.find<HelpWindow>());
            QCOMPARE(text.source(), QUrl("qrc:/docs/" + link));
            QVERIFY2(text.toPlainText().contains(title), qPrintable(title));
        }
        auto& help = app.find<HelpWindow>();
        QCOMPARE(WindowDriver::requireChild<QListWidget>(help).count(), QDir("docs").entryList({"*.md"}).size());

        auto& text = WindowDriver::requireChild<QTextBrowser>(help);
        help.showPage("bases.md");
        emit text.anchorClicked(QUrl("window.md#shortcuts"));
        QVERIFY(text.toPlainText().startsWith("The window"));
        QVERIFY(text.verticalScrollBar()->value() > 0);
    }

    void savePromptReportsHeldOutImages() {
        WindowDriver app;
        QVERIFY(app.openDemo());
        app.selectItem("method", "pca");
        QVERIFY(app.train());
        const QString question =
            test::clickMessageBoxButton(QMessageBox::Cancel, [&] { app.find<QAction>("save model").trigger(); });
        VERIFY_CONTAINS(question.toStdString(), "learned from 100 images; 100 were kept back");

        const QTemporaryDir directory;
        const QString path = directory.filePath("all.ffmodel");
        QTimer chooser;
        connect(&chooser, &QTimer::timeout, [&] {
            if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) {
                dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
                static_cast<QDialog*>(dialog)->accept();
            }
        });
        chooser.start(10);
        test::clickMessageBoxButton("&Train on all and save", [&] { app.find<QAction>("save model").trigger(); });
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(path), 60000);
        QCOMPARE(loadModel(toPath(path)).gallery.getImages().size(), 200U);
    }

    void iconsAreBuiltIn() {
        const WindowDriver app;
        QCOMPARE(app.window->windowIcon().pixmap(64).toImage().pixelColor(6, 32), QColor(0x12304a));
        QVERIFY(!app.find<QAction>("demo").icon().pixmap(24).isNull());
    }
};

FACEFACTOR_TEST(usability, UsabilityTest);
#include "usability_test.moc"
