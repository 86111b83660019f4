#pragma once

#include "core/base/parameters.h"
#include "core/io/files/atomic_file.h"

#include <QCommandLineParser>

#include <filesystem>
#include <stdexcept>

namespace facefactor::cli {

/// An invalid command line. The program exits with status 2.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

using Options = QList<QCommandLineOption>;

/// `--force`: allows an output to overwrite an input or a file of another type.
QCommandLineOption makeForceOption();

/// The options and operands that follow the command name. The getters throw a UsageError for a malformed value, and
/// return nullopt for an option that is not set.
class Arguments {
public:
    explicit Arguments(const QCommandLineParser& parser) : parser_(parser) {}

    [[nodiscard]] QStringList getOperands() const { return parser_.positionalArguments().mid(1); }
    [[nodiscard]] bool isSet(const char* option) const { return parser_.isSet(option); }
    [[nodiscard]] std::optional<std::string> getString(const char* option) const;
    /// All values of a repeatable option.
    [[nodiscard]] Strings getStrings(const char* option) const;
    /// All values of the option, split at commas, without empty items.
    [[nodiscard]] Strings getList(const char* option) const;
    [[nodiscard]] std::optional<int> getInteger(const char* option, Bounds bounds) const;
    [[nodiscard]] std::optional<double> getReal(const char* option, Bounds bounds) const;
    [[nodiscard]] std::optional<ImageSize> getSize(const char* option) const;
    /// The path given for the required `option`. Throws unless it is writable and, without --force, overwrites neither
    /// an input nor a file whose type is not `kind`.
    [[nodiscard]] std::filesystem::path getOutputPath(const FileType& kind, const char* option = "output") const;
    /// Throws a UsageError if one of `options` is set but `parentOption`, on which they depend, is not.
    void requireParentOption(const Options& options, const char* parentOption) const;
    /// Throws a UsageError if a single-valued option is repeated with different values.
    void rejectRepeatedOptions(const Options& options) const;

private:
    [[nodiscard]] std::optional<double> getNumber(const char* option, ParameterType type, Bounds bounds) const;

    const QCommandLineParser& parser_;
};

} // namespace facefactor::cli
