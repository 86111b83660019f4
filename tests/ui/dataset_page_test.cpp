#include "core/base/random.h"
#include "core/data/demo_faces.h"
#include "core/data/image_operations.h"
#include "core/report/exploration/sample_flags.h"
#include "tests/support/test.h"
#include "ui/document/document.h"
#include "ui/models/sample_grid_model.h"
#include "ui/pages/dataset/dataset_page.h"
#include "ui/pages/dataset/preview_tab.h"
#include "ui/pages/dataset/read_options_bar.h"
#include "ui/plots/face_map_plot.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QPushButton>
#include <QScrollBar>
#include <QSlider>
#include <QSpinBox>
#include <QTabWidget>
#include <QTableView>
#include <QTreeView>

namespace facefactor {

class DatasetPageTest : public QObject {
    Q_OBJECT

    enum Tab { Images, Summary, Map, Skipped };

    static LoadedDataset makeDataset() {
        LoadedDataset loaded{generateDemoFaces({.personCount = 6, .imagesPerPerson = 8})};
        loaded.resolvedOptions = {.namePattern = "{person}_*", .workingSize = loaded.dataset.workingSize};
        return loaded;
    }

    template <typename Widget>
    [[nodiscard]] Widget* find(const char* name = nullptr) const {
        return page_->findChild<Widget*>(name);
    }

    [[nodiscard]] OpenDataset& data() const { return document_->data(); }
    void waitForAnalysis() const { QTRY_VERIFY(!find<DatasetViewModel>()->isAnalyzing()); }

    void open(const LoadedDataset& loaded) const {
        data().setDataset({.loaded = std::make_shared<const LoadedDataset>(loaded)});
        waitForAnalysis();
    }

    [[nodiscard]] SampleGridModel& grid() const { return *qobject_cast<SampleGridModel*>(find<QTableView>()->model()); }
    [[nodiscard]] const Indices& selection() const { return find<DatasetViewModel>()->selection(); }
    void showTab(Tab tab) const { find<QTabWidget>()->setCurrentIndex(tab); }

    [[nodiscard]] Indices applyFilter(SampleFilter filter) const {
        find<QComboBox>("imageFilter")->setCurrentIndex(static_cast<int>(filter));
        Indices shown;
        for (int sample = 0; sample < 48; ++sample) {
            if (grid().indexOf(sample).isValid())
                shown.push_back(sample);
        }
        return shown;
    }

    void click(int sample, Qt::KeyboardModifiers modifiers = {}) const {
        const auto* view = find<QTableView>();
        QTest::mouseClick(view->viewport(), Qt::LeftButton, modifiers,
                          view->visualRect(grid().indexOf(sample)).center());
    }

    void typeText(const char* box, const QString& text) const {
        find<QComboBox>(box)->lineEdit()->selectAll();
        QTest::keyClicks(find<QComboBox>(box), text);
        QTest::keyClick(find<QComboBox>(box), Qt::Key_Return);
    }

    static QString getVisibleText(const QWidget* widget) {
        QStringList texts;
        for (const QLabel* label : widget->findChildren<QLabel*>()) {
            if (label->isVisible())
                texts << label->text();
        }
        return texts.join('\n');
    }

    std::unique_ptr<Document> document_;
    std::unique_ptr<DatasetPage> page_;
    std::shared_ptr<const Dataset> edited_;
    std::vector<ReadOptions> requests_;

private slots:
    void init() {
        document_ = std::make_unique<Document>();
        page_ = std::make_unique<DatasetPage>(*document_);
        edited_.reset();
        requests_.clear();
        connect(&data(), &OpenDataset::edited, this, [this] { edited_ = data().dataset(); });
        connect(find<ReadOptionsBar>(), &ReadOptionsBar::optionsChanged, this, [this](const ReadOptions& options) {
            QVERIFY(data().readingJob().isRunning());
            data().readingJob().cancel();
            requests_.push_back(options);
        });
        for (QAbstractItemModel* model :
             {find<QTableView>()->model(), find<QListView>("meanFaces")->model(), find<QTreeView>()->model()})
            new QAbstractItemModelTester(model, QAbstractItemModelTester::FailureReportingMode::QtTest, model);
        page_->resize(1000, 680);
        page_->show();
        page_->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(page_.get()));
        open(makeDataset());
    }

    void cleanup() { page_.reset(); }

