#include "core/data/demo_faces.h"
#include "tests/support/synthetic_model.h"
#include "tests/support/test.h"
#include "ui/document/document.h"
#include "ui/pages/bases/bases_page.h"
#include "ui/pages/bases/basis_rendering.h"
#include "ui/pages/bases/lazy_tile_view.h"
#include "ui/pages/bases/matrices_view.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLabel>
#include <QScrollBar>
#include <QSlider>
#include <QTabWidget>
#include <qcustomplot.h>

namespace facefactor {

class BasesTest : public QObject {
    Q_OBJECT

    enum Tab { AllBases, Reconstruction, Codes, Matrices };

    /// Three disjoint 2 x 2 bases; every face has the coefficients 0.2, 0.8 and 0.4.
    static test::SyntheticModel makeKnownModel() {
        const ByteImage face{{51, 204}, {51, 102}};
        return {.steps = {},
                .workingSize = {2, 2},
                .people = {"ann", "<b>bob</b>"},
                .images = {{"a1", 0, face}, {"a2", 0, face}, {"b1", 1, face}, {"b2", 1, face}},
                .fit = {.bases = {Matrix{{1, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, false, "Three patches."},
                        .codes = Matrix{{1, 2, 1, 2}, {0, 0, 1, 1}, {3, 5, 4, 6}}},
                .warnings = {"Made for a test."}};
    }

    static RunEntry makeEntry(const test::SyntheticModel& model, const QString& title = "known") {
        return {title, std::make_shared<Run>(Run{.pipeline = {}, .model = std::make_shared<Model>(model.build())})};
    }

    static RunEntry trainEntry(const std::string& method) {
        const auto faces = std::make_shared<Dataset>(generateDemoFaces({.personCount = 4, .imagesPerPerson = 7}));
        return {QString::fromStdString(method),
                std::make_shared<Run>(evaluate(faces, {.method = method}, {}, Monitor::silent()))};
    }

    template <typename Widget>
    [[nodiscard]] Widget* findByAccessibleName(const QString& name) const {
        for (Widget* widget : page_->findChildren<Widget*>()) {
            if (widget->accessibleName() == name)
                return widget;
        }
        qFatal("There is no widget named %s", qPrintable(name));
    }

    [[nodiscard]] bool hasVisibleText(const QString& text) const {
        return std::ranges::any_of(page_->findChildren<QLabel*>(), [&](const QLabel* label) {
            return label->isVisible() && label->text().contains(text);
        });
    }

    [[nodiscard]] LazyTileView* grid() const { return findByAccessibleName<LazyTileView>("Bases"); }
    [[nodiscard]] QImage getImage(const QString& name) const {
        return findByAccessibleName<ScaledImageView>(name)->image();
    }
    void open(Tab tab) const { page_->findChild<QTabWidget*>()->setCurrentIndex(tab); }

    static QImage getTile(const LazyTileView* view, int row) {
        return view->model()->index(row, 0).data(Qt::DecorationRole).value<QImage>();
    }

    static QStringList getLabels(const LazyTileView* view) {
        QStringList texts;
        for (int row = 0; row < view->model()->rowCount(); ++row)
            texts << view->model()->index(row, 0).data().toString();
        return texts;
    }

    static void click(LazyTileView* view, int row) {
        QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                          view->visualRect(view->model()->index(row, 0)).center());
    }

    Document document_;
    std::unique_ptr<BasesPage> page_;

private slots:
    void init() {
        page_ = std::make_unique<BasesPage>(document_);
        for (auto* model : page_->findChildren<LazyTileModel*>())
            new QAbstractItemModelTester(model, model);
        page_->resize(1000, 640);
        page_->show();
        QVERIFY(QTest::qWaitForWindowExposed(page_.get()));
    }

    void cleanup() { page_.reset(); }

    void showsBasesWithCaptionAndNotesUntilCleared() {
        QVERIFY(hasVisibleText("Press Train"));
        page_->setRuns({makeEntry(makeKnownModel())}, 0);
        QVERIFY(hasVisibleText("Three patches.") && hasVisibleText("Made for a test.") && hasVisibleText("peak") &&
                !hasVisibleText("Press Train"));
        QCOMPARE(getTile(grid(), 1).pixelColor(1, 0), QColor(Qt::white));
        QCOMPARE(getTile(grid(), 1).pixelColor(0, 1), QColor(Qt::black));
        QVERIFY(hasVisibleText("A model file holds only the finished bases"));
        page_->setRuns({}, -1);
        QVERIFY(hasVisibleText("Press Train") && !grid()->isVisible());
    }

    void drawsSignedBasesOnADivergingScale() {
        auto model = makeKnownModel();
        model.fit = {.bases = {Matrix{{-2}, {0}, {2}, {0}}, true}};
        page_->setRuns({makeEntry(model)}, 0);
        const QImage basis = getTile(grid(), 0);
        QVERIFY(basis.pixelColor(0, 0).blue() > 2 * basis.pixelColor(0, 0).red());
        QVERIFY(basis.pixelColor(1, 0).red() > 2 * basis.pixelColor(1, 0).blue());
        QCOMPARE(basis.pixelColor(0, 1), QColor(Qt::white));
        QVERIFY(hasVisibleText("negative"));
    }

    void sortingPreservesSelectedBasis() {
        page_->setRuns({makeEntry(makeKnownModel())}, 0);
        QCoreApplication::processEvents();
        click(grid(), 1);
        QTRY_VERIFY(hasVisibleText("Basis 2") && hasVisibleText("Separation of people: 100%"));
        QCOMPARE(getImage("Enlarged basis").pixelColor(1, 0), QColor(Qt::white));
        QCOMPARE(getLabels(findByAccessibleName<LazyTileView>("Faces that use this basis most")),
                 QStringList(2, "<b>bob</b>"));

        auto* order = findByAccessibleName<QComboBox>("Sort by");
        order->setCurrentText("Energy");
        QCOMPARE(getLabels(grid()), (QStringList{"3 · 80%", "1 · 19%", "2 · 1.9%"}));
        QCOMPARE(grid()->selectedRow(), 2);
        order->setCurrentText("Sparseness");
        QCOMPARE(getLabels(grid()), (QStringList{"2 · 100%", "3 · 100%", "1 · 59%"}));
        order->setCurrentText("Separation of people");
        QCOMPARE(getLabels(grid()), (QStringList{"2 · 100%", "3 · 20%", "1 · 0.0%"}));
        QVERIFY(hasVisibleText("Basis 2"));
    }

    void liveUpdatePreservesScrollPosition() {
        page_->showLive({1, {8, 10}, Matrix::Zero(80, 500)});
        QTRY_VERIFY(grid()->verticalScrollBar()->maximum() > 300);
        QCoreApplication::processEvents();
        click(grid(), 0);
        grid()->verticalScrollBar()->setValue(300);
        QCOMPARE(getTile(grid(), 499).pixelColor(0, 0), QColor(Qt::black));
        page_->showLive({7, {8, 10}, Matrix::Ones(80, 500)});
        QCoreApplication::processEvents();
        QCOMPARE(getTile(grid(), 499).pixelColor(0, 0), QColor(Qt::white));
        QCOMPARE(grid()->verticalScrollBar()->value(), 300);
        QVERIFY(hasVisibleText("Iteration 7") && hasVisibleText("when training ends"));
        page_->showLive({0, {}, {}});
        QVERIFY(hasVisibleText("This stage of training has no bases"));
    }

    void fitRestoresSizeAfterManualZoom() {
        page_->setRuns({makeEntry(makeKnownModel())}, 0);
        QTest::qWait(20);
        const int fitted = grid()->iconSize().width();
        QCOMPARE(grid()->verticalScrollBar()->maximum(), 0);
        QWheelEvent wheel({}, {}, {}, {0, -120}, Qt::NoButton, Qt::ControlModifier, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(grid()->viewport(), &wheel);
        QVERIFY(grid()->iconSize().width() < fitted);
        QTest::keyClick(findByAccessibleName<QSlider>("Zoom"), Qt::Key_Home);
        QCOMPARE(grid()->iconSize(), QSize(24, 24));
        findByAccessibleName<QAbstractButton>("Fit the bases to the window")->click();
        QCOMPARE(grid()->iconSize().width(), fitted);
    }

    void comparedBasesAreAligned() {
        test::SyntheticModel permuted = makeKnownModel();
        permuted.fit.bases.images = Matrix{{0, 1}, {0, 1}, {0, 0}, {1, 0}};
        permuted.fit.codes = Matrix::Ones(2, 4);
        page_->setRuns({makeEntry(makeKnownModel()), makeEntry(permuted, "permuted")}, 0);
        page_->compareWithLatest();
        const auto* other = findByAccessibleName<LazyTileView>("Bases of the compared run");
        QTRY_COMPARE(getLabels(other), (QStringList{"r 1.00", "", "r 1.00"}));
        QCOMPARE(getTile(other, 0), getTile(grid(), 0));
        findByAccessibleName<QComboBox>("Sort by")->setCurrentText("Energy");
        QTRY_COMPARE(getLabels(other), (QStringList{"r 1.00", "r 1.00", ""}));
        QCOMPARE(getTile(other, 0), getTile(grid(), 0));
    }

    void playerStepsThroughComparedRuns() {
        RunEntry first = makeEntry(makeKnownModel(), "first");
        first.history = std::make_shared<std::vector<BasisSnapshot>>(
            std::vector<BasisSnapshot>{{0, {2, 2}, Matrix::Ones(4, 3)}, {5, {1, 1}, Matrix::Zero(1, 7)}});
        RunEntry second = makeEntry(makeKnownModel(), "second");
        second.history = std::make_shared<std::vector<BasisSnapshot>>(1, BasisSnapshot{0, {2, 2}, Matrix::Zero(4, 2)});
        page_->setRuns({first, second}, 0);
        auto* other = findByAccessibleName<LazyTileView>("Bases of the compared run");
        QVERIFY(!other->isVisible());
        findByAccessibleName<QComboBox>("Compare with")->setCurrentText("second");
        QVERIFY(other->isVisible() && hasVisibleText("first") && hasVisibleText("second") &&
                hasVisibleText("End of training"));

        QTest::keyClick(findByAccessibleName<QSlider>("Moment of training"), Qt::Key_Left);
        QVERIFY(hasVisibleText("Iterations 5 and 0"));
        QCOMPARE(getLabels(grid()).size(), 7);
        QTest::keyClick(findByAccessibleName<QSlider>("Moment of training"), Qt::Key_Home);
        QCOMPARE(getTile(grid(), 1).pixelColor(0, 1), QColor(Qt::white));
        QCOMPARE(getLabels(other).size(), 2);
        findByAccessibleName<QAbstractButton>("Play through training")->click();
        QTRY_VERIFY(hasVisibleText("End of training"));
        QCOMPARE(getTile(grid(), 1).pixelColor(0, 1), QColor(Qt::black));
        QCOMPARE(getLabels(other).size(), 3);

        page_->setRuns({first}, 0);
        QVERIFY(!other->isVisible());
    }

    void reconstructionFollowsCoefficientSliders() {
        page_->setRuns({makeEntry(makeKnownModel())}, 0);
        open(Reconstruction);
        QTRY_VERIFY(hasVisibleText("Residual: 0.0%"));
        QVERIFY(hasVisibleText("a1, from the model's thumbnail") && hasVisibleText("non-negative least-squares") &&
                hasVisibleText("0.8 × #2"));
        QCOMPARE(getImage("Reconstruction"), getImage("Original"));

        // The face's squared norm is 0.88, of which the largest component contributes 0.64.
        QTest::keyClick(findByAccessibleName<QSlider>("Coefficient of basis 2"), Qt::Key_Home);
        QVERIFY(hasVisibleText("Residual: 85.3%"));
        QCOMPARE(getImage("Reconstruction").pixelColor(1, 0), QColor(Qt::black));
        QVERIFY(getImage("Residual").pixelColor(1, 0).red() > 2 * getImage("Residual").pixelColor(1, 0).blue());
        findByAccessibleName<QAbstractButton>("Return to the fitted coefficients")->click();
        findByAccessibleName<QSlider>("Parts in use")->setValue(1);
        QVERIFY(hasVisibleText("1 of 3 parts") && hasVisibleText("Residual: 52.2%"));

        click(findByAccessibleName<LazyTileView>("Face to rebuild"), 3);
        QTRY_VERIFY(hasVisibleText("b2, from") && hasVisibleText("3 of 3 parts"));
    }

    void pcaReconstructsTrainingFaceExactly() {
        const RunEntry entry = trainEntry("pca");
        open(Reconstruction);
        page_->setRuns({entry}, 0);
        QTRY_VERIFY(hasVisibleText("a test face") && hasVisibleText("mean face"));
        QCOMPARE(getLabels(findByAccessibleName<LazyTileView>("Face to rebuild")).size(), 28);
        click(findByAccessibleName<LazyTileView>("Face to rebuild"), 8);
        QTRY_VERIFY(hasVisibleText("a training face"));
        // Twenty centered faces span 19 dimensions.
        QVERIFY(hasVisibleText("19 of 19 parts") && hasVisibleText("Residual: 0.0%"));
    }

    void drawsMatricesByPerson() {
        auto model = makeKnownModel();
        model.fit.previews = {{"Kernel", Matrix::Identity(4, 4), {0, 1, 2, 3}},
                              {"Graph", Matrix{{0, 0.25F}, {-0.5F, 0}}, {1, 3}}};
        page_->setRuns({makeEntry(model)}, 0);
        open(Matrices);
        auto* plot = page_->findChild<MatricesView*>()->findChild<QCustomPlot*>();
        QTRY_COMPARE(plot->xAxis->tickVector(), (QList<double>{0.5, 2.5}));
        QCOMPARE(plot->yAxis->tickVectorLabels(), (QStringList{"ann", "<b>bob</b>"}));

        findByAccessibleName<QComboBox>("Matrix")->setCurrentText("Graph");
        QVERIFY(hasVisibleText("a2 and b2\nValue: 0.25"));
        plot->replot();
        const QPoint below(qRound(plot->xAxis->coordToPixel(0)), qRound(plot->yAxis->coordToPixel(1)));
        QTest::mouseMove(page_->windowHandle(), plot->mapTo(page_.get(), below));
        QTRY_VERIFY(hasVisibleText("b2 and a2\nValue: -0.5"));
        const QColor negative = plot->grab().toImage().pixelColor(below);
        QVERIFY(negative.blue() > 2 * negative.red());
    }

    void methodWithoutBasesShowsPlaceholders() {
        page_->setRuns({trainEntry("none")}, 0);
        QVERIFY(hasVisibleText("no bases to show") && !grid()->isVisible());
        open(Reconstruction);
        QVERIFY(hasVisibleText("no bases to rebuild"));
        open(Matrices);
        QVERIFY(hasVisibleText("no kernel matrix"));
    }
};

FACEFACTOR_TEST(bases, BasesTest);

} // namespace facefactor

#include "bases_test.moc"
