#include "tests/ui/window_driver.h"

#include "core/io/files/qt_text.h"
#include "ui/pages/clustering/cluster_view.h"
#include "ui/pages/clustering/clustering_page.h"
#include "ui/pages/verification/verification_page.h"

#include <QAction>
#include <QLabel>

using namespace facefactor;
using test::WindowDriver;

class NetworkWindowTest : public QObject {
    Q_OBJECT

    static QString getPhotoPath(const char* name) {
        return fromPath(test::getFaceDataDirectory() / "faults/v0.2/photos" / name);
    }

private slots:
    void initTestCase() {
        SKIP_WITHOUT_REAL_FACES();
        test::useFaceNetwork();
    }

    void trainingUsesChosenNetwork() {
        WindowDriver app;
        QVERIFY(app.open(getPhotoPath("class")));
        app.selectItem("method", "auto");
        app.typeText("train-per-person", "1");
        for (const std::string network : {"dlib", "sface"}) {
            app.find<QAction>("network " + toQString(network)).trigger();
            QTRY_COMPARE(app.document->getNetwork().getSpec().id, network);
            QVERIFY(app.train());
            QCOMPARE(app.run()->model->pipeline.getExtractor().getEmbeddingModel(), &app.document->getNetwork());
            QCOMPARE(app.run()->summary.accuracy.mean, 1.0);
        }
    }

    void verificationFollowsNetwork() {
        WindowDriver app;
        app.show<VerificationPage>().openPhotos({getPhotoPath("class/P1/1.jpg"), getPhotoPath("class/P1/2.jpg")});
        const QLabel& decision = app.find<QLabel>("pair verdict");
        QTRY_COMPARE_WITH_TIMEOUT(decision.text(), "The same person", 60'000);
        app.document->selectNetwork((getNetworkDirectory() / "face_recognition_sface_2021dec.onnx").string());
        QTRY_COMPARE_WITH_TIMEOUT(decision.text(), "No answer", 60'000);
    }

    void sortingShowsEveryFace() {
        const QTemporaryDir directory;
        for (const char* name : {"group.jpg", "group_one_sideways.jpg"})
            QVERIFY(QFile::copy(getPhotoPath(name), directory.filePath(name)));
        WindowDriver app;
        QVERIFY(app.open(directory.path()));
        app.show<ClusteringPage>();
        app.click("find groups");
        QVERIFY(app.waitForJobs());
        auto& view = app.find<ClusterView>("groups");
        QCOMPARE(view.model()->rowCount(), 4);
        view.selectAll();
        QCOMPARE(view.selectedSamples().size(), 8U);
        app.document->clustering().mergeClusters(view.selectedSamples());
        app.document->clustering().labelClusters({7}, "Ada");
        QCOMPARE(view.model()->rowCount(), 1);
        QCOMPARE(app.document->data().dataset()->people, Strings{"Ada"});
        QCOMPARE(app.document->data().dataset()->samples.size(), 2U);
    }
};

FACEFACTOR_TEST(network, NetworkWindowTest);
#include "network_test.moc"
