"""PETSc's binary format, for programs that are not ours."""

import numpy as np
import scipy.sparse

MATRIX_MARK = 1211216


def write_petsc_matrix(path, matrix, index_bytes=4):
    rows = scipy.sparse.csr_matrix(matrix)
    rows.sort_indices()
    header = [MATRIX_MARK, *rows.shape, rows.nnz]
    with open(path, "wb") as file:
        for numbers in (header, np.diff(rows.indptr), rows.indices):
            file.write(np.asarray(numbers, f">i{index_bytes}").tobytes())
        file.write(rows.data.astype(">f8").tobytes())
    return path
