#include "core/data/demo_faces.h"
#include "core/io/files/qt_text.h"
#include "tests/support/test.h"
#include "ui/style/images.h"
#include "ui/window/download_dialog.h"
#include "ui/window/network_download_bar.h"

#include <QBuffer>
#include <QLabel>
#include <QNetworkProxy>
#include <QProgressBar>
#include <QPushButton>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTemporaryDir>
#include <archive.h>
#include <archive_entry.h>

namespace facefactor {

/// Every download here comes from a server on the loopback address that the test itself starts.
class DownloadTest : public QObject {
    Q_OBJECT

    static QByteArray makeFaceArchive(const char* format, std::uint64_t seed = 1) {
        QByteArray zip(1'000'000, 0);
        std::size_t used = 0;
        archive* writer = archive_write_new();
        archive_write_set_format_zip(writer);
        archive_write_open_memory(writer, zip.data(), zip.size(), &used);
        for (const Sample& sample : generateDemoFaces({2, 2, {92, 112}, seed}).samples) {
            QBuffer file;
            toQImage(sample.image->toByteImage()).save(&file, format);
            archive_entry* entry = archive_entry_new();
            archive_entry_set_pathname(entry, (sample.name + '.' + format).c_str());
            archive_entry_set_filetype(entry, AE_IFREG);
            archive_entry_set_size(entry, file.size());
            archive_write_header(writer, entry);
            archive_write_data(writer, file.data().data(), file.size());
            archive_entry_free(entry);
        }
        archive_write_free(writer);
        return zip.left(static_cast<qsizetype>(used));
    }

    static QByteArray makeHttpReply(const QByteArray& body, const QByteArray& status = "200 OK") {
        return "HTTP/1.1 " + status + "\r\nContent-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" + body;
    }

    static void pressDownload(const DownloadDialog& dialog) {
        auto* button = dialog.findChild<QPushButton*>("startDownload");
        QTRY_VERIFY(button->isEnabled());
        button->click();
    }

    static QString getStatus(const DownloadDialog& dialog) {
        return dialog.findChild<QLabel*>("downloadStatus")->text();
    }

    [[nodiscard]] QStringList listStoredFiles() const {
        return QDir(fromPath(source_.directory)).entryList(QDir::AllEntries | QDir::NoDotAndDotDot);
    }

    QTcpServer server_;
    QByteArray reply_;
    /// Sent before `reply_`, one for each request.
    QByteArrayList queuedReplies_;
    bool closesConnection_ = true;
    int requests_ = 0;
    std::unique_ptr<QTemporaryDir> directory_;
    Download source_;

private slots:
    void initTestCase() {
        QNetworkProxy::setApplicationProxy(QNetworkProxy::NoProxy);
        QVERIFY(server_.listen(QHostAddress::LocalHost));
        connect(&server_, &QTcpServer::newConnection, this, [this] {
            QTcpSocket* socket = server_.nextPendingConnection();
            connect(socket, &QTcpSocket::readyRead, this, [this, socket] {
                if (!socket->peek(socket->bytesAvailable()).endsWith("\r\n\r\n"))
                    return;
                socket->readAll();
                ++requests_;
                socket->write(queuedReplies_.isEmpty() ? reply_ : queuedReplies_.takeFirst());
                if (closesConnection_)
                    socket->disconnectFromHost();
            });
        });
    }

    void init() {
        directory_ = std::make_unique<QTemporaryDir>();
        const Dataset expected = generateDemoFaces({2, 2, {92, 112}});
        const auto isValid = [digest = computeFingerprint(expected)](const auto& path) {
            return hasDatasetFingerprint(path, digest);
        };
        const QUrl url(QString("http://127.0.0.1:%1/faces.zip").arg(server_.serverPort()));
        source_ = {
            "Faces", "Drawn.", toPath(directory_->path()) / "data", {{url, "faces.zip", 40'000, 200'000, isValid}}};
        reply_ = makeHttpReply(makeFaceArchive("pgm"));
        closesConnection_ = true;
        requests_ = 0;
    }

    void downloadsOnceAndThenReuses() {
        DownloadDialog dialog(source_);
        QTRY_VERIFY(getStatus(dialog).contains("downloaded once"));
        QCOMPARE(requests_, 0);
        pressDownload(dialog);
        QTRY_COMPARE(dialog.result(), QDialog::Accepted);
        QCOMPARE(listStoredFiles(), QStringList{"faces.zip"});
        QFile kept(source_.directory / "faces.zip");
        QVERIFY(kept.open(QIODevice::ReadOnly));
        QCOMPARE(makeHttpReply(kept.readAll()), reply_);
        QVERIFY(findOrDownloadOrl(nullptr, source_) == source_.directory / "faces.zip");
        QCOMPARE(requests_, 1);
    }

    void acceptsReencodedArchive() {
        reply_ = makeHttpReply(makeFaceArchive("png"));
        DownloadDialog dialog(source_);
        pressDownload(dialog);
        QTRY_COMPARE(dialog.result(), QDialog::Accepted);
    }

    void replacesCorruptCachedFile() {
        create_directories(source_.directory);
        QFile corruptFile(source_.directory / "faces.zip");
        QVERIFY(corruptFile.open(QIODevice::WriteOnly));
        corruptFile.write(makeFaceArchive("pgm").left(9000));
        corruptFile.close();
        DownloadDialog dialog(source_);
        pressDownload(dialog);
        QTRY_COMPARE(dialog.result(), QDialog::Accepted);
        QVERIFY(isInstalled(source_));
    }

