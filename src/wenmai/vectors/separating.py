"""Linear support vector machines, one for each class against the rest, with the squared hinge loss."""

import warnings

import numpy as np
from threadpoolctl import threadpool_limits

from wenmai.core.arrays import Floats, Ints
from wenmai.vectors.counts import TermMatrix
from wenmai.vectors.neighbours import product_blocks

# A weak intercept lets words outweigh it.
_INTERCEPT_SCALE = 0.1
# So few examples and classes are solved exactly in less time than importing scikit-learn takes.
MOST_SOLVED_EXACTLY, _MOST_WORK = 400, 3_000_000_000
_MOST_STEPS = 30


def support_vector_weights(vectors: TermMatrix, classes: Ints) -> tuple[Floats, Floats]:
    """A row of weights and an intercept for each class from 0. Small classes weigh as much as large ones."""
    is_small = (
        vectors.size <= MOST_SOLVED_EXACTLY and (int(classes.max()) + 1) * vectors.size**3 <= _MOST_WORK
    )
    weights, intercepts = (is_small and _by_newton(vectors, classes)) or _by_liblinear(vectors, classes)
    if len(weights) == 1:  # of two classes, only the second is scored
        return np.vstack((-weights, weights)), np.append(-intercepts, intercepts)
    return weights, intercepts


def _by_liblinear(vectors: TermMatrix, classes: Ints) -> tuple[Floats, Floats]:
    from scipy.sparse import csr_matrix
    from sklearn.svm import LinearSVC

    # The dual solver calls no BLAS, so its sums have one order.
    machine = LinearSVC(
        dual=True, class_weight="balanced", intercept_scaling=_INTERCEPT_SCALE, random_state=0
    )
    rows = vectors.to_sparse()
    with warnings.catch_warnings():
        # Its advice, on one example a class or on contradictory ones, is not for our users.
        warnings.simplefilter("ignore", UserWarning)
        machine.fit(csr_matrix((rows.data, rows.indices, rows.indptr), rows.shape), classes)
    return machine.coef_, machine.intercept_


def _by_newton(vectors: TermMatrix, classes: Ints) -> tuple[Floats, Floats] | None:
    """The optimum that `_by_liblinear` approaches, or None if the steps do not settle."""
    products = np.vstack([block for _, block in product_blocks(vectors.to_sparse())]) + _INTERCEPT_SCALE**2
    sizes = np.bincount(classes)
    balanced, found = (len(classes) / len(sizes) / sizes)[classes], []
    with threadpool_limits(1, "blas"):  # its sums would follow its number of threads
        for own in range(len(sizes) == 2, len(sizes)):
            costs = balanced if len(sizes) == 2 else np.where(classes == own, balanced, 1)
            if (multipliers := _multipliers(products, np.where(classes == own, 1.0, -1.0), costs)) is None:
                return None
            found.append(multipliers)
    weights = [vectors.column_sums(vectors.values * own.take(vectors.rows)) for own in found]
    return np.array(weights), _INTERCEPT_SCALE**2 * np.sum(found, axis=1)


def _multipliers(products: Floats, signs: Floats, costs: Floats) -> Floats | None:
    """Each example's part in the weights. A step is a ridge regression on those inside the margin."""
    inside = np.arange(len(signs))
    for _ in range(_MOST_STEPS):
        multipliers = np.zeros(len(signs))
        ridged = products[np.ix_(inside, inside)] + np.diag(0.5 / costs[inside])
        multipliers[inside] = np.linalg.solve(ridged, signs[inside])
        before, inside = inside, np.flatnonzero(signs * (products @ multipliers) < 1)
        if np.array_equal(before, inside):
            return multipliers
    return None