    void splitRolesMatchFirstSplit() {
        LoadedDataset loaded = makeDataset();
        loaded.dataset.samples[7].image = loaded.dataset.samples[0].image;
        open(loaded);
        const Protocol protocol{.split = {.count = 3, .repeatCount = 4}};
        page_->setSettings({.seed = 9}, protocol);
        waitForAnalysis();
        QCOMPARE(applyFilter(SampleFilter::Train), makeSplits(loaded.dataset, protocol.split, 9).front().train);
        QCOMPARE(applyFilter(SampleFilter::Test), makeSplits(loaded.dataset, protocol.split, 9).front().test);
        page_->setSettings({}, {.split = {.type = SplitType::FirstPerPerson}});
        waitForAnalysis();
        QCOMPARE(applyFilter(SampleFilter::LeftOut), Indices{7});
        find<QPushButton>("showDuplicates")->click();
        QCOMPARE(grid().visibleCount(), 2);
        QCOMPARE(applyFilter(SampleFilter::Duplicate), (Indices{0, 7}));
    }

    void invalidSettingsShowErrors() {
        const PreviewTab preview(page_->viewModel());
        page_->setSettings({.preprocess = Strings{"sharpen"}}, {.split = {.count = 20}});
        waitForAnalysis();
        QVERIFY(find<QLabel>("imageStatus")->text().contains("has only 8"));
        QVERIFY(preview.findChild<QLabel*>("previewProblem")->text().contains("sharpen"));
        QCOMPARE(applyFilter(SampleFilter::Train), Indices{});
    }

    void searchDeselectsHiddenImages() {
        QTest::keyClicks(find<QLineEdit>("imageSearch"), " synthetic 3");
        QCOMPARE(grid().visibleCount(), 8);
        QCOMPARE(grid().headerData(0, Qt::Vertical, Qt::DisplayRole), "Synthetic 3");
        QCOMPARE(selection(), Indices{16});
        page_->showSample(47);
        QCOMPARE(grid().visibleCount(), 48);
        QCOMPARE(find<QLabel>("selectionTitle")->text(), "Synthetic 6/8");
    }

    void editsAreUndoable() {
        click(1);
        click(9, Qt::ControlModifier);
        QTest::keyClick(find<QTableView>(), Qt::Key_Delete);
        QVERIFY(edited_);
        QCOMPARE(applyFilter(SampleFilter::Excluded), (Indices{1, 9}));
        page_->showSample(2);
        typeText("samplePerson", "<b>Synth");
        QCOMPARE(getPersonName(*edited_, 2), "<b>Synth");
        find<QDoubleSpinBox>("sampleWeight")->setValue(2.5);
        QCOMPARE(edited_->samples[2].weight, 2.5F);
        QCOMPARE(data().undoStack()->count(), 3);
        const std::string withAll = computeFingerprint(*edited_);
        for (int i = 0; i < 3; ++i)
            find<QPushButton>("undoEdit")->click();
        QCOMPARE(computeFingerprint(*edited_), computeFingerprint(makeDataset().dataset));
        data().undoStack()->setIndex(3);
        QCOMPARE(computeFingerprint(*edited_), withAll);
    }

    void focusChangeDoesNotEditMixedSelection() {
        click(1);
        click(9, Qt::ControlModifier);
        for (QWidget* editor : std::initializer_list<QWidget*>{
                 find<QComboBox>("samplePerson"), find<QDoubleSpinBox>("sampleWeight"), find<QTableView>()})
            editor->setFocus();
        page_->resize(700, 500);
        QCOMPARE(find<QTableView>()->selectionModel()->selectedIndexes().size(), 2);
        QCOMPARE(selection(), (Indices{1, 9}));
        QVERIFY(!edited_);
    }

    void mixedWeightsCanBeMadeEqual() {
        click(2);
        find<QDoubleSpinBox>("sampleWeight")->setValue(3);
        click(1);
        click(2, Qt::ControlModifier);
        QCOMPARE(find<QDoubleSpinBox>("sampleWeight")->text(), "Several");
        find<QDoubleSpinBox>("sampleWeight")->setValue(1);
        QCOMPARE(computeFingerprint(*edited_), computeFingerprint(makeDataset().dataset));
    }

    void relabelingPreservesScrollPosition() {
        open({generateDemoFaces({.personCount = 40, .imagesPerPerson = 3})});
        page_->showSample(90);
        const int position = find<QTableView>()->verticalScrollBar()->value();
        QVERIFY(position > 0);
        typeText("samplePerson", "Synthetic 1");
        waitForAnalysis();
        QCOMPARE(grid().indexOf(90).row(), 0);
        QCOMPARE(find<QTableView>()->verticalScrollBar()->value(), position);
    }

    void suspectLabelSuggestsCorrection() {
        LoadedDataset loaded = makeDataset();
        const Image face = loaded.dataset.samples[8].image->toFloatImage();
        for (int i = 9; i < 16; ++i)
            loaded.dataset.samples[i].image = std::make_shared<const StoredImage>(Image(face * (1 - 0.01F * i)));
        loaded.dataset.samples[8].person = 4;
        open(loaded);
        find<QPushButton>("showDoubtful")->click();
        click(8);
        QVERIFY(find<QLabel>("selectionRemarks")->text().contains("more like Synthetic 2"));
        find<QPushButton>("acceptPerson")->click();
        QCOMPARE(getPersonName(*edited_, 8), "Synthetic 2");
        waitForAnalysis();
        QVERIFY(!grid().indexOf(8).isValid());
    }

