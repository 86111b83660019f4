#include "core/base/cancellation.h"

#include <utility>

namespace facefactor {
namespace {
thread_local std::stop_token activeToken;
thread_local const std::function<void()>* activePoll = nullptr;
} // namespace

CancellationScope::CancellationScope(std::stop_token token) : previous_(std::exchange(activeToken, std::move(token))) {}

CancellationScope::~CancellationScope() {
    activeToken = std::move(previous_);
}

const std::stop_token& CancellationScope::getCurrentToken() {
    return activeToken;
}

CancellationPollScope::CancellationPollScope(std::function<void()> poll)
    : poll_(std::move(poll)), previous_(std::exchange(activePoll, &poll_)) {}

CancellationPollScope::~CancellationPollScope() {
    activePoll = previous_;
}

void throwIfCanceled() {
    if (activePoll != nullptr)
        (*activePoll)();
    if (activeToken.stop_requested())
        throw OperationCanceled{};
}

} // namespace facefactor
