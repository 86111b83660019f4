#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "tests/support/test.h"
#include "ui/jobs/save_queue.h"

using namespace facefactor;

class SaveQueueTest : public QObject {
    Q_OBJECT

private slots:
    void failureIsReportedWhileNextSaveRuns() {
        SaveQueue queue(nullptr);
        QStringList reports;
        connect(&queue, &SaveQueue::saved, this, [&](const QString& path) { reports << path; });
        connect(&queue, &SaveQueue::failed, this, [&](const QString& message) { reports << message; });
        queue.add("a", [](Monitor&) { throw Error("Disk full."); });
        queue.add("b", [](Monitor&) { throwIfCanceled(); });
        queue.callWhenDrained(this, [&] { reports << "all written"; });
        QTRY_COMPARE(reports, (QStringList{"Disk full.", "b"}));
        QCoreApplication::processEvents();

        queue.add("c", [](Monitor&) {});
        queue.callWhenDrained(this, [&] { reports << "c written"; });
        QTRY_COMPARE(reports, (QStringList{"Disk full.", "b", "c", "c written"}));
    }

    void destructorFlushesPendingSavesInOrder() {
        QList<int> written;
        {
            SaveQueue queue(nullptr);
            for (const int file : {1, 2, 3}) {
                queue.add("file", [&written, file](Monitor&) {
                    throwIfCanceled();
                    written << file;
                });
            }
        }
        QCOMPARE(written, (QList{1, 2, 3}));
    }
};

FACEFACTOR_TEST(save_queue, SaveQueueTest);
#include "save_queue_test.moc"