    void summaryClickSelectsPersonImages() {
        find<QCheckBox>("sampleExcluded")->click();
        waitForAnalysis();
        showTab(Summary);
        QCOMPARE(find<QLabel>("imagesPerPerson")->text(), "7 to 8, median 8");
        QCOMPARE(find<QLabel>("sizesFound")->text(), "64 × 80 (48 images)");
        const auto* people = find<QListView>("meanFaces");
        const QModelIndex second = people->model()->index(1, 0);
        QTRY_VERIFY(people->visualRect(second).isValid());
        QTest::mouseClick(people->viewport(), Qt::LeftButton, {}, people->visualRect(second).center());
        QCOMPARE(find<QTabWidget>()->currentIndex(), Images);
        QCOMPARE(selection(), (Indices{8, 9, 10, 11, 12, 13, 14, 15}));
    }

    void mapClickSelectsSample() {
        showTab(Map);
        auto* map = find<FaceMapPlot>();
        QTRY_COMPARE(map->pointCount(), 48);
        auto* canvas = map->findChild<QWidget*>({}, Qt::FindDirectChildrenOnly);
        QCoreApplication::processEvents();
        QTest::mouseMove(page_->windowHandle(), map->mapTo(page_.get(), map->positionOf(20)));
        QTRY_VERIFY(getVisibleText(find<QWidget>("mapCard")).contains("Synthetic 3/5"));
        QTest::mouseClick(canvas, Qt::LeftButton, {}, map->positionOf(20));
        QCOMPARE(selection(), Indices{20});
        QTest::mouseDClick(canvas, Qt::LeftButton, {}, map->positionOf(30));
        QCOMPARE(selection(), Indices{30});
        QCOMPARE(find<QTabWidget>()->currentIndex(), Images);
    }

    void mapListsRunFeatureSpace() {
        showTab(Map);
        document_->runs().add({"pca", std::make_shared<const Run>(evaluate(find<DatasetViewModel>()->dataset(),
                                                                           {.method = "pca"}, {}, Monitor::silent()))});
        auto* space = find<QComboBox>("mapSpace");
        space->setCurrentText("Features: PCA");
        QCOMPARE(space->currentIndex(), 2);
        QTRY_COMPARE(find<FaceMapPlot>()->pointCount(), 48);
        document_->runs().removeCurrent();
        QCOMPARE(space->count(), 2);
    }

    void previewsStepsAndNoise() {
        PreviewTab preview(page_->viewModel());
        preview.show();
        page_->setSettings({.preprocess = Strings{"resize:32x40", "dwt:haar:1"}},
                           {.testNoise = CorruptionSpec{"speckle", 0.4}});
        waitForAnalysis();
        QVERIFY(getVisibleText(find<QWidget>("preprocessedFace")).contains("16 × 20"));
        QVERIFY(getVisibleText(&preview).contains("Resize\n32 × 40"));
        QCOMPARE(preview.findChild<QWidget*>("speckle")->findChild<QDoubleSpinBox*>()->value(), 0.4);
        const QWidget* occlusion = preview.findChild<QWidget*>("occlusion");
        occlusion->findChild<QSlider*>()->setValue(60);
        const auto isOccluded = [&] {
            const QImage shown = occlusion->findChild<QWidget*>("noisyFace")->findChild<QLabel*>()->pixmap().toImage();
            return !shown.isNull() && qGray(shown.pixel(shown.rect().center())) == 0;
        };
        QTRY_VERIFY(isOccluded());
        occlusion->findChild<QSlider*>()->setValue(0);
        QTRY_VERIFY(!isOccluded());
    }

    void readOptionChangeReloadsDataset() {
        QVERIFY(!find<QComboBox>("orientation")->isVisible());
        find<QCheckBox>("sampleExcluded")->click();
        typeText("workingSize", "large");
        QVERIFY(find<QLabel>("guessProblem")->isVisible());
        QVERIFY(requests_.empty());
        typeText("namePattern", "{person}-*");
        QCOMPARE(requests_.size(), 1);
        QVERIFY(requests_[0].namePattern == "{person}-*");

        open(makeDataset());
        QCOMPARE(applyFilter(SampleFilter::Excluded), Indices{});
        QCOMPARE(data().undoStack()->count(), 0);
    }

