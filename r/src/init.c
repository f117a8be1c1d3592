/* Registers the entry points in rust/src/lib.rs, and raises their errors once no Rust frame is left. */

#include <stdint.h>

#include <Rinternals.h>
#include <R_ext/Rdynload.h>

SEXP savvy_run__ffi(SEXP request, SEXP data, SEXP model, SEXP poll);
SEXP savvy_write_file__ffi(SEXP path, SEXP contents);

static SEXP unwrap_result(SEXP tagged_result) {
    /* savvy sets the lowest bit of a failure, which is a message or a jump that R had begun. */
    uintptr_t result = (uintptr_t)tagged_result;
    SEXP object = (SEXP)(result & ~(uintptr_t)1);
    if (result & 1) {
        PROTECT(object);
        if (TYPEOF(object) == CHARSXP) {
            Rf_errorcall(R_NilValue, "%s", CHAR(object));
        }
        R_ContinueUnwind(object);
    }
    return object;
}

static SEXP run(SEXP request, SEXP data, SEXP model, SEXP poll) {
    return unwrap_result(savvy_run__ffi(request, data, model, poll));
}

static SEXP write_file(SEXP path, SEXP contents) {
    return unwrap_result(savvy_write_file__ffi(path, contents));
}

static const R_CallMethodDef entries[] = {
    {"C_run", (DL_FUNC)&run, 4},
    {"C_write_file", (DL_FUNC)&write_file, 2},
    {NULL, NULL, 0},
};

void R_init_boolgrow(DllInfo *library) {
    R_registerRoutines(library, NULL, entries, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
}
