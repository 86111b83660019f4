#pragma once

#include "core/base/error.h"

#include <expected>
#include <type_traits>

namespace facefactor {

/// Returns the result of `work`, or the Error that it throws. Other exceptions propagate.
template <class Work>
std::expected<std::invoke_result_t<Work>, Error> tryInvoke(const Work& work) {
    try {
        if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
            work();
            return {};
        } else {
            return work();
        }
    } catch (const Error& error) {
        return std::unexpected(error);
    }
}

} // namespace facefactor
