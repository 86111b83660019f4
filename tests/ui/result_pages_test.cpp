#include "core/data/attributes.h"
#include "core/data/demo_faces.h"
#include "core/experiment/breakdown.h"
#include "core/io/files/qt_text.h"
#include "core/report/charts/scales.h"
#include "core/report/figures/run_figures.h"
#include "core/report/inspection/error_kind.h"
#include "tests/support/test.h"
#include "ui/document/document.h"
#include "ui/models/results_model.h"
#include "ui/pages/breakdown/breakdown_page.h"
#include "ui/pages/convergence/convergence_page.h"
#include "ui/plots/curve_plot.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>

using namespace facefactor;

class ResultPagesTest : public QObject {
    Q_OBJECT

    static std::shared_ptr<const Run> makeRun(const std::optional<CorruptionSpec>& noise) {
        const auto faces = std::make_shared<const Dataset>(generateDemoFaces({7, 4, {32, 40}}));
        return std::make_shared<const Run>(
            evaluate(faces, {"none"}, {{.count = 1, .repeatCount = 2}, noise}, Monitor::silent()));
    }

    static QImage waitForFirstImage(ResultsModel& model) {
        QImage image;
        const bool isDrawn = QTest::qWaitFor([&] {
            image = model.index(0, 0).data(Qt::DecorationRole).value<QPixmap>().toImage();
            return image.pixelColor(0, 0).alpha() > 0;
        });
        return isDrawn ? image : QImage();
    }

private slots:
    void rowsShowCandidatesAndFilterMisclassified() {
        const auto run = makeRun(CorruptionSpec{"gaussian", 0.5});
        ResultsModel model;
        const QAbstractItemModelTester tester(&model);
        model.setResults(run, 1, false);
        QCOMPARE(model.rowCount(), 21);
        QCOMPARE(model.columnCount(), 6);
        const SplitResult& result = run->splits[1];
        Indices wrong;
        for (int row = 0; row < model.rowCount(); ++row) {
            const auto probe = std::ranges::find(result.split.test, model.sampleAt(row)) - result.split.test.begin();
            Index best = 0;
            const float score = result.scores.values.col(probe).maxCoeff(&best);
            const QString cell = model.index(row, 1).data().toString();
            QVERIFY(cell.startsWith(toQString(run->dataset->people[result.people[best]])));
            QVERIFY(cell.endsWith(QString::number(score, 'f', 3)));
            if (result.people[best] != run->dataset->samples[model.sampleAt(row)].person)
                wrong.push_back(model.sampleAt(row));
        }
        QVERIFY(!wrong.empty());
        model.setResults(run, 1, true);
        QCOMPARE(model.rowCount(), std::ssize(wrong));
        QCOMPARE(model.sampleAt(0), result.split.test[sortProbesByMargin(result).front()]);
    }

    void testImagesShowTheirNoise() {
        ResultsModel model;
        model.setResults(makeRun({}), 0, false);
        const int sample = model.sampleAt(0);
        const QImage clean = waitForFirstImage(model);
        model.setResults(makeRun(CorruptionSpec{"salt-pepper", 0.5}), 0, false);
        const QImage noisy = waitForFirstImage(model);
        QCOMPARE(model.sampleAt(0), sample);
        QVERIFY(!clean.isNull() && !noisy.isNull() && clean != noisy);
    }

    void eachStageAndTermHasACurve() {
        Document document;
        ConvergencePage page(document);
        const CurveChart& chart = page.findChild<CurvePlot*>()->chart();
        page.showLive({{"first", {{1, 4, 0}}}, {"second", {{1, 5, 2}, {2, 3, 1}}}}, 0);
        QCOMPARE(chart.curves.size(), 4U);
        QCOMPARE(chart.curves[1].y, (std::vector{7.0, 4.0}));
        QCOMPARE(chart.curves[2].y, (std::vector{5.0, 3.0}));
        QCOMPARE(chart.curves[3].y, (std::vector{2.0, 1.0}));
        QVERIFY(chart.y.isLogarithmic);
        page.showLive({{"rewarded", {{1, 5, -2}}}}, 0);
        QVERIFY(!chart.y.isLogarithmic);
        page.findChild<QCheckBox*>()->click();
        QCOMPARE(chart.curves.size(), 1U);
    }

