#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>

namespace facefactor {

class PythonTest : public QObject {
    Q_OBJECT

private slots:
    void pythonReadsModelAndExport() {
        const QString python = qEnvironmentVariable("FACEFACTOR_PYTHON");
        if (python.isEmpty()) {
            test::markFaceDataMissing();
            QSKIP("Set FACEFACTOR_PYTHON to a Python with NumPy, SciPy and Pillow.");
        }
        const test::Workspace workspace;
        workspace.writeFaces("faces", {"Ana", "José Núñez", "Zoë", "𠮷田"}, 3);
        VERIFY_DONE(workspace.runCli("train faces --method nmf --set rank=5 --preprocess none -o model.ffmodel"));
        VERIFY_DONE(workspace.runCli("export model.ffmodel -o résumé.mat"));
        VERIFY_DONE(workspace.runProgram(python, {QDir().absoluteFilePath("tests/app/read_with_python.py"),
                                                  "model.ffmodel", "résumé.mat", "faces"}));

        VERIFY_DONE(workspace.runCli("enroll model.ffmodel 😀 faces/Ana/1.pgm faces/Ana/2.pgm"));
        VERIFY_DONE(workspace.runCli("enroll model.ffmodel Zoë --remove"));
        VERIFY_DONE(workspace.runCli("export model.ffmodel -o changed.mat"));
        VERIFY_DONE(workspace.runProgram(
            python, {QDir().absoluteFilePath("tests/app/check_changed_export.py"), "résumé.mat", "changed.mat"}));
    }

    void cliReadsPythonMatrixLayouts() {
        const QString python = qEnvironmentVariable("FACEFACTOR_PYTHON");
        if (python.isEmpty())
            QSKIP("Set FACEFACTOR_PYTHON to a Python with NumPy, SciPy and Pillow.");
        const test::Workspace workspace;
        workspace.writeFaces("faces", {"1", "2", "3", "4", "5", "6"}, 5);
        VERIFY_DONE(workspace.runProgram(
            python, {QDir().absoluteFilePath("tests/app/matrix_layouts.py"), FACEFACTOR_CLI, "faces"}));
    }
};

FACEFACTOR_TEST(python, PythonTest);

} // namespace facefactor

#include "python_test.moc"
