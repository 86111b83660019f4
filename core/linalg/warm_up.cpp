#include "core/linalg/warm_up.h"

#include "core/base/parallel.h"
#include "core/linalg/product.h"

namespace facefactor {

std::jthread startProductWarmUp() {
    if (getThreadCount() == 1)
        return {};
    return std::jthread([] {
        const Matrix square = Matrix::Ones(64, 64);
        multiply(square, square);
    });
}

} // namespace facefactor
