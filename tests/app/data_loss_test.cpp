#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>
#include <QProcess>
#include <QScopeGuard>
#include <sys/stat.h>

namespace facefactor::test {

/// No command may destroy a user's file or a concurrent command's output.
class DataLossTest : public QObject {
    Q_OBJECT

    Workspace workspace_;

    void writeExperiment(const QByteArray& ranks, const QByteArray& dataset = "faces") const {
        workspace_.writeFile("a.toml", "dataset.path = '" + dataset +
                                           "'\nprotocol = { train-per-person = 2, repeats = 2 }\n"
                                           "method = [{ id = 'pca' }]\nsweep = [{ key = 'rank', values = [" +
                                           ranks + "] }]\n");
    }

    [[nodiscard]] QString listFiles(const QString& directory) const {
        return QDir(workspace_.getPath(directory)).entryList(QDir::Files | QDir::Hidden).join(' ');
    }

    void startCli(QProcess& process, const QString& line) const {
        process.setWorkingDirectory(workspace_.getPath(""));
        process.setReadChannel(QProcess::StandardError);
        process.start(FACEFACTOR_CLI, QProcess::splitCommand(line));
    }

    static std::string waitForErrorLine(QProcess& process) {
        while (!process.canReadLine() && process.waitForReadyRead(60'000)) {
        }
        const std::string line = process.readLine().toStdString();
        return line.starts_with("Guessed:") ? waitForErrorLine(process) : line;
    }

    [[nodiscard]] int getMode(const QString& name) const {
        return static_cast<int>(status(toPath(workspace_.getPath(name))).permissions());
    }

    void setMode(const QString& name, int mode) const {
        permissions(toPath(workspace_.getPath(name)), static_cast<std::filesystem::perms>(mode));
    }

private slots:
    void initTestCase() {
        workspace_.writeFaces("faces", {"a", "b", "c"}, 4);
        writeExperiment("2");
        VERIFY_DONE(workspace_.runCli("train faces --method pca -o model"));
    }

    void concurrentEnrollmentsAreAllSaved() {
        workspace_.writeFile("shared/model", workspace_.readFile("model"));
        QVERIFY(QFile::link("shared/model", workspace_.getPath("link")));
        std::array<QProcess, 6> commands;
        for (int i = 0; QProcess& command : commands) {
            command.setWorkingDirectory(workspace_.getPath(""));
            command.start(FACEFACTOR_CLI, {"enroll", i % 2 == 0 ? "link" : "shared/model",
                                           i == 0 ? "a" : QString::number(i), i == 0 ? "--remove" : "faces/a/1.pgm"});
            ++i;
        }
        for (QProcess& command : commands)
            QVERIFY(command.waitForFinished(-1) && command.exitCode() == 0);
        QStringList people = workspace_.runCli("enroll shared/model b --rename B --json")
                                 .parseJson()["people"]
                                 .toVariant()
                                 .toStringList();
        people.sort();
        QCOMPARE(people.join(""), "12345Bc");
        QCOMPARE(listFiles("shared"), "model");
    }

    void outputOverwritesOnlySameFileType_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("file");
        QTest::newRow("train") << "train faces --method pca -o t.ffmodel" << "t.ffmodel";
        QTest::newRow("enroll") << "enroll model X faces/a/1.pgm -o p.pgm" << "p.pgm";
        QTest::newRow("export") << "export model -o faces.mat" << "faces.mat";
        QTest::newRow("slurm") << "run a.toml -o job --slurm 2" << "job/slurm.sh";
        for (const char* name : {"results.csv", "results.tex", "results.md", "report.html", "experiment.toml",
                                 "scores/cell1-split2.csv", "scores/cell1-settings.txt", "factors/cell1.mat"})
            QTest::newRow(name) << "run a.toml -o own --scores --factors" << QString("own/") + name;
    }

    void outputOverwritesOnlySameFileType() {
        QFETCH(QString, line);
        QFETCH(QString, file);
        workspace_.writeFile(file, "mine");
        VERIFY_CONTAINS(workspace_.runCli(line).standardError, "--force");
        QCOMPARE(workspace_.readFile(file), "mine");

        QVERIFY(QFile::remove(workspace_.getPath(file)) && mkfifo(toPath(workspace_.getPath(file)).c_str(), 0600) == 0);
        VERIFY_CONTAINS(workspace_.runCli(line + " --force").standardError, "a pipe or a device");
        QVERIFY(is_fifo(toPath(workspace_.getPath(file))) && QFile::remove(workspace_.getPath(file)));

        workspace_.writeFile(file, "mine");
        VERIFY_DONE(workspace_.runCli(line + " --force"));
        QVERIFY(workspace_.readFile(file) != "mine");
        VERIFY_DONE(workspace_.runCli(line));
    }

