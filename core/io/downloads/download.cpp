#include "core/io/downloads/download.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"

#include <QDateTime>
#include <QDir>
#include <QEventLoop>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QTemporaryDir>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <expected>
#include <format>
#include <mutex>
#include <optional>

namespace facefactor {
namespace {

bool isFileInstalled(const Download& download, const DownloadFile& file) {
    return file.isValid(download.directory / file.name);
}

/// Returns false, and installs nothing, if `bytes` fail validation.
bool installIfValid(const Download& download, const DownloadFile& file, const QByteArray& bytes) {
    QDir().mkpath(fromPath(download.directory));
    const QTemporaryDir staging(fromPath(download.directory / "download-XXXXXX"));
    if (!staging.isValid())
        throw Error(std::format("Nothing can be saved in '{}': {}.", download.directory.string(),
                                staging.errorString().toStdString()));
    const std::filesystem::path staged = toPath(staging.path()) / file.name;
    writeText(staged, {bytes.constData(), static_cast<std::size_t>(bytes.size())});
    if (!file.isValid(staged))
        return false;
    throwIfCanceled();
    std::filesystem::rename(staged, download.directory / file.name);
    return true;
}

/// Names a proxy variable that Qt ignores, and the form that it reads; empty if there is none. It omits the values,
/// which may hold a password.
std::string describeIgnoredProxy() {
    for (const char* name : {"https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"}) {
        if (const QByteArray value = qgetenv(name); !value.isEmpty())
            return value.contains("://")
                       ? ""
                       : std::format(" {0} is ignored, since it has no scheme. Set {0}=http://HOST:PORT.", name);
    }
    for (const char* name : {"all_proxy", "ALL_PROXY"}) {
        if (!qEnvironmentVariableIsEmpty(name))
            return std::format(" {} is ignored. Set https_proxy=http://HOST:PORT.", name);
    }
    return {};
}

/// How long a rate-limiting or overloaded server asks us to wait; none for any other reply.
std::optional<std::chrono::seconds> parseRetryDelay(const QNetworkReply& reply) {
    constexpr int tooManyRequests = 429;
    constexpr int serviceUnavailable = 503;
    constexpr std::chrono::seconds defaultDelay{2};
    const int status = reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    const QString header = QString::fromLatin1(reply.rawHeader("Retry-After"));
    if (status != tooManyRequests && (status != serviceUnavailable || header.isEmpty()))
        return std::nullopt;
    bool isNumber = false;
    if (const uint seconds = header.toUInt(&isNumber); isNumber)
        return std::chrono::seconds(seconds);
    const QDateTime date = QDateTime::fromString(QString(header).replace("GMT", "+0000"), Qt::RFC2822Date);
    if (!date.isValid())
        return defaultDelay;
    const std::chrono::milliseconds remaining(std::max<qint64>(QDateTime::currentDateTimeUtc().msecsTo(date), 0));
    return std::chrono::ceil<std::chrono::seconds>(remaining);
}

void sleepUnlessCanceled(std::chrono::seconds duration) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, CancellationScope::getCurrentToken(), duration, [] { return false; });
    throwIfCanceled();
}

/// The file's bytes, or the delay after which the server allows another request.
std::expected<QByteArray, std::chrono::seconds> requestFile(const DownloadFile& file, int transferTimeoutMs,
                                                            const std::function<void(qint64)>& reportProgress) {
    QEventLoop loop;
    QNetworkAccessManager network;
    QNetworkRequest request(file.url);
    request.setTransferTimeout(transferTimeoutMs);
    const std::unique_ptr<QNetworkReply> reply(network.get(request));
    const auto isTooLong = [&] {
        return std::max(reply->bytesAvailable(), reply->header(QNetworkRequest::ContentLengthHeader).toLongLong()) >
               file.maxBytes;
    };
    QObject::connect(reply.get(), &QNetworkReply::finished, &loop, &QEventLoop::quit);
    QObject::connect(reply.get(), &QNetworkReply::readyRead, &loop,
                     [&] { isTooLong() ? loop.quit() : reportProgress(reply->bytesAvailable()); });
    const std::stop_callback onCancel(CancellationScope::getCurrentToken(),
                                      [&] { QMetaObject::invokeMethod(&loop, "quit", Qt::QueuedConnection); });
    loop.exec();
    throwIfCanceled();
    if (const auto delay = parseRetryDelay(*reply))
        return std::unexpected(*delay);
    // Qt reports its own timeout as a cancellation.
    if (reply->error() != QNetworkReply::NoError)
        throw Error(std::format("The download failed: {}.{}",
                                reply->error() == QNetworkReply::OperationCanceledError
                                    ? "the server stopped answering"
                                    : reply->errorString().toStdString(),
                                describeIgnoredProxy()));
    if (isTooLong())
        throw Error(std::format("What the server offers is larger than {}, so the download was stopped.", file.name));
    return reply->readAll();
}

QByteArray requestFileWithRetries(const DownloadFile& file, int transferTimeoutMs,
                                  const std::function<void(qint64)>& reportProgress,
                                  const std::function<void(std::chrono::seconds)>& reportDelay) {
    constexpr int maxAttempts = 5;
    constexpr std::chrono::seconds maxDelay{120};
    for (int attempt = 1;; ++attempt) {
        const auto bytes = requestFile(file, transferTimeoutMs, reportProgress);
        if (bytes)
            return *bytes;
        const std::chrono::seconds delay = bytes.error();
        if (attempt == maxAttempts || delay > maxDelay)
            throw Error(std::format("The download failed: the server limits requests for {}. Try again in {} s.",
                                    file.name, delay.count()));
        reportDelay(delay);
        sleepUnlessCanceled(delay);
    }
}

} // namespace

bool isInstalled(const Download& download) {
    return std::ranges::all_of(download.files,
                               [&](const DownloadFile& file) { return isFileInstalled(download, file); });
}

void downloadFiles(const Download& download, Monitor& monitor) {
    qint64 total = 0;
    for (const DownloadFile& file : download.files)
        total += file.expectedBytes;
    qint64 done = 0;
    for (const DownloadFile& file : download.files) {
        const auto reportProgress = [&](qint64 received) {
            monitor.onProgress("Downloading " + file.name,
                               static_cast<double>(done + std::min(received, file.expectedBytes)) /
                                   static_cast<double>(total));
        };
        const auto reportDelay = [&](std::chrono::seconds delay) {
            monitor.onProgress(std::format("Waiting {} s, as the server asks", delay.count()),
                               static_cast<double>(done) / static_cast<double>(total));
        };
        if (!isFileInstalled(download, file) &&
            !installIfValid(download, file,
                            requestFileWithRetries(file, download.transferTimeoutMs, reportProgress, reportDelay)))
            throw Error(std::format("What arrived as {} fails its check, so it was not kept. A network that asks you "
                                    "to sign in can cause this.",
                                    file.name));
        done += file.expectedBytes;
    }
}

void installFromDirectory(const Download& download, const std::filesystem::path& directory) {
    for (const DownloadFile& file : download.files) {
        if (isFileInstalled(download, file))
            continue;
        QFile source(directory / file.name);
        if (!source.open(QIODevice::ReadOnly))
            throw Error(std::format("'{}' cannot be opened: {}.", (directory / file.name).string(),
                                    source.errorString().toStdString()));
        if (!installIfValid(download, file, source.read(file.maxBytes + 1)))
            throw Error(std::format("'{}' fails its check: it is damaged, or another file of that name.",
                                    (directory / file.name).string()));
    }
}

} // namespace facefactor
