#include "core/base/cancellation.h"
#include "core/base/control_group.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/parameters.h"
#include "core/base/random.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

#include <fstream>
#include <thread>

namespace facefactor {

class BaseTest : public QObject {
    Q_OBJECT

    enum class Speed { Fast, Paper };
    static constexpr Parameter<Auto<int>> rank{"rank", "Rank", autoValue, {1, 100}};
    static constexpr Parameter<double> width{"t", "t", "0.5"};
    static constexpr Parameter<Speed> solver{"solver", "Solver", "fast", "fast, paper"};

    static ParameterSpecs makeSpecs() { return {rank, width, solver}; }

private slots:
    void sortsNamesNaturally() {
        Strings names{"s10/1", "S3/1", "s2/10", "s2/9", "s2 b/1"};
        std::ranges::sort(names, naturalLess);
        QCOMPARE(names, (Strings{"s2/9", "s2/10", "s2 b/1", "S3/1", "s10/1"}));
    }

    void parametersParseUserInput() {
        const Parameters parameters(makeSpecs(), {{"t", " 1e3 "}, {"solver", "Paper"}});
        QCOMPARE(parameters[width], 1000.0);
        QCOMPARE(parameters[rank], std::nullopt);
        QVERIFY(parameters[solver] == Speed::Paper);
    }

    void parameterErrorsNameFieldValueAndRule() {
        const auto getValidationError = [](const Settings& settings) {
            return test::captureError([&] { return Parameters(makeSpecs(), settings); });
        };
        QCOMPARE(getValidationError({{"rank", "2.5"}}).getField(), "rank");
        VERIFY_CONTAINS(getValidationError({{"rank", "0"}}).what(), "'0', but must be a whole number from 1 to 100");
        VERIFY_CONTAINS(getValidationError({{"t", "0,5"}}).what(), "decimal point");
        VERIFY_CONTAINS(getValidationError({{"t", "nan"}}).what(), "a number");
        VERIFY_CONTAINS(getValidationError({{"rnak", "3"}}).what(), "rank, t, solver");
    }

    void numbersFormatInShortestForm() {
        QCOMPARE(joinNumbers(std::vector{0.0001, 0.00001, 100000.0, 1e16, 0.1, 0.0, -2.5}, " "),
                 "0.0001 1e-05 100000 1e+16 0.1 0 -2.5");
        QCOMPARE(toText(0.1F), "0.1");
    }

    void nestedParallelForUsesIdleThreads() {
        if (getThreadCount() < 2)
            QSKIP("This needs two cores.");
        // Each inner call waits for the other, so both finish only if they run on two threads.
        std::atomic<int> startedCount = 0;
        std::atomic<int> concurrentCount = 0;
        parallelFor(2, [&](Index outer) {
            parallelFor(outer == 0 ? 2 : 0, [&](Index) {
                ++startedCount;
                for (int wait = 0; wait < 20000 && startedCount < 2; ++wait)
                    std::this_thread::sleep_for(std::chrono::milliseconds(1));
                concurrentCount += startedCount == 2 ? 1 : 0;
            });
        });
        QCOMPARE(concurrentCount.load(), 2);
    }

    void cgroupLimitIsMinimumOverHierarchy() {
        const QTemporaryDir temporary;
        const std::filesystem::path root = temporary.path().toStdString();
        const auto writeFile = [&](const char* name, const char* text) {
            std::filesystem::create_directories((root / name).parent_path());
            std::ofstream(root / name) << text << '\n';
        };
        writeFile("jobs/memory.max", "4000");
        writeFile("jobs/7/memory.max", "max");
        writeFile("memory/slurm/memory.limit_in_bytes", "3000");
        writeFile("new", "0::/jobs/7");
        writeFile("old", "5:cpu,cpuacct:/jobs\n4:memory:/slurm/9");
        writeFile("free", "0::/");
        QCOMPARE(readCgroupMemoryLimit(root / "new", root), 4000.0);
        QCOMPARE(readCgroupMemoryLimit(root / "old", root), 3000.0);
        QVERIFY(std::isinf(readCgroupMemoryLimit(root / "free", root)));

        writeFile("jobs/cpu.max", "150000 100000");
        writeFile("jobs/7/cpu.max", "max 100000");
        writeFile("cpu/cpu.cfs_quota_us", "-1");
        writeFile("cpu/cpu.cfs_period_us", "100000");
        writeFile("cpu/jobs/cpu.cfs_quota_us", "200000");
        writeFile("cpu/jobs/cpu.cfs_period_us", "50000");
        QCOMPARE(readCpuQuota(root / "new", root), 1.5);
        QCOMPARE(readCpuQuota(root / "old", root), 4.0);
        QVERIFY(std::isinf(readCpuQuota(root / "free", root)));
    }

    void randomMatchesPublishedSplitMix() {
        Random random(1234567);
        QCOMPARE(random.next(), std::uint64_t{6457827717110365317U});
        QCOMPARE(random.next(), std::uint64_t{3203168211198807973U});
    }

    void parallelForPropagatesErrorsAndCancellation() {
        const auto failure = test::captureError([] {
            parallelFor(100, [](Index i) {
                if (i == 40)
                    throw Error("forty");
            });
        });
        VERIFY_CONTAINS(failure.what(), "forty");
        std::stop_source stop;
        const CancellationScope scope(stop.get_token());
        std::atomic<int> calls{0};
        const auto requestCancel = [&](Index) {
            stop.request_stop();
            ++calls;
        };
        QVERIFY_THROWS_EXCEPTION(OperationCanceled, parallelFor(1000, requestCancel));
        QVERIFY(calls <= getThreadCount());
    }
};

FACEFACTOR_TEST(base, BaseTest);

} // namespace facefactor

#include "base_test.moc"