    void csvOutputsOfDifferentTypesAreNotOverwritten() {
        const QStringList commands{"recognize model faces/a/1.pgm", "recognize model faces/a/1.pgm --attendance",
                                   "cluster faces --method pca --clusters 3",
                                   "evaluate faces --method pca --train-first 2"};
        for (const QString& first : commands) {
            VERIFY_DONE(workspace_.runCli(first + " --csv list.csv --force"));
            const QByteArray list = workspace_.readFile("list.csv");
            for (const QString& second : commands) {
                const ProcessResult processResult = workspace_.runCli(second + " --csv list.csv");
                QCOMPARE(processResult.exitCode, first == second ? 0 : 1);
                QCOMPARE(processResult.standardError.contains("--force"), first != second);
                QCOMPARE(workspace_.readFile("list.csv"), list);
            }
        }
    }

    void faceFilesInheritSourcePermissions() {
        const mode_t previousMask = umask(022);
        const auto restoreMask = qScopeGuard([&] { umask(previousMask); });
        workspace_.writeFile("source", workspace_.readFile("model"));
        // From the second round on, each output replaces a more readable file.
        for (const int mode : {0644, 0640, 0600}) {
            setMode("source", mode);
            for (const char* line : {"enroll source a --rename A -o copy.ffmodel", "export source -o copy.mat",
                                     "figure source --of bases -o copy.svg"}) {
                VERIFY_DONE(workspace_.runCli(line));
                QCOMPARE(getMode(QString(line).section(' ', -1)), mode);
            }
        }
        workspace_.writeFaces("private", {"a", "b"}, 3);
        setMode("private/b/2.pgm", 0600);
        VERIFY_DONE(workspace_.runCli("train private --method pca -o from_image"));
        QCOMPARE(getMode("from_image"), 0600);
        setMode("private/b/2.pgm", 0644);
        setMode("private", 0700);
        VERIFY_DONE(workspace_.runCli(
            "evaluate private --method pca --train-first 2 --export-splits private_splits --with-images"));
        QCOMPARE(getMode("private_splits/split1.mat"), 0600);
    }

    void lockWaitReportsOwnerProcess() {
        QVERIFY(QDir().mkpath(workspace_.getPath("locked")));
        QString lockName;
        {
            const FileLock lock(toPath(workspace_.getPath("locked/model")), {});
            lockName = "locked/" + listFiles("locked");
        }
        workspace_.writeFile(lockName, "4242\nfacefactor-cli\nnode17\n");
        QProcess train;
        startCli(train, "train faces --method pca -q -o locked/model");
        const std::string warning = waitForErrorLine(train);
        VERIFY_CONTAINS(warning, lockName.toStdString());
        VERIFY_CONTAINS(warning, "process 4242 (facefactor-cli) on the host 'node17'");
        QVERIFY(QFile::remove(workspace_.getPath(lockName)));
        QVERIFY(train.waitForFinished() && train.exitCode() == 0);
        QCOMPARE(listFiles("locked"), "model");
    }

    void concurrentExperimentsAreSerialized() {
        workspace_.writeFile("block.sh", "touch started\nuntil [ -e released ]; do sleep 0.05; done\n");
        workspace_.writeFile("first.toml", "dataset.path = 'faces'\nprotocol.train-first = 2\n"
                                           "method = [{ id = 'external', set = { command = 'sh block.sh' } }]\n");
        QProcess first;
        QProcess second;
        startCli(first, "run first.toml -o turns --allow-commands");
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(workspace_.getPath("started")), 60'000);
        startCli(second, "run a.toml -q -o turns");
        VERIFY_CONTAINS(waitForErrorLine(second), "held by process " + std::to_string(first.processId()));
        QVERIFY(workspace_.readFile("turns/cells/plan.json").contains("block.sh"));
        workspace_.writeFile("released", "");
        QVERIFY(first.waitForFinished() && second.waitForFinished() && second.exitCode() == 0);
        for (const char* name : {"turns/experiment.toml", "turns/cells/plan.json", "turns/results.csv"})
            QVERIFY2(workspace_.readFile(name).contains("pca") && !workspace_.readFile(name).contains("block.sh"),
                     name);
    }

