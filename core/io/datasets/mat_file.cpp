#include "core/io/datasets/mat_file.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/mat_values.h"
#include "core/io/files/read_limits.h"

#include <QDataStream>
#include <QFile>
#include <QThreadPool>
#include <matio.h>
#include <zlib.h>

#include <cstdlib>
#include <format>
#include <future>

namespace facefactor {
namespace {

using MatVarPointer = std::unique_ptr<matvar_t, void (*)(matvar_t*)>;

/// HDF5 fails on a file that it cannot lock, as on many network file systems, and matio passes it no access properties.
/// This runs before main(), when no other thread can read the environment.
[[maybe_unused]] const int hdf5LockingStatus = setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);

/// matio reports most corruption only in its log, and continues with zeros.
thread_local bool hasMatioError = false;

void recordMatioMessage(int level, char* /*message*/) {
    hasMatioError = hasMatioError || level == MATIO_LOG_LEVEL_ERROR || level == MATIO_LOG_LEVEL_CRITICAL;
}

Error makeCorruptMatError(const std::filesystem::path& path) {
    return Error(std::format("'{}' is cut off or damaged, or is not a MATLAB file.", escapeFileName(path.native())),
                 field::dataset);
}

/// Whether the next `length` bytes are a zlib stream that matches its checksum.
bool isValidZlibStream(QFile& file, qint64 length) {
    constexpr qint64 blockLength = 1 << 16;
    z_stream stream{};
    int status = inflateInit(&stream);
    QByteArray packed;
    std::vector<Bytef> block(blockLength);
    while (status == Z_OK) {
        if (stream.avail_in == 0) {
            packed = file.read(std::min(length, blockLength));
            length -= packed.size();
            stream.next_in = reinterpret_cast<Bytef*>(packed.data());
            stream.avail_in = packed.size();
        }
        stream.next_out = block.data();
        stream.avail_out = block.size();
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

/// Whether a version 5 file is as long as its elements declare, and its compressed elements are valid. matio silently
/// drops a truncated variable, and does not verify checksums.
bool hasValidElements(const std::filesystem::path& path) {
    constexpr qint64 headerLength = 128;
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return false;
    QDataStream stream(&file);
    stream.setByteOrder(file.read(headerLength).endsWith("IM") ? QDataStream::LittleEndian : QDataStream::BigEndian);
    qint64 offset = headerLength;
    while (offset + 8 <= file.size() && file.seek(offset)) {
        quint32 type = 0;
        quint32 length = 0;
        stream >> type >> length;
        if (type == MAT_T_COMPRESSED ? !isValidZlibStream(file, length) : type != MAT_T_MATRIX && length != 0)
            return false;
        offset += qint64{8} + length;
    }
    return offset <= file.size();
}

/// Runs `work` on the open file. matio cannot be interrupted, so it runs on a pool thread that outlives a cancellation;
/// `work` must therefore own all that it uses. The application waits for the pool before it exits.
template <typename Work>
auto runOnMatFile(const std::filesystem::path& path, const Work& work) {
    using Result = std::invoke_result_t<Work, mat_t*>;
    const auto task = std::make_shared<std::packaged_task<Result()>>([path, work] {
        static std::mutex matioMutex;
        const std::scoped_lock lock(matioMutex);
        Mat_LogInitFunc("matio", recordMatioMessage);
        hasMatioError = false;
        const std::unique_ptr<mat_t, int (*)(mat_t*)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY), Mat_Close);
        if (!file)
            throw makeCorruptMatError(path);
        return work(file.get());
    });
    auto result = task->get_future();
    QThreadPool::globalInstance()->start([task] { (*task)(); });
    while (result.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready)
        throwIfCanceled();
    return result.get();
}

MatVarPointer readVariable(mat_t* file, const std::filesystem::path& path, const std::string& name) {
    hasMatioError = false;
    MatVarPointer content(Mat_VarRead(file, name.c_str()), Mat_VarFree);
    if (!content || content->data == nullptr || hasMatioError)
        throw makeCorruptMatError(path);
    return content;
}

template <typename Convert>
auto makeLazyReader(const std::filesystem::path& path, const MatVariable& variable, Convert convert) {
    return [=] {
        variable.checkSizeLimit();
        return runOnMatFile(path, [=](mat_t* file) { return convert(*readVariable(file, path, variable.name)); });
    };
}

Index countNestedValues(const matvar_t& stored) {
    Index count = describeMatVariable(stored).getValueCount();
    for (const matvar_t* child : getChildren(stored))
        count = std::min(count + (child != nullptr ? countNestedValues(*child) : 0), limit::matrixValues + 1);
    return count;
}

MatVariables expandVariable(mat_t* file, const std::filesystem::path& path, const matvar_t& stored) {
    MatVariable variable = describeMatVariable(stored);
    // Only reading gives the true shape of a version 4 sparse matrix.
    if (!getChildren(stored).empty() || (stored.class_type == MAT_C_SPARSE && Mat_GetVersion(file) == MAT_FT_MAT4)) {
        hasMatioError = false;
        const MatVarPointer content(
            countNestedValues(stored) <= limit::matrixValues ? Mat_VarRead(file, stored.name) : nullptr, Mat_VarFree);
        // Not an error: it may be an unrelated struct that contains a function handle or an object.
        if (content && !hasMatioError)
            return unpackVariable(variable.name, *content);
        variable.kind = MatVariable::Kind::Other;
        return {variable};
    }
    const MatVariable header = variable;
    variable.readFloats = makeLazyReader(path, header, readDenseMatrix<float>);
    variable.readDoubles = makeLazyReader(path, header, readDenseMatrix<double>);
    variable.readStrings = makeLazyReader(path, header, readCharacterRows);
    // A character matrix is one string per row, whatever its width.
    if (variable.kind == MatVariable::Kind::String)
        variable.shape = {variable.shape.front(), 1};
    return {variable};
}

} // namespace

MatVariables listMatVariables(const std::filesystem::path& path) {
    return runOnMatFile(path, [path](mat_t* file) {
        if (Mat_GetVersion(file) == MAT_FT_MAT5 && !hasValidElements(path))
            throw makeCorruptMatError(path);
        std::vector<MatVarPointer> headers;
        while (MatVarPointer stored{Mat_VarReadNextInfo(file), Mat_VarFree})
            headers.push_back(std::move(stored));
        const bool hadError = hasMatioError;
        MatVariables variables;
        for (const MatVarPointer& stored : headers) {
            if (stored->name != nullptr && *stored->name != '\0')
                variables.append_range(expandVariable(file, path, *stored));
            else if (stored->class_type == MAT_C_OPAQUE)
                variables.push_back({"unnamed", MatVariable::Kind::Object, {1, 1}});
        }
        if (variables.empty() && hadError)
            throw makeCorruptMatError(path);
        return variables;
    });
}

} // namespace facefactor
