#include "core/base/cancellation.h"
#include "tests/support/test.h"
#include "ui/jobs/job.h"
#include "ui/jobs/training_feed.h"
#include "ui/widgets/job_bar.h"

#include <QSignalSpy>

#include <thread>

using namespace facefactor;

class JobTest : public QObject {
    Q_OBJECT

private slots:
    void restartDiscardsPreviousResult() {
        Job job(nullptr);
        QList<int> results;
        for (const int value : {1, 2})
            job.start([value](Monitor&) { return value; }, [&](int result) { results << result; });
        QTRY_VERIFY(!job.isRunning());
        QCOMPARE(results, QList{2});
    }

    void failureReportsField() {
        Job job(nullptr);
        QSignalSpy failed(&job, &Job::failed);
        job.start([](Monitor&) -> int { throw Error("Too high.", "rank"); }, [](int) {});
        QVERIFY(failed.wait());
        QCOMPARE(failed.front(), (QVariantList{"Too high.", "rank"}));
    }

    void destructionCancelsAndWaits() {
        auto token = std::make_shared<int>();
        const std::weak_ptr<int> heldByWorker = token;
        {
            Job job(nullptr);
            QSignalSpy progressed(&job, &Job::progressChanged);
            job.start(
                [token = std::move(token)](Monitor& monitor) -> int {
                    for (monitor.onProgress("Spinning", 0.5);; std::this_thread::yield())
                        throwIfCanceled();
                },
                [](int) {});
            QVERIFY(progressed.wait());
        }
        QVERIFY(heldByWorker.expired());
    }

    void restartIsSafeDuringFeedReads() {
        constexpr int rounds = 60;
        constexpr int iterations = 200;
        Job job(nullptr);
        QList<int> finished;
        QList<int> awaited;
        for (int round = 0; round < rounds; ++round) {
            const auto feed = std::make_shared<TrainingFeed>();
            job.start(
                [feed](Monitor& progress) {
                    TrainingFeedMonitor monitor(progress, *feed);
                    monitor.onFitStarted({2, 3});
                    monitor.onStageStarted("main", iterations);
                    for (int i = 0; i <= iterations; ++i, std::this_thread::yield()) {
                        throwIfCanceled();
                        monitor.onProgress("Training", 1.0 * i / iterations);
                        monitor.onIteration(i, {}, []() -> Matrix { return Matrix::Ones(6, 1); });
                    }
                    return monitor.takeHistory(Matrix::Ones(6, 1));
                },
                [&, round](const std::vector<BasisSnapshot>& history) {
                    finished << (history.back().iteration == iterations ? round : -1);
                });
            while (!feed->takeUpdate().bases)
                std::this_thread::yield();
            // Of every three rounds, one is canceled, one is superseded by the next, and one is awaited.
            if (round % 3 == 0) {
                job.cancel();
            } else if (round % 3 == 2) {
                awaited << round;
                QVERIFY(QTest::qWaitFor([&] { return !job.isRunning(); }, 60'000));
            }
        }
        QCOMPARE(finished, awaited);
    }

    void remainingTimeIsExtrapolatedLinearly() {
        QCOMPARE(JobBar::formatRemainingTime(10, 0.25), "about 30 s left");
        QCOMPARE(JobBar::formatRemainingTime(60, 0.1), "about 9 min left");
        QCOMPARE(JobBar::formatRemainingTime(10, 0), "");
    }

    void historyIsBoundedAndSpansAllOfTraining() {
        constexpr int iterations = 5000;
        TrainingFeed feed;
        TrainingFeedMonitor monitor(Monitor::silent(), feed, 8 * 6);
        monitor.onFitStarted({2, 3});
        monitor.onStageStarted("main", iterations);
        int snapshotCount = 0;
        for (int i = 0; i <= iterations; ++i) {
            monitor.onIteration(i, {.loss = 1.0 / (i + 1)}, [&]() -> Matrix {
                ++snapshotCount;
                return Matrix::Constant(6, 1, static_cast<float>(i));
            });
        }
        QVERIFY(snapshotCount < iterations / 10);
        QCOMPARE(feed.takeUpdate().stages.value_or(std::vector<SolverStage>{}).at(0).records.size(),
                 std::size_t{iterations});
        QVERIFY(!feed.takeUpdate().stages);

        const auto history = monitor.takeHistory(Matrix::Constant(6, 1, iterations));
        QCOMPARE(history.size(), 8U);
        QCOMPARE(history.front().iteration, 0);
        QCOMPARE(history.back().iteration, iterations);
        for (const auto& snapshot : history)
            QCOMPARE(snapshot.images(0), static_cast<float>(snapshot.iteration));
    }
};

FACEFACTOR_TEST(job, JobTest);
#include "job_test.moc"
