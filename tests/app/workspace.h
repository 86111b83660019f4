#pragma once

#include "core/data/demo_faces.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>

namespace facefactor::test {

struct ProcessResult {
    /// -1 if the process crashed.
    int exitCode;
    std::string standardOutput;
    std::string standardError;

    /// Null unless standard output is exactly one JSON document.
    [[nodiscard]] QJsonDocument parseJson() const {
        return QJsonDocument::fromJson(QByteArray::fromStdString(standardOutput));
    }
};

/// A temporary working directory for running the built programs.
class Workspace {
public:
    [[nodiscard]] QString getPath(const QString& name) const { return directory_.filePath(name); }
    void writeFile(const QString& name, const QByteArray& bytes) const;
    [[nodiscard]] QByteArray readFile(const QString& name) const;
    /// Writes demo faces as `directory`/PERSON/1.pgm, 2.pgm, ...
    void writeFaces(const QString& directory, const QStringList& people, int imagesPerPerson) const;

    /// Runs facefactor-cli. `line` is split at spaces, except within double quotes.
    [[nodiscard]] ProcessResult runCli(const QString& line) const;
    [[nodiscard]] ProcessResult runProgram(const QString& program, const QStringList& arguments) const;

private:
    QTemporaryDir directory_;
};

} // namespace facefactor::test

#define VERIFY_DONE(outcome)                                                                                           \
    do {                                                                                                               \
        const facefactor::test::ProcessResult& ended = (outcome);                                                      \
        QVERIFY2(ended.exitCode == 0, ended.standardError.c_str());                                                    \
    } while (false)
