#include "tests/app/workspace.h"

#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"

#include <QProcess>

namespace facefactor::test {

void Workspace::writeFile(const QString& name, const QByteArray& bytes) const {
    const auto file = toPath(getPath(name));
    std::filesystem::create_directories(file.parent_path());
    writeAtomically(file, [&](QIODevice& device) { device.write(bytes); });
}

QByteArray Workspace::readFile(const QString& name) const {
    QFile file(getPath(name));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

void Workspace::writeFaces(const QString& directory, const QStringList& people, int imagesPerPerson) const {
    const Dataset faces = generateDemoFaces({static_cast<int>(people.size()), imagesPerPerson, {24, 30}});
    std::vector<int> written(people.size());
    for (const auto& sample : faces.samples) {
        const ByteImage rows = sample.image->toByteImage().transpose();
        writeFile(
            QString("%1/%2/%3.pgm").arg(directory, people[sample.person], QString::number(++written[sample.person])),
            "P5 24 30 255\n" + QByteArray(reinterpret_cast<const char*>(rows.data()), rows.size()));
    }
}

ProcessResult Workspace::runCli(const QString& line) const {
    return runProgram(FACEFACTOR_CLI, QProcess::splitCommand(line));
}

ProcessResult Workspace::runProgram(const QString& program, const QStringList& arguments) const {
    QProcess process;
    process.setWorkingDirectory(directory_.path());
    process.start(program, arguments, QIODevice::ReadOnly);
    const bool hasExited = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
    return {hasExited ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

} // namespace facefactor::test