    void failureShowsReasonAndStoresNoFile_data() {
        QTest::addColumn<QByteArray>("reply");
        QTest::addColumn<QString>("reason");
        QTest::newRow("other faces") << makeHttpReply(makeFaceArchive("pgm", 2)) << "fails its check";
        QTest::newRow("sign-in page") << makeHttpReply("<html>Sign in</html>") << "fails its check";
        QTest::newRow("missing") << makeHttpReply("", "404 Not Found") << "Not Found";
        QTest::newRow("cut off") << makeHttpReply(makeFaceArchive("pgm")).left(5000) << "download failed";
        QTest::newRow("no answer") << QByteArray() << "download failed";
        QTest::newRow("long delay") << makeHttpReply("", "429 Too Many\r\nRetry-After: 3600") << "Try again in 3600 s";
        QTest::newRow("far date") << makeHttpReply("", "429 Too Many\r\nRetry-After: Fri, 01 Jan 2100 00:00:00 GMT")
                                  << "limits requests";
        QTest::newRow("endless 429") << makeHttpReply("", "429 Too Many\r\nRetry-After: 0") << "limits requests";
        QTest::newRow("too large") << makeHttpReply(QByteArray(300'000, 'x')) << "is larger than";
    }

    void failureShowsReasonAndStoresNoFile() {
        QFETCH(QByteArray, reply);
        QFETCH(QString, reason);
        const QByteArray validReply = std::exchange(reply_, reply);
        DownloadDialog dialog(source_);
        pressDownload(dialog);
        QTRY_VERIFY2(getStatus(dialog).contains(reason), qPrintable(getStatus(dialog)));
        QVERIFY(getStatus(dialog).contains("on another computer"));
        QCOMPARE(listStoredFiles(), QStringList());
        reply_ = validReply;
        pressDownload(dialog);
        QTRY_COMPARE(dialog.result(), QDialog::Accepted);
    }

    void honorsRetryAfterHeader() {
        queuedReplies_ = {makeHttpReply("", "429 Too Many Requests\r\nRetry-After: 1"),
                          makeHttpReply("", "503 Service Unavailable\r\nRetry-After: Wed, 21 Oct 2015 07:28:00 GMT")};
        DownloadDialog dialog(source_);
        pressDownload(dialog);
        QTRY_COMPARE_WITH_TIMEOUT(dialog.result(), QDialog::Accepted, 60'000);
        QCOMPARE(requests_, 3);
    }

    void invalidProxyErrorShowsExpectedFormat() {
        reply_.clear();
        for (const char* name : {"https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"})
            qunsetenv(name);
        const QByteArray address = "127.0.0.1:" + QByteArray::number(server_.serverPort());
        for (const char* name : {"https_proxy", "all_proxy"}) {
            qputenv(name, address);
            DownloadDialog dialog(source_);
            pressDownload(dialog);
            QTRY_VERIFY(getStatus(dialog).contains(QString(name) + " is ignored"));
            QVERIFY(getStatus(dialog).contains("Set https_proxy=http://HOST:PORT"));
            qunsetenv(name);
        }
    }

    void installsFromLocalDirectory() {
        DownloadDialog dialog(source_);
        dialog.copyFrom(directory_->path());
        QTRY_VERIFY(getStatus(dialog).contains("cannot be opened"));
        QFile localCopy(directory_->filePath("faces.zip"));
        QVERIFY(localCopy.open(QIODevice::WriteOnly));
        localCopy.write(makeFaceArchive("pgm"));
        localCopy.close();
        dialog.copyFrom(directory_->path());
        QTRY_COMPARE(dialog.result(), QDialog::Accepted);
        QCOMPARE(listStoredFiles(), QStringList{"faces.zip"});
        QCOMPARE(requests_, 0);
    }

    void networkBarIsVisibleUntilDeclined() {
        const Document document;
        NetworkDownloadBar offer(document);
        offer.setHasPhotos(false);
        QVERIFY(offer.isHidden());
        offer.setHasPhotos(true);
        QVERIFY(offer.isVisible());
        offer.findChild<QPushButton*>("decline network")->click();
        offer.setHasPhotos(true);
        QVERIFY(offer.isHidden());
    }

    void unresponsiveServerTimesOut() {
        reply_.clear();
        closesConnection_ = false;
        source_.transferTimeoutMs = 100;
        DownloadDialog dialog(source_);
        pressDownload(dialog);
        QTRY_VERIFY(getStatus(dialog).contains("stopped answering"));
    }

    void showsProgressAndCancels() {
        reply_.truncate(5000);
        closesConnection_ = false;
        DownloadDialog dialog(source_);
        pressDownload(dialog);
        const auto* progress = dialog.findChild<QProgressBar*>();
        QTRY_VERIFY(progress->value() > 0 && progress->value() < progress->maximum());
        dialog.reject();
        QTRY_VERIFY(std::ranges::all_of(server_.findChildren<QTcpSocket*>(), [](const QTcpSocket* socket) {
            return socket->state() == QAbstractSocket::UnconnectedState;
        }));
        QCOMPARE(listStoredFiles(), QStringList());
    }
};

FACEFACTOR_TEST(download, DownloadTest);

} // namespace facefactor

#include "download_test.moc"