    void runNeverOverwritesItsInput() {
        VERIFY_DONE(workspace_.runCli("train faces --method none -o pixels"));
        QVERIFY(QDir().mkpath(workspace_.getPath("in/factors")));
        VERIFY_DONE(workspace_.runCli("export pixels -o in/factors/cell1.mat"));
        const QByteArray before = workspace_.readFile("in/factors/cell1.mat");
        const QString line = "run a.toml --dataset in/factors/cell1.mat -o in";
        VERIFY_CONTAINS(workspace_.runCli(line + " --factors").standardError, "this command's input");
        VERIFY_DONE(workspace_.runCli(line));
        QCOMPARE(workspace_.readFile("in/factors/cell1.mat"), before);
    }

    void runRemovesStaleScoreFiles() {
        writeExperiment("2, 3, 4");
        VERIFY_DONE(workspace_.runCli("run a.toml -o out --scores --factors"));
        workspace_.writeFile("out/scores/cell9.csv", "mine");
        VERIFY_DONE(workspace_.runCli("run a.toml -o out"));
        QCOMPARE(listFiles("out/factors"), "cell1.mat cell2.mat cell3.mat");
        QVERIFY(QFile::rename(workspace_.getPath("out/scores/cell9.csv"), workspace_.getPath("out/scores/notes.csv")));
        writeExperiment("4");
        VERIFY_DONE(workspace_.runCli("run a.toml -o out --scores"));
        QCOMPARE(listFiles("out/scores"), "cell1-settings.txt cell1-split1.csv cell1-split2.csv notes.csv");
        QCOMPARE(listFiles("out/factors"), "");
    }

    void cellsFromOtherBuildAreReportedButNotReused() {
        std::filesystem::copy("tests/stored/0.1.0", toPath(workspace_.getPath("old")),
                              std::filesystem::copy_options::recursive);
        const QByteArray table = workspace_.readFile("old/results/results.csv");
        const QString line = "run old/results/experiment.toml -o old/results --json";
        QVERIFY(QFile::remove(workspace_.getPath("old/results/results.csv")));
        VERIFY_DONE(workspace_.runCli(line + " --stored --scores"));
        for (const QByteArray& row : table.split('\n').mid(1, 2))
            QVERIFY(workspace_.readFile("old/results/results.csv").contains(row.mid(row.indexOf(",faces,"))));
        QCOMPARE(workspace_.runCli(line).parseJson()["computed"].toInt(), 2);
        QCOMPARE(workspace_.runCli(line).parseJson()["computed"].toInt(), 0);

        // Simulates a directory written by a build with another version and another default solver.
        workspace_.writeFile("old/results/cells/plan.json", workspace_.readFile("old/results/cells/plan.json")
                                                                .replace("release\":\"", "release\":\"9")
                                                                .replace("fast", "paper"));
        const QJsonDocument shown = workspace_.runCli(line + " --stored").parseJson();
        QVERIFY(shown["version"].toString().startsWith('9') && shown["left"] == 0);
        QVERIFY(shown["cells"][1]["settings"].toString().contains("solver=paper"));
    }

    void slurmArrayRespectsTaskLimit() {
        QByteArrayList ranks;
        for (int rank = 1; rank <= 1200; ++rank)
            ranks << QByteArray::number(rank);
        writeExperiment(ranks.join(','));
        QCOMPARE(workspace_.runCli("run a.toml -o array --slurm 1200 --json").parseJson()["tasks"].toInt(), 1000);
        QVERIFY(workspace_.readFile("array/slurm.sh").contains("--array=1-1000\n") &&
                workspace_.readFile("array/slurm.sh").contains("ID/1000\""));
    }

    void latexTablesAreAscii() {
        workspace_.writeFile("b.toml",
                             "title = '吉田 Zoë'\ndataset.path = 'faces'\nprotocol.train-first = 2\nmethod = [{ id = "
                             "'pca', label = 'λ≤1' }]\n");
        VERIFY_DONE(workspace_.runCli("run b.toml -o latex"));
        const std::string table = workspace_.readFile("latex/results.tex").toStdString();
        VERIFY_CONTAINS(table, "\n$\\lambda$$\\leq$1 ");
        VERIFY_CONTAINS(table, "{\\unicodeletter{5409}\\unicodeletter{7530} Zo\\\"{e}: ");
    }
};

FACEFACTOR_TEST(data_loss, DataLossTest);

} // namespace facefactor::test

#include "data_loss_test.moc"
