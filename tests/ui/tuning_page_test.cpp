#include "tests/ui/window_driver.h"

#include "core/pipeline/pipeline.h"
#include "ui/pages/tuning/tuning_page.h"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLabel>
#include <QPushButton>
#include <QTableView>
#include <QTemporaryDir>

using namespace facefactor;
using test::WindowDriver;

class TuningPageTest : public QObject {
    Q_OBJECT

private slots:
    void searchTrainsAndListsTrials() {
        const QTemporaryDir directory;
        test::writeDemoDirectory(directory.path(), 5, 6);
        WindowDriver app;
        const auto& page = app.find<TuningPage>();
        QVERIFY(!app.find<QPushButton>("find best").isEnabled());
        QVERIFY(app.open(directory.path()));
        app.click("find best");
        QTRY_COMPARE_WITH_TIMEOUT(app.runCount(), 1, 120'000);
        QVERIFY(app.waitForJobs());
        QVERIFY(page.isVisible() && page.emptyMessage().isEmpty());

        const Model& model = *app.run()->model;
        const QAbstractItemModel& rows = *WindowDriver::requireChild<QTableView>(page).model();
        QCOMPARE(rows.rowCount(), std::ssize(model.record.search.value_or(SearchResult{}).trials));
        QCOMPARE(rows.index(0, 0).data().toString(), "Chosen");
        QCOMPARE(rows.index(1, 0).data().toString(), "");
        VERIFY_CONTAINS(app.find<QLabel>("choice").text().toStdString(), "Faces are compared by");
        QCOMPARE(app.find<QComboBox>("method").currentData().toString(), "sparse-nmf");
        app.click("show command");
        app.click("copy options");
        QCOMPARE(QGuiApplication::clipboard()->text().toStdString(), formatCommandOptions(model.pipeline.getConfig()));

        app.selectItem("method", "pca");
        QVERIFY(app.train());
        QTRY_VERIFY(page.emptyMessage().startsWith("Press Find best"));
    }

    void cancelLeavesNoRun() {
        WindowDriver app;
        QVERIFY(app.openDemo());
        app.typeText("repeats", "100");
        app.click("find best");
        QTRY_VERIFY(app.find<TuningPage>().emptyMessage().startsWith("Trying"));
        QVERIFY(!app.find<QPushButton>("find best").isEnabled());
        app.click("train");
        QVERIFY(app.waitForJobs());
        QCOMPARE(app.runCount(), 0);
        QVERIFY(app.find<QPushButton>("find best").isEnabled());
        QVERIFY(app.find<TuningPage>().emptyMessage().startsWith("Press Find best"));
    }
};

FACEFACTOR_TEST(tuning_page, TuningPageTest);
#include "tuning_page_test.moc"