    void bestMatchIsNearestTrainingImage() {
        const auto faces = std::make_shared<const Dataset>(generateDemoFaces({5, 8, {32, 40}}));
        const PipelineConfig pipeline{
            .method = "pca",
            .settings = {{"rank", "6"}, {"classifier.k", "1"}, {"classifier.metric", "euclidean"}},
            .classifier = "knn"};
        const auto run =
            std::make_shared<const Run>(evaluate(faces, pipeline, {{.count = 4, .repeatCount = 2}}, Monitor::silent()));
        ResultsModel model;
        for (const int splitIndex : {0, 1}) {
            const Indices& train = run->splits[splitIndex].split.train;
            PreprocessingCache cache(faces);
            const Model trained = planAndTrainModel(cache, train, pipeline, Monitor::silent());
            model.setResults(run, splitIndex, false);
            for (int row = 0; row < model.rowCount(); row += 3) {
                const Vector probe = trained.pipeline.transform(
                    cache.getPreprocessed(trained.pipeline.getSpec().steps).getColumns({model.sampleAt(row)}));
                Index nearest = 0;
                (trained.gallery.getState().features.features.colwise() - probe)
                    .colwise()
                    .squaredNorm()
                    .minCoeff(&nearest);
                const QModelIndex cell = model.index(row, 1);
                QTRY_VERIFY(cell.data(Qt::DecorationRole).isValid() && cell.data(Qt::ToolTipRole).isValid());
                VERIFY_CONTAINS(cell.data(Qt::ToolTipRole).toString().toStdString(),
                                faces->samples[train[nearest]].name);
            }
        }
    }

    void smallAccuracyGapIsNotSignificant() {
        Dataset faces = generateDemoFaces({40, 5, {16, 20}});
        std::vector<ErrorCounts> sampleCounts;
        for (int index = 0; index < 200; ++index) {
            addAttributes(faces.samples[index], {{"session", index < 100 ? "a" : "b"}});
            sampleCounts.push_back({10, index % 100 < (index < 100 ? 50 : 51) ? 10 : 0});
        }
        const auto rows = computeAccuracyByAttribute(faces, sampleCounts, "session");
        // Half of 20 people fail. Neither their five images nor the ten tests of each may narrow the interval.
        QVERIFY(std::abs(rows.at(0).lowerBound - 0.26) < 0.02 && std::abs(rows.at(0).upperBound - 0.74) < 0.02);
        VERIFY_CONTAINS(BreakdownPage::describeAttributeEffect("session", rows).toStdString(), "do not establish");
        const CurveChart chart = makeBreakdownChart(faces, "session", {{"run"}}, {rows});
        QCOMPARE(chart.curves.at(0).low.at(0), 100 * rows.at(0).lowerBound);
        const Bounds range = computeAxisRange(chart, &CurveChart::y);
        QVERIFY(range.minimum <= 0 && range.maximum >= 100);

        std::ranges::fill_n(sampleCounts.begin(), 100, ErrorCounts{10, 0});
        VERIFY_CONTAINS(BreakdownPage::describeAttributeEffect(
                            "session", computeAccuracyByAttribute(faces, sampleCounts, "session"))
                            .toStdString(),
                        "–100) for session a, and 49% (95% CI ");
    }

    void errorsOfDifferentKindsShareNoAxis() {
        for (const char* method : {"nmf", "sparse-nmf", "gnmf", "projective-nmf"})
            QCOMPARE(classifyObjective(parsePipeline({method})), ErrorKind::Pixel);
        for (const char* method : {"gkbnnmf", "fknmf", "fpknmf", "pnmf", "knmf-rbf"})
            QCOMPARE(classifyObjective(parsePipeline({method})), ErrorKind::FeatureSpace);
        for (const char* method : {"lnmf", "rmnmf", "wnmf", "lrr", "cnn"})
            QCOMPARE(classifyObjective(parsePipeline({method})), ErrorKind::Other);

        const SolverStage stage{"main", {{1, 16, 0}, {2, 4, 0}}, {}, 0.1};
        const TrainingCurves pixel{"pixel", 0, {stage}, 0, ErrorKind::Pixel};
        const TrainingCurves kernel{"kernel", 1, {stage}, 0, ErrorKind::FeatureSpace};
        QCOMPARE(makeTrainingErrorChart({kernel, kernel}, {}).y.title, "Relative feature-space error");
        const CurveChart mixed = makeTrainingErrorChart({pixel, kernel}, {});
        QCOMPARE(mixed.y.title, "Objective (first iteration = 1)");
        QCOMPARE(mixed.curves.at(1).y, (std::vector{1.0, 0.25}));
    }

    void leastSquaresFitIsNotAttributedToMethod() {
        const auto faces = std::make_shared<const Dataset>(generateDemoFaces({4, 4, {32, 40}}));
        const auto run = std::make_shared<const Run>(evaluate(faces, {"gkbnnmf"}, {{.count = 2}}, Monitor::silent()));
        QCOMPARE(makeReconstructionSheet({{"Ours", 0, run}}).blocks.back().title, "Least squares on the bases of Ours");
    }
};

FACEFACTOR_TEST(result_pages, ResultPagesTest);

#include "result_pages_test.moc"