    void variableChangeResetsInferredOptions() {
        LoadedDataset loaded = makeDataset();
        loaded.resolvedOptions = {{}, ImageSize{64, 80}, ImageSize{64, 80}, "X", "gnd", 0};
        loaded.dataVariables = {"X", "noisy"};
        open(loaded);
        QTest::keyClick(find<QComboBox>("orientation"), Qt::Key_Down);
        QVERIFY(requests_.at(0).orientation == 1 && !requests_.at(0).workingSize);
        QCoreApplication::processEvents();
        QTest::keyClick(find<QComboBox>("dataVariable"), Qt::Key_Down);
        QVERIFY(requests_.at(1) == ReadOptions{.dataVariable = "noisy"});
    }

    void featureVectorModeResetsGeometry() {
        LoadedDataset loaded = makeDataset();
        loaded.resolvedOptions = {.imageSize = ImageSize{64, 80},
                                  .dataVariable = "X",
                                  .orientation = 0,
                                  .hasFeatureVectors = false,
                                  .divisor = 255.0F};
        open(loaded);
        typeText("divisor", "-1");
        QVERIFY(requests_.empty() && find<QLabel>("guessProblem")->isVisible());
        typeText("divisor", "4095");
        QVERIFY(requests_.at(0).divisor == 4095.0F);
        QCoreApplication::processEvents();
        QTest::keyClick(find<QComboBox>("sampleKind"), Qt::Key_Down);
        QVERIFY(requests_.back() == (ReadOptions{.dataVariable = "X", .hasFeatureVectors = true}));
    }

    void inferredLabelsRequireConfirmation() {
        QVERIFY(!find<QPushButton>("confirmLabels")->isVisible());
        LoadedDataset loaded = makeDataset();
        loaded.dataset.hasUnconfirmedLabels = true;
        open(loaded);
        typeText("workingSize", "32x40");
        QVERIFY(!requests_.at(0).namePattern);
        find<QPushButton>("confirmLabels")->click();
        QVERIFY(requests_.back().namePattern == "{person}_*");
    }

    void distinctFlagIsUndoable() {
        LoadedDataset loaded = makeDataset();
        loaded.dataset.samples[7].image = loaded.dataset.samples[0].image;
        open(loaded);
        auto* distinct = find<QCheckBox>("sampleDistinct");
        QTRY_VERIFY(distinct->isVisible());
        distinct->click();
        waitForAnalysis();
        QVERIFY(findDuplicateGroups(*data().dataset()).empty() && distinct->isChecked());
        QVERIFY(data().edits().at(loaded.dataset.samples[0].name).isDistinct == true);
        data().undoStack()->undo();
        QCOMPARE(findDuplicateGroups(*data().dataset()).size(), 1U);
    }

    void listsSkippedFiles() {
        QVERIFY(!find<QTabWidget>()->isTabVisible(Skipped));
        LoadedDataset loaded = makeDataset();
        loaded.dataset.skipped = {{"a/<i>.png", "It is cut off."}};
        open(loaded);
        QVERIFY(find<QTabWidget>()->isTabVisible(Skipped));
        const QAbstractItemModel* model = find<QTreeView>()->model();
        QCOMPARE(model->index(0, 1).data(), "It is cut off.");
        QVERIFY(model->index(0, 0).data(Qt::ToolTipRole).toString().contains("&lt;i&gt;"));
    }

    void partialDatasetIsShownAndCleared() {
        data().close();
        emit data().firstSamplesRead({makeDataset().dataset.samples[30]});
        QCOMPARE(grid().visibleCount(), 1);
        QTest::keyClick(find<QTableView>(), Qt::Key_Delete);
        QVERIFY(!edited_);
        data().close();
        QCOMPARE(grid().visibleCount(), 0);
        QVERIFY(getVisibleText(page_.get()).startsWith("Open a dataset"));
    }

    void labelCheckIgnoresPhotoBackground() {
        // Each person has one background, except in one rightly labeled photo.
        Dataset photos = generateDemoFaces({4, 6, {96, 120}});
        photos.workingSize = {320, 240};
        for (int index = 0; index < std::ssize(photos.samples); ++index) {
            Sample& sample = photos.samples[index];
            Image scene =
                resizeImage(Random(index == 0 ? 1 : sample.person).drawUniformMatrix(12, 16), photos.workingSize);
            scene.block(60, 112, 120, 96) = sample.image->toFloatImage();
            sample.image = std::make_shared<const StoredImage>(scene);
            sample.originalSize = photos.workingSize;
        }
        QVERIFY(flagSamples(photos, findCosineNeighbors(computeContrastFeatures(photos))).front().conflictingNeighbor);
        QVERIFY(!flagSamples(photos, findLabelCheckNeighbors(photos)).front().conflictingNeighbor);
    }
};

FACEFACTOR_TEST(dataset_page, DatasetPageTest);

} // namespace facefactor

#include "dataset_page_test.moc"
