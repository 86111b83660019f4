#pragma once

#include <functional>
#include <stop_token>

namespace facefactor {

/// Thrown to unwind canceled work. It does not derive from std::exception, so no handler reports it as a failure.
struct OperationCanceled {};

/// Installs `token` as the calling thread's stop token while the scope exists, so that numeric routines need no token
/// parameter. Work under an empty token cannot be canceled.
class CancellationScope {
public:
    explicit CancellationScope(std::stop_token token);
    ~CancellationScope();
    CancellationScope(const CancellationScope&) = delete;
    CancellationScope& operator=(const CancellationScope&) = delete;

    static const std::stop_token& getCurrentToken();

private:
    std::stop_token previous_;
};

/// While the scope exists, `throwIfCanceled` first calls `poll` on this thread only. It serves a caller that cannot be
/// notified by another thread, such as an interpreter whose signal handlers run on its main thread.
class CancellationPollScope {
public:
    explicit CancellationPollScope(std::function<void()> poll);
    ~CancellationPollScope();
    CancellationPollScope(const CancellationPollScope&) = delete;
    CancellationPollScope& operator=(const CancellationPollScope&) = delete;

private:
    std::function<void()> poll_;
    const std::function<void()>* previous_;
};

/// Throws OperationCanceled if a stop was requested on the calling thread's token.
void throwIfCanceled();

} // namespace facefactor
