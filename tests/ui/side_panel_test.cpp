#include "tests/ui/window_driver.h"

#include "core/io/files/qt_text.h"
#include "ui/forms/method_form.h"
#include "ui/forms/preprocessing_editor.h"
#include "ui/forms/split_form.h"

#include <QComboBox>
#include <QLineEdit>
#include <QSignalSpy>
#include <QToolButton>

using namespace facefactor;
using test::WindowDriver;

class SidePanelTest : public QObject {
    Q_OBJECT

private slots:
    void everyMethodGetsAFieldForEachParameter() {
        MethodForm form;
        for (const auto& method : getMethods()) {
            form.setMethod(method.id);
            QVERIFY2(form.pipeline() == PipelineConfig{method.id}, method.id.c_str());
            for (const auto& spec : method.parameters)
                QVERIFY(!WindowDriver::requireChild<QWidget>(form, toQString(spec.key)).toolTip().isEmpty());
        }
    }

    void missingCommandIsReportedOnlyOnTrain() {
        WindowDriver app;
        QVERIFY(app.openDemo());
        app.selectItem("method", "external");
        QVERIFY(!QTest::qWaitFor([&] { return !app.getFieldError("command").isEmpty(); }, 700));
        app.click("train");
        QTRY_VERIFY(app.getFieldError("command").contains("Give the command"));
    }

    void settingsArePerMethodAndOmitHiddenFields() {
        MethodForm form;
        form.setMethod("gkbnnmf");
        WindowDriver::requireChild<QComboBox>(form, "kernel").setCurrentText("rbf");
        WindowDriver::requireChild<QLineEdit>(form, "kernel.t").setText(" 1000 ");
        form.setMethod("pca");
        QVERIFY(form.pipeline().settings.empty());
        form.setMethod("gkbnnmf");
        QCOMPARE(form.pipeline().settings.at("kernel.t"), "1000");
        WindowDriver::requireChild<QComboBox>(form, "kernel").setCurrentText("linear");
        QVERIFY(!form.pipeline().settings.contains("kernel.t"));
    }

    void enteredValuesOverridePaperPreset() {
        MethodForm form;
        form.setMethod("gkbnnmf");
        WindowDriver::requireChild<QLineEdit>(form, "rank").setText("7");
        WindowDriver::requireChild<QComboBox>(form, "preset").setCurrentIndex(1);
        QCOMPARE(WindowDriver::requireChild<QComboBox>(form, "solver").currentText(), "paper");
        QVERIFY(
            (form.pipeline() == PipelineConfig{.method = "gkbnnmf", .settings = {{"rank", "7"}}, .preset = "paper"}));
        WindowDriver::requireChild<QComboBox>(form, "solver").setCurrentText("fast");
        const PipelineConfig used = parsePipeline(form.pipeline()).config;
        QCOMPARE(used.settings.at("solver"), "fast");
        QCOMPARE(used.classifier, "mean");
        form.setMethod(autoValue);
        QVERIFY(!form.pipeline().preset);
    }

    void everySplitKindRoundTrips() {
        SplitForm form;
        for (const SplitPlan& plan : std::vector<SplitPlan>{{.count = 3, .repeatCount = 10, .allowDuplicates = true},
                                                            {.type = SplitType::FirstPerPerson, .count = 2},
                                                            {.type = SplitType::Fraction, .fraction = 0.25},
                                                            {.type = SplitType::KFold, .count = 4, .repeatCount = 2},
                                                            {.type = SplitType::LeaveOneOut},
                                                            {.type = SplitType::TestSet},
                                                            {.type = SplitType::TrainOnAll}}) {
            form.setPlan(plan);
            QVERIFY2(form.plan() == plan, describe(plan).c_str());
        }
    }

    void preprocessingUsesDefaultsUntilEdited() {
        PreprocessingEditor editor;
        const auto press = [&](const QString& step, int button) {
            WindowDriver::requireChild<QWidget>(editor, step).findChildren<QToolButton*>().at(button)->click();
        };
        editor.setDefaultSteps({"resize:20x30", "normalize"});
        QVERIFY(!editor.steps());
        press("step normalize", 0);
        editor.setDefaultSteps({"dwt:haar:1"});
        QCOMPARE(joinText(editor.steps().value_or(Strings{}), ","), "normalize,resize:20x30");
        press("step normalize", 1);
        press("step resize", 1);
        QVERIFY(editor.steps() == Strings{});
    }

    void detectionStepIsAddedAndRemoved() {
        PreprocessingEditor editor;
        const auto steps = [&] { return joinText(editor.steps().value_or(Strings{"default"}), ","); };
        const std::string detect = toText(parseStep("detect"));
        editor.setDetectionEnabled(true);
        editor.setDefaultSteps({"shrink:1600"});
        QCOMPARE(steps(), detect + ",shrink:1600");
        editor.setDetectionEnabled(false);
        QCOMPARE(steps(), "default");
        WindowDriver::requireChild<QLineEdit>(WindowDriver::requireChild<QWidget>(editor, "step shrink"))
            .setText("1601");
        editor.setDetectionEnabled(true);
        editor.setDetectionEnabled(true);
        QCOMPARE(steps(), detect + ",shrink:1601");
        editor.setDetectionEnabled(false);
        QCOMPARE(steps(), "shrink:1601");
    }

    void invalidSettingShowsFieldError_data() {
        QTest::addColumn<QString>("editor");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("field");
        QTest::newRow("not a number") << "rank"
                                      << "many"
                                      << "rank";
        QTest::newRow("rank too high") << "rank"
                                       << "90000"
                                       << "rank";
        QTest::newRow("decimal comma") << "tolerance"
                                       << "0,5"
                                       << "tolerance";
        QTest::newRow("too few images") << "train-per-person"
                                        << "11"
                                        << "split";
        QTest::newRow("no repeats") << "repeats"
                                    << "0"
                                    << "split";
        QTest::newRow("negative seed") << "seed"
                                       << "-1"
                                       << "seed";
    }

    void invalidSettingShowsFieldError() {
        QFETCH(QString, editor);
        QFETCH(QString, text);
        QFETCH(QString, field);
        WindowDriver app;
        QVERIFY(app.openDemo());
        app.selectItem("method", "pca");
        if (editor == "tolerance")
            app.selectItem("method", "nmf");
        const QSignalSpy started(&app.document->trainer().job(), &Job::runningChanged);
        const QString before = app.find<QLineEdit>(editor).text();
        app.typeText(editor, text);
        app.click("train");
        QTRY_VERIFY(!app.getFieldError(field).isEmpty());
        VERIFY_CONTAINS(app.getFieldError(field).toStdString(), text.toStdString());
        app.typeText(editor, before);
        QTRY_COMPARE(app.getFieldError(field), "");
        QVERIFY(started.empty());
    }
};

FACEFACTOR_TEST(side_panel, SidePanelTest);
#include "side_panel_test.moc"
