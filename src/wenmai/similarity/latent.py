"""Latent semantic indexing: documents in the few directions that account for most of their weights."""

from collections.abc import Callable

import numpy as np

from wenmai.core.arrays import Floats
from wenmai.vectors.counts import TermMatrix
from wenmai.vectors.neighbours import product_blocks
from wenmai.vectors.sparse import SparseRows

# Latent semantic indexing keeps this many dimensions by default.
DIMENSIONS = 200
# Up to this many documents, solving the whole matrix of products is quicker than loading SciPy and iterating.
MOST_SOLVED_WHOLE = 1_500
# The same for a rough solution, whose iteration is quicker.
MOST_ROUGHLY_SOLVED_WHOLE = 500
_SPARE_DIMENSIONS, _POWER_STEPS = 10, 5
# A squared length below this is rounding error: the document lies outside the directions kept.
_NOTHING = 1e-12
# Lanczos steps take this many vectors at a time, so that their cost is in products of matrices.
_BLOCK = 8
# An eigenvector's residual, as a share of the least eigenvalue kept; and rounding error, of the greatest.
_TOLERANCE, _ROUNDING = 1e-10, 1e-13
# A direction that shrinks to less than this when it is orthogonalised has to be orthogonalised again.
_SAFE_SHRINKING = 1e-3


def latent_vectors(weights: TermMatrix, dimensions: int, *, rough: bool = False) -> Floats:
    """The rows of U·S in the truncated SVD, from the eigenvectors of the rows' products.

    With `rough`, a large matrix gets a few steps of subspace iteration, which is enough to cluster by.
    """
    rows = weights.to_sparse()
    if weights.size <= max(MOST_ROUGHLY_SOLVED_WHOLE if rough else MOST_SOLVED_WHOLE, 2 * dimensions):
        squares, vectors = np.linalg.eigh(np.vstack([block for _, block in product_blocks(rows)]))
    else:
        squares, vectors = _iterated(rows, dimensions, rough)
    squares = np.where(squares > _NOTHING, squares, 0)
    latent: Floats = vectors[:, -dimensions:] * np.sqrt(squares[-dimensions:])
    latent[(latent**2).sum(axis=1) < _NOTHING] = 0
    return latent


def _iterated(rows: SparseRows, dimensions: int, rough: bool) -> tuple[Floats, Floats]:
    from scipy.sparse import csr_array
    from threadpoolctl import threadpool_limits

    matrix = csr_array((rows.data, rows.indices, rows.indptr), rows.shape)
    if not rough:
        total = float(np.square(rows.data).sum())
        with threadpool_limits(1, "blas"):  # its sums would follow its number of threads
            squares, vectors = largest_eigenpairs(
                lambda some: matrix @ (matrix.T @ some), rows.shape[0], total, dimensions
            )
        # Equal rows, known by a random projection, must agree to the bit for the search to pass over them.
        sketches = matrix.sorted_indices() @ np.random.default_rng(0).standard_normal((rows.shape[1], 2))
        _, firsts, kinds = np.unique(sketches, axis=0, return_index=True, return_inverse=True)
        return squares, vectors[firsts[kinds]]
    image = np.random.default_rng(0).standard_normal((rows.shape[0], dimensions + _SPARE_DIMENSIONS))
    for _ in range(_POWER_STEPS + 1):
        basis = np.linalg.qr(image)[0]
        image = matrix @ (matrix.T @ basis)
    squares, turn = np.linalg.eigh(basis.T @ image)
    return squares, basis @ turn


def largest_eigenpairs(
    times: Callable[[Floats], Floats], size: int, trace: float, count: int
) -> tuple[Floats, Floats]:
    """Up to `count`, in rising order, of the positive semidefinite matrix that `times` applies.

    This is block Lanczos with full reorthogonalisation. ARPACK takes three times as long on a large corpus,
    and cannot stop early where repeated documents leave fewer than `count` directions.
    """
    chance = np.random.default_rng(0)
    basis, bands = np.empty((0, size)), list[Floats]()
    block = _orthonormal(chance.standard_normal((min(_BLOCK, size), size)), basis, 0, chance)
    used, next_look = 0, 2 * count + count // 2
    while True:
        if used + len(block) > len(basis):
            basis, earlier = np.empty((min(size, 2 * used + 5 * count + _BLOCK), size)), basis[:used]
            basis[:used] = earlier
        basis[used : used + len(block)] = block
        recent, used = slice(max(0, used - _BLOCK), used + len(block)), used + len(block)
        image = np.ascontiguousarray(times(np.ascontiguousarray(block.T)).T)
        bands.append(band := image @ basis[recent].T)
        trace -= float(np.trace(band[:, -len(block) :]))
        rounding = _ROUNDING * max(float(abs(each).max()) for each in bands)
        image -= band @ basis[recent]
        is_whole = used == size or trace <= rounding
        if is_whole or used >= next_look:
            values, turns = (part[..., -count:] for part in np.linalg.eigh(_banded(bands, used)))
            residuals = np.asarray(np.linalg.qr(image.T, "r")) @ turns[-len(block) :]
            if used == size or abs(residuals).max() <= _TOLERANCE * abs(values[0]) + rounding:
                return values, basis[:used].T @ turns
            next_look = used + max(count // 2, used // 8)
        block = _orthonormal(image, basis[:used], rounding, chance)


def _banded(bands: list[Floats], size: int) -> Floats:
    """The lower triangle of the matrix in the Lanczos basis."""
    matrix, end = np.zeros((size, size)), 0
    for band in bands:
        first, end = end, end + len(band)
        matrix[first:end, end - band.shape[1] : end] = band
    return matrix


def _orthonormal(rows: Floats, basis: Floats, rounding: float, chance: np.random.Generator) -> Floats:
    """Unit rows that span what these add to a basis. Random ones stand in for those that add nothing."""
    while True:
        longest = float(np.linalg.norm(rows, axis=1).max())
        columns, lengths, _ = np.linalg.svd((rows - (rows @ basis.T) @ basis).T, full_matrices=False)
        room = basis.shape[1] - len(basis)
        rows, lengths = columns.T[:room], lengths[:room]
        if lengths[-1] > max(_SAFE_SHRINKING * longest, rounding):
            return np.ascontiguousarray(rows)
        lost = lengths <= rounding
        rows[lost] = chance.standard_normal((lost.sum(), basis.shape[1])) / np.sqrt(basis.shape[1])
        rounding = _ROUNDING
